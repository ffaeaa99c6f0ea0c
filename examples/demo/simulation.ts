// One frame of the engine: fit, transform, pairs, cull and picking, all in the caller's encoder.
import {
  createDrawCuller,
  createFitter,
  createPairFinder,
  createTransformer,
  type FitOptions,
  type Frustum,
  type MeshRange,
} from 'webgpu-broadphase';
import { outputsWgsl } from 'webgpu-broadphase/wgsl';
import type { Content } from './content.js';
import { kernel, upload } from './device.js';
import highlightSource from './highlight.wgsl?raw';
import moveSource from './move.wgsl?raw';
import type { DrawnKind } from './outlines.js';
import { createPicker } from './picker.js';
import { createTimer } from './timer.js';

const STAGES = ['fit', 'transform', 'pairs', 'cull'];

export type Fitting = FitOptions & { kind: DrawnKind };
export type Simulation = Awaited<ReturnType<typeof createSimulation>>;

export async function createSimulation(device: GPUDevice, content: Content, { kind, method }: Fitting) {
  const count = content.meshOfObject.length;
  const [points, triangles] = [joinMeshes(content.meshes), joinMeshes(content.triangles)];
  const draws = triangles.ranges.map((range) => ({ firstVertex: range.first, vertexCount: range.count, capacity: 0 }));
  for (const mesh of content.meshOfObject) draws[mesh].capacity++;
  const maxPairs = Math.min(count * count, Math.max(3 * count, 500_000));

  const [fitter, transformer, finder, culler] = await Promise.all([
    createFitter(device, { kind, method, maxMeshes: draws.length, maxVertices: points.data.length / 3 }),
    createTransformer(device, { kind, maxObjects: count }),
    createPairFinder(device, { kind, maxObjects: count, maxAgainst: 0, maxPairs }),
    createDrawCuller(device, { kind, maxObjects: count, draws }),
  ]);
  const buffers = {
    positions: upload(device, points.data),
    triangles: upload(device, triangles.data, GPUBufferUsage.VERTEX),
    meshOfObject: upload(device, content.meshOfObject),
    matrices: upload(device, content.matrices ?? new Float32Array(16 * count)),
    overlapping: upload(device, new Uint32Array(count)),
    clock: upload(device, new Float32Array(2), GPUBufferUsage.UNIFORM),
  };
  const { positions, meshOfObject, matrices, overlapping, clock } = buffers;
  const move = await kernel(device, moveSource, [clock, matrices]);
  const highlight = await kernel(device, outputsWgsl + highlightSource, [finder.status, finder.pairs, overlapping]);
  const picker = createPicker(device, transformer.volumes, count, overlapping);
  const timer = createTimer(device, STAGES.length);
  let fitted = false;

  function encode(encoder: GPUCommandEncoder, time: number, view: Frustum, ray?: Float32Array<ArrayBuffer>): void {
    const [fit, transform, pairs, cull] = STAGES.map((_, stage) => ({ timestampWrites: timer.writes(stage) }));
    device.queue.writeBuffer(clock.buffer, 0, Float32Array.of(time, content.radius));
    if (!content.matrices) move(encoder, (pass) => pass.dispatchWorkgroups(Math.ceil(count / 64)));
    if (!fitted) fitter.encode(encoder, { positions, meshes: points.ranges, ...fit });
    fitted = true;
    transformer.encode(encoder, {
      volumes: fitter.volumes,
      volumeCount: draws.length,
      boundsIndex: meshOfObject,
      matrices,
      count,
      ...transform,
    });
    finder.encode(encoder, { volumes: transformer.volumes, count, ...pairs });
    culler.encode(encoder, { volumes: transformer.volumes, count, views: [view], drawIndex: meshOfObject, ...cull });
    encoder.clearBuffer(overlapping.buffer);
    highlight(encoder, (pass) =>
      pass.dispatchWorkgroupsIndirect(finder.dispatchArgs.buffer, finder.dispatchArgs.offset),
    );
    picker.encode(encoder, ray);
  }

  async function readFigures() {
    const [pairs, visible, picked, times] = await Promise.all([
      finder.readStatus(),
      culler.readStatus(),
      picker.read(),
      timer.read(),
    ]);
    const stages = STAGES.map((stage, k) => [
      k === 0 ? 'fit time (once)' : `${stage} time`,
      times[k] === undefined ? 'no timestamps' : `${times[k].toFixed(2)} ms`,
    ]);
    const unlisted = pairs.needed > pairs.written ? { 'not highlighted': pairs.needed - pairs.written } : {};
    return {
      objects: count,
      pairs: pairs.needed,
      ...unlisted,
      visible: visible.written,
      'under the pointer': picked,
      ...Object.fromEntries(stages),
    };
  }

  function destroy(): void {
    for (const owned of [
      fitter,
      transformer,
      finder,
      culler,
      picker,
      timer,
      ...Object.values(buffers).map((span) => span.buffer),
    ])
      owned.destroy();
  }

  return { kind, content, ...buffers, volumes: transformer.volumes, culler, encode, readFigures, destroy };
}

/** The meshes end to end in one array, and the vertices that each takes. */
function joinMeshes(meshes: Float32Array[]): { data: Float32Array; ranges: MeshRange[] } {
  const ranges: MeshRange[] = [];
  let vertices = 0;
  for (const mesh of meshes) {
    ranges.push({ first: vertices, count: mesh.length / 3 });
    vertices += mesh.length / 3;
  }
  const data = new Float32Array(3 * vertices);
  for (const [id, { first }] of ranges.entries()) data.set(meshes[id], 3 * first);
  return { data, ranges };
}
