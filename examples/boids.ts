// A step of boids, in which each bird's own shader walks the tree. No list of neighbours is ever written.
import { createTree } from 'webgpu-broadphase';
import { geometryWgsl, treeWgsl } from 'webgpu-broadphase/wgsl';

export const SIGHT = 2;
export const STEP = 0.1;
const BIRD_BYTES = 32;
const WORKGROUP_SIZE = 64;

const SHADER = `${geometryWgsl}${treeWgsl('point')}
  struct Bird { position: vec3f, velocity: vec3f }
  @group(0) @binding(0) var<storage> tree: array<vec4u>;
  @group(0) @binding(1) var<storage> birds: array<Bird>;
  @group(0) @binding(2) var<storage, read_write> moved: array<Bird>;

  @compute @workgroup_size(${WORKGROUP_SIZE}) fn fly(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&birds) { return; }
    let bird = birds[id.x];
    var steering = vec3f(0);
    var seen = 0.0;
    var walk: TreeWalk;
    startNearestWalk(&walk, bird.position, ${SIGHT}, NO_FILTER);
    while nextNearby(&walk) {
      if walk.id == id.x { continue; }
      let other = birds[walk.id];
      // Match its velocity, and keep half the range of sight from it.
      steering += other.velocity - bird.velocity + (other.position - bird.position) * (walk.distance / ${SIGHT} - 0.5);
      seen += 1;
    }
    let velocity = bird.velocity + steering * (${STEP} / max(seen, 1));
    moved[id.x] = Bird(bird.position + velocity * ${STEP}, velocity);
  }`;

/** `initial` holds position xyz, a spare float, velocity xyz and another spare for each bird. */
export async function createBoids(device: GPUDevice, initial: Float32Array<ArrayBuffer>) {
  const count = initial.byteLength / BIRD_BYTES;
  const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
  const [birds, moved] = [0, 1].map(() => ({ buffer: device.createBuffer({ size: initial.byteLength, usage }) }));
  device.queue.writeBuffer(birds.buffer, 0, initial);
  const tree = await createTree(device, { kind: 'point', maxObjects: count });
  const pipeline = await device.createComputePipelineAsync({
    layout: 'auto',
    compute: { module: device.createShaderModule({ code: SHADER }) },
  });
  const entries = [tree.binding, birds, moved].map((resource, binding) => ({ binding, resource }));
  const bindGroup = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });

  function step(): void {
    const encoder = device.createCommandEncoder();
    tree.encode(encoder, { volumes: { ...birds, stride: BIRD_BYTES }, count });
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    pass.dispatchWorkgroups(Math.ceil(count / WORKGROUP_SIZE));
    pass.end();
    encoder.copyBufferToBuffer(moved.buffer, 0, birds.buffer, 0, initial.byteLength);
    device.queue.submit([encoder.finish()]);
  }

  return { birds, step };
}
