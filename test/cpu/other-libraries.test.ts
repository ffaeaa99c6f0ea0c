// The reference is checked in its turn, against code that shares nothing with it.
import { readFile } from 'node:fs/promises';
import { Box3, Frustum, Matrix3, Matrix4, Quaternion, Sphere, Vector3, WebGPUCoordinateSystem } from 'three';
import { OBB } from 'three/addons/math/OBB.js';
import { expect, test } from 'vitest';
import * as cpu from 'webgpu-broadphase/cpu';
import { countOf } from '../../verify/checks/common.js';
import { checkHoldsVertices, volumeOf } from '../../verify/checks/volumes.js';
import { createRandom } from '../../verify/scenes/random.js';
import { loadReferenceMeshes } from '../../verify/scenes/reference-meshes.js';
import { sceneCamera, sceneMatrices, sceneVolumes, worldSide } from '../../verify/scenes/standard.js';
import { dataFolder, needsData } from '../helpers/data.js';
import { expectClose } from '../helpers/shapes.js';

const vector = (numbers, at = 0) => new Vector3().fromArray(numbers, at);
const TO_THREE = {
  sphere: (v) => new Sphere(vector(v), v[3]),
  aabb: (v) => new Box3(vector(v), vector(v, 3)),
  obb(v) {
    const { center, halfExtents, quaternion } = cpu.obbToPose(v);
    const rotation = new Matrix3().setFromMatrix4(
      new Matrix4().makeRotationFromQuaternion(new Quaternion(...quaternion)),
    );
    return new OBB(vector(center), vector(halfExtents), rotation);
  },
};
const inThree = (volumes) =>
  Array.from({ length: countOf(volumes) }, (_, index) => TO_THREE[volumes.kind](cpu.volumeAt(volumes, index)));

test.each([
  ['sphere', 'sphere', 'intersectsSphere'],
  ['aabb', 'sphere', 'intersectsSphere'],
  ['obb', 'sphere', 'intersectsSphere'],
  ['aabb', 'aabb', 'intersectsBox'],
  ['obb', 'aabb', 'intersectsBox3'],
  ['obb', 'obb', 'intersectsOBB'],
])('%s against %s agrees with three.js', (kind, other, method) => {
  const [volumes, against] = [sceneVolumes(kind, 'uniform', 600, 1), sceneVolumes(other, 'uniform', 600, 7)];
  const targets = inThree(against);
  const expected = inThree(volumes).flatMap((a, i) => targets.flatMap((b, j) => (a[method](b) ? [i, j] : [])));
  expect(expected.length).toBeGreaterThan(300);
  expect([...cpu.findPairs(volumes, { against })]).toEqual(expected);
});

test.each([
  ['sphere', 'intersectsSphere'],
  ['aabb', 'intersectsBox'],
])('culling %s volumes agrees with three.js', (kind, method) => {
  const [volumes, camera] = [sceneVolumes(kind, 'mixed', 5000), sceneCamera(worldSide(5000))];
  const frustum = new Frustum().setFromProjectionMatrix(new Matrix4().fromArray(camera), WebGPUCoordinateSystem);
  expect([...cpu.cull(volumes, cpu.frustumFromMatrix(camera))]).toEqual(
    inThree(volumes).flatMap((volume, id) => (frustum[method](volume) ? id : [])),
  );
});

test('transformed boxes agree with three.js', () => {
  const [local, matrices] = [sceneVolumes('aabb', 'uniform', 200), sceneMatrices(createRandom(1), 200, 10)];
  const expected = inThree(local).map((box, k) => box.applyMatrix4(new Matrix4().fromArray(matrices, 16 * k)));
  expectClose(
    cpu.transformBounds(local, matrices).data,
    expected.flatMap(({ min, max }) => [...min, ...max]),
    4e-6,
  );
});

test('fits of real meshes agree with numpy and CGAL', async (context) => {
  needsData(context);
  const known = await loadReferenceMeshes(
    async (file) => new Uint8Array(await readFile(`${dataFolder}/meshes/${file}`)).buffer,
  );
  expect(known.length).toBeGreaterThan(0);
  for (const mesh of known) {
    const enclose = (kind, method) => {
      const fitted = cpu.fitBounds([mesh.positions], { kind, method });
      checkHoldsVertices(fitted, [mesh.positions]);
      return fitted.data;
    };
    const moments = cpu.computeMoments([mesh.positions]);
    expect(mesh.positions.length, mesh.file).toBe(3 * mesh.vertices);
    expectClose(enclose('aabb'), mesh.aabb.map(Math.fround), 0);
    expectClose(moments.subarray(0, 3), mesh.mean, 1e-6 * Math.max(...mesh.aabb.map(Math.abs)));
    expectClose(moments.subarray(3), mesh.covariance, 1e-6 * Math.max(...mesh.covariance));
    expect(enclose('sphere')[3] / mesh.minSphereRadius, mesh.file).toBeCloseTo(1, 4);
    expect(volumeOf('obb', enclose('obb', 'pca')) / mesh.pcaVolume, mesh.file).toBeCloseTo(1, 3);
    expect(volumeOf('obb', enclose('obb')) / mesh.bestVolume, mesh.file).toBeLessThan(1.005);
  }
});
