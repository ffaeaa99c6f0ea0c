// A scene gives the same answer wherever it lies, and however it got there.
import * as THREE from 'three/webgpu';
import { describe, expect, test } from 'vitest';
import { stateOf, volumeAt } from 'webgpu-broadphase/cpu';
import { collectParts, findOverlappingMeshes } from 'webgpu-broadphase/three';
import { unroundedChecks } from '../../../verify/checks/unrounded.js';
import { createRandom } from '../../../verify/scenes/random.js';
import { FITTED_KINDS } from '../../../verify/scenes/standard.js';
import { device } from '../../helpers/gpu.js';
import { captureWarnings } from '../../helpers/warnings.js';

const FAR = new THREE.Vector3(412345.6, 30, 5612345.1);
const ELSEWHERE = new THREE.Vector3(-3123456.7, 2000.3, 1987654.3);
const ZERO = new THREE.Vector3();
const cube = new THREE.BoxGeometry();

/** The places of 80 pairs of unit cubes, which by turns overlap by 2 cm and are 5 cm apart. */
const PLACES = Array.from({ length: 160 }, (_, id) => {
  const pair = id >> 1;
  const beside = (id & 1) * (pair & 1 ? 1.05 : 0.98);
  return new THREE.Vector3(3.37 * (pair % 9), 0.013 * pair, 4.13 * Math.floor(pair / 9) + beside);
});
const pairsFrom = (first) => Array.from({ length: 40 }, (_, k) => [first + 4 * k, first + 4 * k + 1]).flat();

function put(object, place, ...children) {
  object.position.copy(place);
  for (const child of children) object.add(child);
  return object;
}
const group = (place, ...children) => put(new THREE.Group(), place, ...children);
const cubes = (offset = ZERO) => PLACES.map((place) => put(new THREE.Mesh(cube), place.clone().add(offset)));
const shiftTo = (place) => new THREE.Matrix4().setPosition(place);

/** A cube that follows two bones, by weights whose float32 sum is not 1. */
function skinnedTo(bones) {
  const four = (...values) => Array.from({ length: 24 }, () => values).flat();
  const geometry = cube.clone().setAttribute('skinIndex', new THREE.Uint16BufferAttribute(four(0, 1, 0, 0), 4));
  geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(four(0.1, 0.9, 0, 0), 4));
  const mesh = new THREE.SkinnedMesh(geometry);
  mesh.bind(new THREE.Skeleton(bones, [new THREE.Matrix4(), new THREE.Matrix4()]), new THREE.Matrix4());
  return mesh;
}
const bonesAt = (place) => [put(new THREE.Bone(), place), put(new THREE.Bone(), place)];

const SCENES = {
  'meshes under a far root': () => group(FAR, ...cubes()),
  'meshes that are each far': () => group(ZERO, ...cubes(FAR)),
  'a far root that is turned': () =>
    group(FAR, ...cubes())
      .rotateY(0.7)
      .rotateX(0.2),
  'offsets that cancel': () => group(FAR, group(FAR.clone().negate(), ...cubes())),
  'far meshes that a root takes elsewhere': () => group(ELSEWHERE, ...cubes(FAR)).rotateY(2),
  instances() {
    const mesh = new THREE.InstancedMesh(cube, undefined, PLACES.length);
    for (const [id, place] of PLACES.entries()) mesh.setMatrixAt(id, shiftTo(place));
    return group(FAR, mesh);
  },
  'a batch'() {
    const batch = new THREE.BatchedMesh(PLACES.length, 24, 36);
    const geometry = batch.addGeometry(cube);
    for (const place of PLACES) batch.setMatrixAt(batch.addInstance(geometry), shiftTo(place));
    return group(FAR, batch);
  },
  'skinned meshes with their bones'() {
    const bones = PLACES.map(bonesAt);
    return group(FAR, ...bones.flat(), ...bones.map(skinnedTo));
  },
  'skinned meshes whose bones alone are far'() {
    const bones = PLACES.map(bonesAt);
    return group(ZERO, group(FAR, ...bones.flat()), ...bones.map(skinnedTo));
  },
  'levels of detail that are joined in the world'() {
    const small = () => new THREE.Mesh(new THREE.BoxGeometry(0.5, 0.5, 0.5)).translateX(0.1);
    const lodAt = (place) => put(new THREE.LOD(), place).addLevel(new THREE.Mesh(cube)).addLevel(small(), 9);
    return group(FAR, ...PLACES.map(lodAt));
  },
  'far float32 vertices that a matrix turns and brings back'() {
    const away = new THREE.Vector3(412345, 30, 5612345);
    const geometry = cube.clone().translate(...away);
    const back = (place) => put(new THREE.Mesh(geometry), place.clone().sub(away));
    return group(ZERO, ...PLACES.map(back)).rotateY(0.7);
  },
  'far float64 vertices'() {
    const meshAt = (place) => {
      const moved = (value, at) => value + place.getComponent(at % 3) + FAR.getComponent(at % 3);
      const position = new THREE.BufferAttribute(Float64Array.from(cube.attributes.position.array, moved), 3);
      return new THREE.Mesh(cube.clone().setAttribute('position', position));
    };
    return group(ZERO, ...PLACES.map(meshAt));
  },
};

