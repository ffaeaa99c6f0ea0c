// A renderer that draws OBBs in the colours of their ids, with or without culling. It runs at compatibility level too.

import * as gpu from 'webgpu-broadphase';
import { roundUp } from '../../src/gpu/device.js';
import { COPY_DST, COPY_SRC, UNIFORM, VERTEX } from '../../src/gpu/usage.js';
import { download, submit, upload } from '../device.js';
import { createOwner } from '../owner.js';
import { boxMesh } from '../scenes/box-mesh.js';

const INDEX = 16;
const [TEXTURE_COPY_SRC, TEXTURE_BINDING, RENDER_ATTACHMENT] = [1, 4, 16];
const COLOR = 'rgba8unorm';

const shaderFor = (snaps: boolean) => `
  const SNAPS = ${snaps};
  struct Camera { viewProjection: mat4x4f, pixels: vec2f, depths: vec2f }
  @group(0) @binding(0) var<uniform> camera: Camera;
  struct Box { @location(2) centre: vec3f, @location(3) u: vec3f, @location(4) v: vec3f, @location(5) w: vec3f }
  struct Corner { @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) id: u32, @location(1) @interpolate(perspective, centroid) zw: vec2f }

  @vertex fn place(@location(0) point: vec3f, @location(1) id: u32, box: Box) -> Corner {
    let clip = camera.viewProjection * vec4f(box.centre + mat3x3f(box.u, box.v, box.w) * point, 1);
    let steps = 8 * camera.pixels / clip.w;
    return Corner(vec4f(select(clip.xy, round(clip.xy * steps) / steps, clip.w > 0 && SNAPS), clip.zw), id, clip.zw);
  }
  @fragment fn paint(corner: Corner) -> @location(0) vec4f { return unpack4x8unorm(corner.id + 1); }

  struct Sample { @location(0) colour: vec4f, @builtin(frag_depth) depth: f32 }
  @fragment fn paintAtCentroid(corner: Corner) -> Sample {
    return Sample(unpack4x8unorm(corner.id + 1), mix(camera.depths.x, camera.depths.y, corner.zw.x / corner.zw.y));
  }`;

export interface IdRendererOptions {
  kind: gpu.Kind;
  maxObjects: number;
  maxWidth: number;
  maxHeight: number;
  format?: GPUTextureFormat;
  sampleCount?: number;
  reversedDepth?: boolean;
  /**
   * SwiftShader can take depths beside a triangle, which for a sliver are so far off that it shows through what hides it.
   * This avoids that, by snapping the corners beforehand and taking depths at centroids.
   */
  trueDepths?: boolean;
  /** For each mesh, how finely its faces are cut. More than one needs `indirect-first-instance`. */
  meshCuts?: number[];
  tuning?: gpu.Tuning;
}

export interface IdFrame {
  culling: 'none' | 'frustum' | 'occlusion';
  matrix: Float32Array;
  /** What is drawn, which needs `VERTEX` usage, and the volumes around it. */
  boxes: gpu.Span;
  volumes: gpu.Span;
  count: number;
  size?: [width: number, height: number];
  viewport?: gpu.Viewport;
  /** Called after each phase's submit, when the culler can be read. */
  afterPhase?(): void;
}

