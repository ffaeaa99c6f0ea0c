import { BoxGeometry, type BufferGeometry } from 'three/webgpu';
import type { Content } from '../gpu/objects.js';

interface Box {
  /** The middle of its underside. */
  foot: number[];
  size: number[];
}

export function trianglesOf(geometry: BufferGeometry): Float32Array {
  return (geometry.index ? geometry.toNonIndexed() : geometry).getAttribute('position').array as Float32Array;
}

/** Upright boxes, as instances of one cube. */
export function boxes(count: number, boxOf: (id: number) => Box): Content {
  const matrices = new Float32Array(16 * count);
  for (let id = 0; id < count; id++) {
    const { foot, size } = boxOf(id);
    matrices.set([size[0], 0, 0, 0, 0, size[1], 0, 0, 0, 0, size[2], 0, ...foot, 1], 16 * id);
  }
  const cube = trianglesOf(new BoxGeometry().translate(0, 0.5, 0));
  return { meshes: [cube], meshOfObject: new Uint32Array(count), matrices };
}

/** The x and z of a cell in a square grid of unit cells around the origin, with grid lines along both axes. */
export function gridCell(index: number, cells: number): number[] {
  const row = Math.ceil(Math.sqrt(cells));
  return [index % row, Math.floor(index / row)].map((place) => place - (row >> 1) + 0.5);
}