test.each(Object.keys(SCENES))('%s give the pairs and clashes that they would at the origin', async (name) => {
  const [root, warnings] = [SCENES[name](), captureWarnings()];
  const found = await findOverlappingMeshes(device, root, { exact: true });
  expect([...found.candidates]).toEqual(pairsFrom(0));
  expect([...found.pairs]).toEqual(pairsFrom(0));
  const reference = unroundedChecks(root);
  reference.checkHeld(found);
  reference.checkWitnesses(found);
  expect(collectParts(root)).toMatchObject({ origin: found.origin, matrices: found.matrices });
  expect(warnings()).toEqual([]);
});

test('volumes and matrices are relative to the origin, and corners and world matrices are not', async () => {
  const found = await findOverlappingMeshes(device, group(FAR, ...cubes()), { kind: 'aabb', exact: true });
  const inWorld = (numbers, at) => new THREE.Vector3().fromArray(numbers, at).add(new THREE.Vector3(...found.origin));
  expect(inWorld(found.matrices, 12).distanceTo(FAR)).toBeLessThan(1e-5);
  expect(inWorld(found.volumes.data, 0).addScalar(0.5).distanceTo(FAR)).toBeLessThan(1e-5);
  expect([...found.worldMatrices.subarray(12, 15)]).toEqual([...FAR]);
  for (const corner of found.clashes[0][0].corners) expect(corner.distanceTo(FAR)).toBeCloseTo(Math.sqrt(0.75), 7);
});

test('a skinned mesh is where its far bones are, though its float32 weights do not add up to 1', () => {
  const { meshes, worldMatrices } = collectParts(skinnedTo(bonesAt(FAR)));
  const box = new THREE.Box3().setFromArray(meshes[0]).applyMatrix4(new THREE.Matrix4().fromArray(worldMatrices));
  expect(box.getCenter(new THREE.Vector3()).distanceTo(FAR)).toBeLessThan(1e-6);
});

describe('the origin', () => {
  const originOf = (...objects) => {
    captureWarnings();
    return collectParts(group(ZERO, ...objects)).origin;
  };
  const lone = (...xyz) => put(new THREE.Mesh(cube), new THREE.Vector3(...xyz));

  test.each([
    ['no parts', () => []],
    ['a scene a kilometre out', () => cubes(new THREE.Vector3(1000, 0, 0))],
    [
      'a lone point',
      () => [new THREE.Points(new THREE.BufferGeometry().setFromPoints([new THREE.Vector3(0.1, 2, 3)]))],
    ],
    ['a wide town', () => Array.from({ length: 400 }, (_, k) => lone(1000 * (k % 20), 0, 50 * k))],
    ['a near scene with one far stray', () => [lone(...FAR), ...cubes()]],
  ])('stays at zero for %s', (_, make) => expect(originOf(...make())).toEqual([0, 0, 0]));

  test('goes to a far site in spite of strays', () => {
    const origin = originOf(lone(0, 0, 0), ...cubes(FAR), lone(...ELSEWHERE));
    expect(new THREE.Vector3(...origin).distanceTo(FAR)).toBeLessThan(50);
  });
});

