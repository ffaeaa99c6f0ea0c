import { fitBounds } from 'webgpu-broadphase';
import { volumeAt } from 'webgpu-broadphase/cpu';
import { checkHoldsVertices, volumeOf } from '../verify/checks/volumes.js';
import { requestDevice } from '../verify/device.js';
import { createRandom } from '../verify/scenes/random.js';
import { loadReferenceMeshes } from '../verify/scenes/reference-meshes.js';
import { rotated } from '../verify/scenes/standard.js';

const ROTATIONS = 10;

/** For each mesh, each method's volume over the best known, and our radius over the least: one value a rotation. */
export async function measureTightness(address: string) {
  const [device, random] = [await requestDevice(), createRandom(1)];
  const known = await loadReferenceMeshes(async (file) =>
    (await fetch(new URL(file, new URL(address, location.href)))).arrayBuffer(),
  );
  const rows = [];
  for (const mesh of known) {
    const turned = Array.from({ length: ROTATIONS }, () => rotated(mesh.positions, random.rotation()));
    const [boxes, spheres] = [
      await fitBounds(device, turned, { kind: 'obb' }),
      await fitBounds(device, turned, { kind: 'sphere' }),
    ];
    for (const fitted of [boxes, spheres]) checkHoldsVertices(fitted, turned);
    const ratios = [
      turned.map((_, k) => volumeOf('obb', volumeAt(boxes, k)) / mesh.bestVolume),
      ...[mesh.pcaVolume, mesh.trimeshVolume, mesh.cgalVolume].map((volume) => [volume / mesh.bestVolume]),
      turned.map((_, k) => volumeAt(spheres, k)[3] / mesh.minSphereRadius),
    ];
    rows.push({ file: mesh.file, ratios });
  }
  return rows;
}
