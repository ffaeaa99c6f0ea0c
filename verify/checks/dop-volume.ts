import { boundsOf, type Kind, slabDirections, type Volume } from 'webgpu-broadphase/cpu';
import { frameOf } from '../../src/math/parallelepiped.js';
import { combine, cross, dot, lengthOf, unitPlane, xyz } from '../../src/math/vector.js';

/** The volume of a bounded k-DOP: a pyramid from its middle to each face, which the other faces cut out of a square. */
export function dopVolume(kind: Kind, dop: Volume): number {
  const box = boundsOf(kind, dop);
  const [middle, size] = [combine(xyz(box), 0.5, xyz(box, 3), 0.5), lengthOf(combine(xyz(box), 1, xyz(box, 3), -1))];
  const planes = slabDirections(kind)
    .flatMap((d, k) => [
      unitPlane([...d, dot(d, middle) - dop[k]]),
      unitPlane([...combine(d, -1), dop[k + dop.length / 2] - dot(d, middle)]),
    ])
    .filter((plane) => plane !== null);
  return planes.reduce((volume, plane) => {
    const [normal, u, v] = frameOf([xyz(plane), [0, 0, 0], [0, 0, 0]]);
    const square = [u, v, combine(u, -1), combine(v, -1)].map((corner) => combine(normal, -plane[3], corner, size));
    const face = planes.filter((other) => other !== plane).reduce(clip, square);
    const twiceArea = face.reduce((sum, corner, k) => sum + dot(normal, cross(corner, face[(k + 1) % face.length])), 0);
    return volume + (plane[3] * twiceArea) / 6;
  }, 0);
}

function clip(polygon: number[][], plane: number[]): number[][] {
  return polygon.flatMap((a, k) => {
    const b = polygon[(k + 1) % polygon.length];
    const [heightA, heightB] = [a, b].map((corner) => dot(plane, corner) + plane[3]);
    const share = heightA / (heightA - heightB);
    return [...(heightA >= 0 ? [a] : []), ...(heightA >= 0 !== heightB >= 0 ? [combine(a, 1 - share, b, share)] : [])];
  });
}
