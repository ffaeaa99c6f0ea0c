// Raw WebGPU: rows of boxes, of which only those that show are drawn, in two phases from one render bundle.
import { createDepthPyramid, createDrawCuller, frustumFromMatrix } from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';

const SIDE = 100;
const DEPTH_FORMAT = 'depth24plus';

const SHADER = `
  @group(0) @binding(0) var<uniform> viewProjection: mat4x4f;
  struct Corner { @builtin(position) at: vec4f, @location(0) colour: vec3f }

  // A cube as one strip of 14 vertices: each mask has a bit for each vertex.
  @vertex fn place(@builtin(vertex_index) vertex: u32, @location(0) id: u32) -> Corner {
    let corner = vec3f((vec3u(0x287a, 0x02af, 0x31e3) >> vec3u(vertex)) & vec3u(1));
    let foot = 2 * vec3f(vec3u(id % ${SIDE}, 0, id / ${SIDE}));
    return Corner(viewProjection * vec4f(foot + corner * 1.5, 1), 0.2 + 0.6 * corner);
  }

  @fragment fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.colour, 1); }`;

/** Returns the culler, and the function that draws a frame from a camera at `eye` that looks at the middle. */
export async function createRows(device: GPUDevice, format: GPUTextureFormat, width: number, height: number) {
  const count = SIDE * SIDE;
  const { STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
  const boxes = new Float32Array(6 * count);
  for (let id = 0; id < count; id++) {
    const [x, z] = [2 * (id % SIDE), 2 * Math.floor(id / SIDE)];
    boxes.set([x, 0, z, x + 1.5, 1.5, z + 1.5], 6 * id);
  }
  const volumes = { buffer: device.createBuffer({ size: boxes.byteLength, usage: STORAGE | COPY_DST }) };
  device.queue.writeBuffer(volumes.buffer, 0, boxes);
  // A new buffer is all zeros, so every object takes draw 0.
  const drawIndex = { buffer: device.createBuffer({ size: 4 * count, usage: STORAGE }) };
  const camera = device.createBuffer({ size: 64, usage: UNIFORM | COPY_DST });
  const depth = device.createTexture({
    size: [width, height],
    format: DEPTH_FORMAT,
    usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING,
  });

  const draws = [{ vertexCount: 14, capacity: count }];
  const culler = await createDrawCuller(device, { kind: 'aabb', maxObjects: count, draws, occlusion: true });
  const pyramid = await createDepthPyramid(device, { maxWidth: width, maxHeight: height });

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
    primitive: { topology: 'triangle-strip' },
    depthStencil: { format: DEPTH_FORMAT, depthWriteEnabled: true, depthCompare: 'less' },
  });

  // Both phases of every frame write to the same spans, so the draws are recorded once.
  const recorder = device.createRenderBundleEncoder({ colorFormats: [format], depthStencilFormat: DEPTH_FORMAT });
  const [ids, args] = [culler.drawIds(0, 0), culler.drawArgs(0, 0)];
  const entries = [{ binding: 0, resource: { buffer: camera } }];
  recorder.setPipeline(pipeline);
  recorder.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  recorder.setVertexBuffer(0, ids.buffer, ids.offset);
  recorder.drawIndirect(args.buffer, args.offset);
  const bundle = recorder.finish();

  function drawPhase(encoder: GPUCommandEncoder, target: GPUTexture, loadOp: GPULoadOp): void {
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp, storeOp: 'store' }],
      depthStencilAttachment: {
        view: depth.createView(),
        depthClearValue: 1,
        depthLoadOp: loadOp,
        depthStoreOp: 'store',
      },
    });
    pass.executeBundles([bundle]);
    pass.end();
  }

  function draw(target: GPUTexture, eye: number[]): void {
    const viewProjection = mat4.multiply(
      mat4.perspective(1, width / height, 0.1, 400),
      mat4.lookAt(eye, [SIDE, 0, SIDE], [0, 1, 0]),
    );
    device.queue.writeBuffer(camera, 0, viewProjection);
    const view = frustumFromMatrix(viewProjection);
    const inputs = { volumes, count, drawIndex, views: [view] };

    const encoder = device.createCommandEncoder();
    culler.encode(encoder, { ...inputs, phase: 'early' });
    drawPhase(encoder, target, 'clear');
    pyramid.encode(encoder, { depth, view });
    culler.encode(encoder, { ...inputs, phase: 'late', pyramids: [pyramid] });
    drawPhase(encoder, target, 'load');
    device.queue.submit([encoder.finish()]);
  }

  return { culler, draw };
}
