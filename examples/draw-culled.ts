// Raw WebGPU: a field of triangles, of which only those in view are drawn. Nothing is read back.
import { createDrawCuller, frustumFromMatrix } from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';

const SIDE = 100;

const SHADER = `
  @group(0) @binding(0) var<uniform> viewProjection: mat4x4f;

  // The culler's ids arrive as a per-instance vertex attribute.
  @vertex fn place(@builtin(vertex_index) corner: u32, @location(0) id: u32) -> @builtin(position) vec4f {
    let offset = array(vec2f(-0.3, -0.3), vec2f(0.3, -0.3), vec2f(0, 0.4))[corner];
    return viewProjection * vec4f(vec2f(vec2u(id % ${SIDE}, id / ${SIDE})) + offset, 0, 1);
  }

  @fragment fn paint() -> @location(0) vec4f { return vec4f(1, 0.5, 0.2, 1); }`;

/** Returns the function that draws a frame, with the camera above (x, y). */
export async function createField(device: GPUDevice, format: GPUTextureFormat) {
  const count = SIDE * SIDE;
  const { STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
  const spheres = new Float32Array(4 * count);
  for (let id = 0; id < count; id++) spheres.set([id % SIDE, Math.floor(id / SIDE), 0, 0.5], 4 * id);
  const volumes = { buffer: device.createBuffer({ size: spheres.byteLength, usage: STORAGE | COPY_DST }) };
  device.queue.writeBuffer(volumes.buffer, 0, spheres);
  // A new buffer is all zeros, so every object takes draw 0.
  const drawIndex = { buffer: device.createBuffer({ size: 4 * count, usage: STORAGE }) };
  const camera = device.createBuffer({ size: 64, usage: UNIFORM | COPY_DST });

  const culler = await createDrawCuller(device, {
    kind: 'sphere',
    maxObjects: count,
    draws: [{ vertexCount: 3, capacity: count }],
  });
  const module = device.createShaderModule({ code: SHADER });
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: {
      module,
      buffers: [
        { arrayStride: 4, stepMode: 'instance', attributes: [{ shaderLocation: 0, offset: 0, format: 'uint32' }] },
      ],
    },
    fragment: { module, targets: [{ format }] },
  });
  const bindGroup = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer: camera } }],
  });

  return (target: GPUTexture, x: number, y: number) => {
    const projection = mat4.perspective(Math.PI / 2, target.width / target.height, 1, 100);
    const viewProjection = mat4.translate(projection, [-x, -y, -4]);
    device.queue.writeBuffer(camera, 0, viewProjection);
    const encoder = device.createCommandEncoder();
    culler.encode(encoder, { volumes, count, drawIndex, views: [frustumFromMatrix(viewProjection)] });

    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: 'clear', storeOp: 'store' }],
    });
    const [ids, args] = [culler.drawIds(0, 0), culler.drawArgs(0, 0)];
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, bindGroup);
    pass.setVertexBuffer(0, ids.buffer, ids.offset);
    pass.drawIndirect(args.buffer, args.offset);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
