import { checkFitElements, type ElementOptions, invalidElement } from '../arguments/elements.js';
import type { Elements } from '../arguments/labels.js';
import { checkArray } from '../arguments/values.js';
import type { Volumes } from '../kinds/kinds.js';
import { REFERENCES } from '../kinds/reference.js';
import { xyz } from '../math/vector.js';
import { packVolumes } from './volume.js';

/** One volume for each vertex, edge or triangle of a mesh of packed xyz positions. */
export function fitElements(positions: Float32Array, elements: Elements, options: ElementOptions): Volumes {
  const { kind, count } = checkFitElements(positions, elements, options);
  const { indices, corners } = elements;
  const frames = options.nextPositions ? [positions, options.nextPositions] : [positions];
  const volumes = Array.from({ length: count }, (_, element) => {
    const own = [...indices.subarray(corners * element, corners * (element + 1))];
    const points = frames.flatMap((frame) => own.map((vertex) => xyz(frame, 3 * vertex)));
    if (!points.flat().every(Number.isFinite)) throw invalidElement(element);
    // A vertex or an edge is a triangle that repeats its last corner.
    const volume =
      REFERENCES[kind].fit?.(points, 'tight') ?? [0, 1, 2].flatMap((k) => points[Math.min(k, corners - 1)]);
    if (!volume.map(Math.fround).every(Number.isFinite)) throw invalidElement(element);
    return volume;
  });
  return packVolumes(kind, volumes);
}

/** Each edge of some triangles once, with its lower index first. They ascend by the higher index, and then by the lower. */
export function edgesOf(triangles: Uint32Array): Elements {
  checkArray('triangles', triangles, 'Uint32Array', 3);
  const keys = BigUint64Array.from(triangles, (from, at) => {
    const to = triangles[at % 3 === 2 ? at - 2 : at + 1];
    return (BigInt(Math.max(from, to)) << 32n) | BigInt(Math.min(from, to));
  }).sort();
  const indices: number[] = [];
  for (const [at, key] of keys.entries()) {
    const [lower, higher] = [Number(key & 0xffffffffn), Number(key >> 32n)];
    if (key !== keys[at - 1] && lower !== higher) indices.push(lower, higher);
  }
  return { indices: Uint32Array.from(indices), corners: 2 };
}
