// A particle step that pushes overlapping spheres apart. The pair list never leaves the GPU.
import { createPairFinder } from 'webgpu-broadphase';
import { geometryWgsl, outputsWgsl } from 'webgpu-broadphase/wgsl';

const WORKGROUP_SIZE = 64;

const SHADER = `${geometryWgsl}${outputsWgsl}
  @group(0) @binding(0) var<storage, read_write> spheres: array<PackedSphere>;
  // Fixed point, because only integers can be added atomically.
  @group(0) @binding(1) var<storage, read_write> pushes: array<array<atomic<i32>, 3>>;
  @group(0) @binding(2) var<storage> pairs: array<Pair>;
  @group(0) @binding(3) var<storage> status: PassStatus;
  const FIXED_ONE = 65536.0;

  @compute @workgroup_size(${WORKGROUP_SIZE})
  fn collide(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    // A long list of pairs is dispatched along y as well as x.
    let index = id.y * groups.x * ${WORKGROUP_SIZE} + id.x;
    if index >= status.written { return; }
    let pair = pairs[index];
    let a = loadSphere(spheres[pair.x]);
    let b = loadSphere(spheres[pair.y]);
    let apart = directionAndLength(b.centre - a.centre);
    let push = vec3i(apart.xyz * 0.5 * max(a.radius + b.radius - apart.w, 0) * FIXED_ONE);
    for (var k = 0; k < 3; k++) {
      atomicSub(&pushes[pair.x][k], push[k]);
      atomicAdd(&pushes[pair.y][k], push[k]);
    }
  }

  @compute @workgroup_size(${WORKGROUP_SIZE})
  fn advance(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&spheres) { return; }
    var sphere = loadSphere(spheres[id.x]);
    for (var k = 0; k < 3; k++) { sphere.centre[k] += f32(atomicExchange(&pushes[id.x][k], 0)) / FIXED_ONE; }
    spheres[id.x] = storeSphere(sphere);
  }`;

/** `initial` holds centre xyz and radius for each particle. */
export async function createParticles(device: GPUDevice, initial: Float32Array<ArrayBuffer>) {
  const count = initial.length / 4;
  const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
  const spheres = { buffer: device.createBuffer({ size: initial.byteLength, usage: STORAGE | COPY_SRC | COPY_DST }) };
  const pushes = { buffer: device.createBuffer({ size: 12 * count, usage: STORAGE }) };
  device.queue.writeBuffer(spheres.buffer, 0, initial);
  const finder = await createPairFinder(device, {
    kind: 'sphere',
    maxObjects: count,
    maxPairs: 8 * count,
    dispatchSize: WORKGROUP_SIZE,
  });

  const module = device.createShaderModule({ code: SHADER });
  const kernels = Object.entries({
    collide: [spheres, pushes, finder.pairs, finder.status],
    advance: [spheres, pushes],
  });
  const [collide, advance] = await Promise.all(
    kernels.map(async ([entryPoint, spans]) => {
      const pipeline = await device.createComputePipelineAsync({ layout: 'auto', compute: { module, entryPoint } });
      const entries = spans.map((resource, binding) => ({ binding, resource }));
      return { pipeline, bindGroup: device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }) };
    }),
  );

  function step(): void {
    const encoder = device.createCommandEncoder();
    finder.encode(encoder, { volumes: spheres, count });
    const pass = encoder.beginComputePass();
    pass.setPipeline(collide.pipeline);
    pass.setBindGroup(0, collide.bindGroup);
    pass.dispatchWorkgroupsIndirect(finder.dispatchArgs.buffer, finder.dispatchArgs.offset);
    pass.setPipeline(advance.pipeline);
    pass.setBindGroup(0, advance.bindGroup);
    pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP_SIZE));
    pass.end();
    device.queue.submit([encoder.finish()]);
  }

  // Call finder.readStatus() now and then: an overflow in any step stays in its flags until it is read.
  return { spheres, finder, step };
}
