// The bounds of a geometry's positions. They are measured once for each change, whatever the number of meshes.
import { DynamicDrawUsage, Vector3, type WebGPURenderer } from 'three/webgpu';
import { type Box, boxOf, emptyRange, growByPoint, type Range } from '../../engines/box.js';
import { isOnlyOnGpu, readPosition, storedOf, type VertexAttribute } from '../attributes.js';
import { bufferOf, lastUploadOf, uploadedVersionOf } from '../backend.js';

export interface Bounds {
  range: Range;
  box: Box;
}

const NOT_FINITE = 'some of its positions are not finite. Remove them from the geometry.';

interface Measured {
  /** The version or the upload that was measured, and the buffer that it had gone to. */
  stamp: number;
  buffer?: GPUBuffer;
  bounds: Bounds | string;
}

const measured = /* @__PURE__ */ new WeakMap<VertexAttribute, Measured>();

export function rangeOf(position: VertexAttribute, start = 0, count = position.count): Range {
  const range = emptyRange();
  const point = new Vector3();
  for (let vertex = start; vertex < start + count; vertex++) growByPoint(range, readPosition(position, vertex, point));
  return range;
}

/** A string says why there are none, with the remedy. */
export function boundsOf(range: Range): Bounds | string {
  return range.every(Number.isFinite) ? { range, box: boxOf(range) } : NOT_FINITE;
}

function measure(position: VertexAttribute, stamp: number, buffer?: GPUBuffer): Bounds | string {
  const bounds = boundsOf(rangeOf(position));
  measured.set(position, { stamp, buffer, bounds });
  return bounds;
}

/** Of the positions that are on the GPU. A string says why there are none, with the remedy. */
export function uploadedBounds(renderer: WebGPURenderer, position: VertexAttribute | undefined): Bounds | string {
  const stored = position && storedOf(position);
  if (!stored || isOnlyOnGpu(position)) return 'its positions exist only on the GPU. Use the passes directly.';
  const stamp = lastUploadOf(renderer, stored);
  const known = measured.get(position);
  // After dispose(), the same version is uploaded to a new buffer.
  const buffer = bufferOf(renderer, stored);
  if (known?.stamp === stamp && known.buffer === buffer) return known.bounds;
  if (uploadedVersionOf(renderer, stored) !== stored.version)
    return 'its positions have changed, but three.js still draws the old ones. Set static to false for a frame.';
  return measure(position, stamp, buffer);
}

/** Of the positions that the next draw will upload, if a version tells when those change. */
export function nextUploadBounds(position: VertexAttribute | undefined): Bounds | undefined {
  if (!position) return undefined;
  const { version, usage } = storedOf(position);
  const known = measured.get(position);
  if (usage === DynamicDrawUsage || (!known && isOnlyOnGpu(position))) return undefined;
  const bounds = known?.stamp === version ? known.bounds : measure(position, version);
  return typeof bounds === 'string' ? undefined : bounds;
}
