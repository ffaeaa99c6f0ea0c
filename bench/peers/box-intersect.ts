import type { Volumes } from 'webgpu-broadphase';
import './node-globals.js';

const { default: boxIntersect } = await import('box-intersect');

/** Converts the boxes to box-intersect's input, and returns the search, so that only the search is timed. */
export function boxIntersectPairs({ data }: Volumes): () => Uint32Array {
  const boxes = Array.from({ length: data.length / 6 }, (_, index) =>
    Array.from(data.subarray(6 * index, 6 * index + 6)),
  );
  return () => {
    const pairs: number[] = [];
    boxIntersect(boxes, (i, j) => {
      pairs.push(Math.min(i, j), Math.max(i, j));
    });
    return Uint32Array.from(pairs);
  };
}
