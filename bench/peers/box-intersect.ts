import type { Volumes } from 'webgpu-broadphase';
import './node-globals.js';

export const { default: boxIntersect } = await import('box-intersect');

/** Packed AABBs as box-intersect takes them. */
export function nestedBoxes(data: Float32Array): number[][] {
  return Array.from({ length: data.length / 6 }, (_, id) => Array.from(data.subarray(6 * id, 6 * id + 6)));
}

/** Converts the boxes to box-intersect's input, and returns the search, so that only the search is timed. */
export function boxIntersectPairs({ data }: Volumes): () => Uint32Array {
  const boxes = nestedBoxes(data);
  return () => {
    const pairs: number[] = [];
    boxIntersect(boxes, (i, j) => {
      pairs.push(Math.min(i, j), Math.max(i, j));
    });
    return Uint32Array.from(pairs);
  };
}