export async function createIdRenderer(device: GPUDevice, options: IdRendererOptions) {
  const { kind, maxObjects, maxWidth, maxHeight, tuning, reversedDepth = false } = options;
  const { format = 'depth32float', sampleCount = 1, meshCuts = [1], trueDepths = false } = options;
  const { keep, destroy } = createOwner();
  const bufferOf = (data: ArrayBufferView, usage: number) => keep(upload(device, data, usage).buffer);

  const meshes = meshCuts.map(boxMesh);
  const lengthBefore = (mesh: number, part: 'positions' | 'indices') =>
    meshes.slice(0, mesh).flatMap((each) => each[part]).length;
  const draws = meshes.map(({ indices }, mesh) => ({
    indexCount: indices.length,
    firstIndex: lengthBefore(mesh, 'indices'),
    baseVertex: lengthBefore(mesh, 'positions') / 3,
  }));
  const positions = bufferOf(Float32Array.from(meshes.flatMap((mesh) => mesh.positions)), VERTEX);
  const indices = bufferOf(Uint32Array.from(meshes.flatMap((mesh) => mesh.indices)), INDEX);
  const idsOfAMesh = Math.ceil(maxObjects / meshes.length);
  const allIds = Uint32Array.from({ length: maxObjects }, (_, id) => id);
  const [everyId, drawIndex] = [
    bufferOf(allIds, VERTEX),
    {
      buffer: bufferOf(
        allIds.map((id) => id / idsOfAMesh),
        0,
      ),
    },
  ];
  const camera = bufferOf(new Float32Array(20), UNIFORM);

  // With one mesh in one view, the only offset is 0.
  const culler = keep(
    await gpu.createDrawCuller(device, {
      kind,
      maxObjects,
      draws,
      occlusion: true,
      offsetsInShader: meshes.length === 1,
      tuning,
    }),
  );
  const pyramid = keep(await gpu.createDepthPyramid(device, { maxWidth, maxHeight, tuning }));
  const packer = keep(await gpu.createPacker(device, { maxIds: maxObjects, itemBytes: 48, tuning }));

  const module = device.createShaderModule({ code: shaderFor(trueDepths) });
  const vectors = (first: number, count: number) =>
    Array.from({ length: count }, (_, k) => ({
      shaderLocation: first + k,
      offset: 12 * k,
      format: 'float32x3' as const,
    }));
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: {
      module,
      entryPoint: 'place',
      buffers: [
        { arrayStride: 12, attributes: vectors(0, 1) },
        { arrayStride: 4, stepMode: 'instance', attributes: [{ shaderLocation: 1, offset: 0, format: 'uint32' }] },
        { arrayStride: 48, stepMode: 'instance', attributes: vectors(2, 4) },
      ],
    },
    fragment: {
      module,
      entryPoint: trueDepths && sampleCount > 1 ? 'paintAtCentroid' : 'paint',
      targets: [{ format: COLOR }],
    },
    depthStencil: { format, depthWriteEnabled: true, depthCompare: reversedDepth ? 'greater-equal' : 'less-equal' },
    multisample: { count: sampleCount },
  });
  const bindGroup = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [{ binding: 0, resource: { buffer: camera } }],
  });

  function bundleOf(
    ids: GPUBuffer,
    boxes: GPUBuffer,
    drawMesh: (bundle: GPURenderBundleEncoder, mesh: number) => void,
  ) {
    const bundle = device.createRenderBundleEncoder({
      colorFormats: [COLOR],
      depthStencilFormat: format,
      sampleCount,
    });
    bundle.setPipeline(pipeline);
    bundle.setBindGroup(0, bindGroup);
    bundle.setIndexBuffer(indices, 'uint32');
    for (const [slot, buffer] of [positions, ids, boxes].entries()) bundle.setVertexBuffer(slot, buffer);
    for (const mesh of draws.keys()) drawMesh(bundle, mesh);
    return bundle.finish();
  }
  const culled = bundleOf(culler.pooledIds.buffer, packer.packed.buffer, (bundle, mesh) =>
    bundle.drawIndexedIndirect(culler.drawArgs(0, mesh).buffer, culler.drawArgs(0, mesh).offset),
  );

  function targetsOf(size: number[]) {
    const texture = (more: Omit<GPUTextureDescriptor, 'size'>) => keep(device.createTexture({ size, ...more }));
    const picture = texture({ format: COLOR, usage: RENDER_ATTACHMENT | TEXTURE_COPY_SRC });
    const color = sampleCount > 1 ? texture({ format: COLOR, sampleCount, usage: RENDER_ATTACHMENT }) : picture;
    return { picture, color, depth: texture({ format, sampleCount, usage: RENDER_ATTACHMENT | TEXTURE_BINDING }) };
  }
  let targets = targetsOf([maxWidth, maxHeight]);

  function draw(encoder: GPUCommandEncoder, bundle: GPURenderBundle, loadOp: GPULoadOp, viewport?: gpu.Viewport): void {
    const { picture, color, depth } = targets;
    const stencil = format.includes('stencil') ? ({ stencilLoadOp: 'clear', stencilStoreOp: 'discard' } as const) : {};
    const pass = encoder.beginRenderPass({
      colorAttachments: [
        {
          view: color.createView(),
          resolveTarget: sampleCount > 1 ? picture.createView() : undefined,
          loadOp,
          storeOp: 'store',
        },
      ],
      depthStencilAttachment: {
        view: depth.createView(),
        depthClearValue: reversedDepth ? 0 : 1,
        depthLoadOp: loadOp,
        depthStoreOp: 'store',
        ...stencil,
      },
    });
    if (viewport)
      pass.setViewport(
        viewport.x,
        viewport.y,
        viewport.width,
        viewport.height,
        viewport.minDepth ?? 0,
        viewport.maxDepth ?? 1,
      );
    pass.executeBundles([bundle]);
    pass.end();
  }

  /** Returns the milliseconds spent in the library's encodes. */
  function render({
    culling,
    matrix,
    boxes,
    volumes,
    count,
    size = [maxWidth, maxHeight],
    viewport,
    afterPhase,
  }: IdFrame): number {
    if (`${size}` !== `${[targets.picture.width, targets.picture.height]}`) targets = targetsOf(size);
    const { width = size[0], height = size[1], minDepth = 0, maxDepth = 1 } = viewport ?? {};
    device.queue.writeBuffer(camera, 0, Float32Array.of(...matrix, width, height, minDepth, maxDepth));
    if (culling === 'none') {
      const everything = bundleOf(everyId, boxes.buffer, (bundle, mesh) => {
        const [{ indexCount, firstIndex, baseVertex }, first] = [draws[mesh], Math.min(mesh * idsOfAMesh, count)];
        bundle.drawIndexed(indexCount, Math.min(idsOfAMesh, count - first), firstIndex, baseVertex, first);
      });
      submit(device, (encoder) => draw(encoder, everything, 'clear', viewport));
      return 0;
    }
    let encodeMs = 0;
    const view = gpu.frustumFromMatrix(matrix, { reversedDepth });
    for (const phase of culling === 'frustum' ? [undefined] : (['early', 'late'] as const)) {
      submit(device, (encoder) => {
        const start = performance.now();
        if (phase === 'late') pyramid.encode(encoder, { depth: targets.depth, view, viewport });
        culler.encode(encoder, {
          volumes,
          count,
          drawIndex,
          views: [view],
          phase,
          pyramids: phase === 'late' ? [pyramid] : undefined,
        });
        packer.encode(encoder, { ids: culler.pooledIds, count: culler.pooledCount, items: boxes });
        encodeMs += performance.now() - start;
        draw(encoder, culled, phase === 'late' ? 'load' : 'clear', viewport);
      });
      afterPhase?.();
    }
    return encodeMs;
  }

  /** Each pixel's id plus one, or 0. With several samples it is their blend. */
  async function pixels(): Promise<Uint32Array> {
    const { picture } = targets;
    const bytesPerRow = roundUp(4 * picture.width, 256);
    const buffer = device.createBuffer({ size: bytesPerRow * picture.height, usage: COPY_SRC | COPY_DST });
    submit(device, (encoder) =>
      encoder.copyTextureToBuffer({ texture: picture }, { buffer, bytesPerRow }, [picture.width, picture.height]),
    );
    return new Uint32Array(await download(device, { buffer }).finally(() => buffer.destroy()));
  }

  /** Renders a frame, and returns each phase's ids and the pixels. */
  async function renderAndRead(frame: IdFrame) {
    const reads: Promise<gpu.DrawCullerResults>[] = [];
    render({ ...frame, afterPhase: () => reads.push(culler.read()) });
    const [image, ...phases] = await Promise.all([pixels(), ...reads]);
    return { pixels: image, phases: phases.map(({ visible }) => visible[0]) };
  }

  return { culler, pyramid, render, renderAndRead, destroy };
}

/** How many objects own a pixel of a picture with one sample. */
export function ownersIn(pixels: Uint32Array): number {
  return new Set(pixels).add(0).size - 1;
}
