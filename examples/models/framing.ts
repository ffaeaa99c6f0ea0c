// Where to aim a camera at a model, and how to draw it there in float32.
import { Box3, Matrix4, Sphere, Vector3 } from 'three/webgpu';
import type { Parts } from 'webgpu-broadphase/three';

/** In a view across a gap that is this many times all before it, no part would be more than a speck. */
const WIDEST_GAP = 200;

/** A sphere in the world around the model or, if that has sites far apart, around the one nearest to a point. */
export function sphereAround(parts: Parts, near = new Vector3(...parts.origin)): Sphere {
  const boxes = boxesOf(parts).filter((box) => !box.isEmpty());
  const size = new Vector3();
  const sizeOf = (box: Box3) => box.getSize(size).length();
  const largest = boxes.reduce((most, box) => Math.max(most, sizeOf(box)), 0);
  const byDistanceTo = (point: Vector3) =>
    boxes.map((box) => ({ box, gap: box.distanceToPoint(point) })).sort((a, b) => a.gap - b.gap);
  const site = new Box3();
  for (const { box, gap } of byDistanceTo(byDistanceTo(near)[0]?.box.min ?? near)) {
    if (largest > 0 && gap > WIDEST_GAP * Math.max(sizeOf(site), largest)) break;
    site.union(box);
  }
  return site.getBoundingSphere(new Sphere());
}

/** `Box3.setFromObject` would count unused vertices, and miss morphed lines and points. */
function boxesOf({ parts, meshes, boundsIndex, worldMatrices }: Parts): Box3[] {
  const localBoxes = meshes.map((mesh) => new Box3().setFromArray(mesh));
  const [matrix, point] = [new Matrix4(), new Vector3()];
  return parts.map(({ instance }, id) => {
    const mesh = boundsIndex[id];
    matrix.fromArray(worldMatrices, 16 * id);
    // Instances can be too many to visit each one's vertices.
    if (instance !== undefined) return localBoxes[mesh].clone().applyMatrix4(matrix);
    const box = new Box3();
    for (let at = 0; at < meshes[mesh].length; at += 3)
      box.expandByPoint(point.fromArray(meshes[mesh], at).applyMatrix4(matrix));
    return box;
  });
}

/** The parts' matrices with a point of the world as their origin, so that what is near it keeps its shape. */
export function matricesAbout({ worldMatrices }: Parts, center: Vector3): Float32Array {
  const matrices = new Float32Array(worldMatrices);
  for (let at = 12; at < matrices.length; at += 16)
    for (let k = 0; k < 3; k++) matrices[at + k] = worldMatrices[at + k] - center.getComponent(k);
  return matrices;
}