describe.each([
  ['one of them at the origin', ZERO],
  ['neither at the origin', ELSEWHERE],
])('two sites, %s,', (_, other) => {
  const sites = () => group(ZERO, group(FAR, ...cubes()), group(other, ...cubes()).rotateY(1));
  const BOTH = [...pairsFrom(0), ...pairsFrom(160)];

  test.each(FITTED_KINDS)('lose no pair of %s volumes, and have just their own clashes', async (kind) => {
    const root = sites();
    const found = await findOverlappingMeshes(device, root, { kind, exact: true });
    expect([...found.pairs]).toEqual(BOTH);
    const reference = unroundedChecks(root);
    reference.checkHeld(found);
    reference.checkWitnesses(found);
  });

  test('have their margin measured truly', async () => {
    const count = async (margin) =>
      (await findOverlappingMeshes(device, sites(), { exact: true, margin })).clashes.length;
    expect([await count(0.049), await count(0.051)]).toEqual([80, 160]);
  });

  test('make collectParts warn, since the passes take its matrices as exact', () => {
    const warnings = captureWarnings();
    collectParts(sites());
    expect(warnings()).toEqual([expect.stringMatching(/misplaced by float32.*add (0.5|1) to margin/)]);
  });
});

test.each(FITTED_KINDS)('a grown %s holds a part that is flat, thin, sheared or a point, at any site', async (kind) => {
  const { between, chance } = createRandom(5);
  const signed = () => between(-1, 1);
  const point = new THREE.BufferGeometry().setFromPoints([new THREE.Vector3(0.1, 0.2, 0.3)]);
  const objects = Array.from({ length: 600 }, (_, k) => {
    const object =
      k % 7 === 0 ? new THREE.Points(point) : new THREE.Mesh(k % 7 === 1 ? new THREE.PlaneGeometry() : cube);
    const { elements } = Object.assign(object, { matrixAutoUpdate: false }).matrix;
    for (const column of [0, 4, 8]) {
      const length = chance(0.15) ? 0 : 10 ** (3 * signed());
      for (const row of [0, 1, 2]) elements[column + row] = (k % 2 ? signed() : Number(4 * row === column)) * length;
    }
    object.matrix.setPosition(...[0, 1, 2].map(() => signed() * 10 ** between(0, 8)));
    return object;
  });
  const root = group(ZERO, ...objects, new THREE.Mesh());
  const found = await findOverlappingMeshes(device, root, { kind });
  unroundedChecks(root).checkHeld(found);
  expect(stateOf(kind, volumeAt(found.volumes, 600))).toBe('empty');
});

test('parts that were modelled to touch still do', async () => {
  const step = new THREE.Vector3(0, 0, 1);
  const row = Array.from({ length: 20 }, (_, k) => put(new THREE.Mesh(cube), step.clone().multiplyScalar(k + 0.1)));
  const root = group(ZERO, group(FAR, ...row).rotateY(0.3), group(ELSEWHERE, ...row.map((mesh) => mesh.clone())));
  expect((await findOverlappingMeshes(device, root, { exact: true })).clashes).toHaveLength(38);
});

test('the checks notice answers that are right only for the rounded scene', async () => {
  const rounded = group(ZERO, ...cubes(FAR));
  for (const { position } of rounded.children) position.fromArray(Float32Array.from(position));
  const found = await findOverlappingMeshes(device, rounded, { exact: true });
  const reference = unroundedChecks(group(FAR, ...cubes()));
  expect(() => reference.checkHeld(found)).toThrow(/of part 0 is outside its obb/);
  expect(() => reference.checkWitnesses(found)).toThrow(/is not where part 0 is/);
  expect(() => reference.checkApart([0, 1])).toThrow(/parts 0 and 1 is missing/);
  expect(() => reference.checkApart([2, 3], 0.049)).not.toThrow();
  expect(() => reference.checkApart([2, 3], 0.051)).toThrow(/parts 2 and 3 is missing/);
});
