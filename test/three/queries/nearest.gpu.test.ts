import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { expectClosest, itemsOf, queriesOf } from './oracles.js';
import { group, randomPoints, SCENES, SIDES, sceneOf, sided, skinned } from './scenes.js';

const points = randomPoints(60);

test.each(Object.keys(SCENES))('closest points are those of brute force: %s', async (name) => {
  const scene = sceneOf(name);
  expectClosest(await (await queriesOf(scene)).findNearest(points), itemsOf(scene), points);
});

test('maxDistance and layers leave things out', async () => {
  const scene = sceneOf('layers and hidden objects');
  const layers = Object.assign(new THREE.Layers(), { mask: 2 });
  const found = await (await queriesOf(scene)).findNearest(points, { maxDistance: 2, layers });
  expectClosest(found, itemsOf(scene, layers), points, 2);
  expect(new Set(found.map(Boolean)).size).toBe(2);
});

test.each([
  ['one material', sided(THREE.FrontSide)],
  ['materials of different sides', [...SIDES, ...SIDES].map(sided)],
])('signed is negative inside a mirrored box with %s', async (_, material) => {
  const box = new THREE.Mesh(new THREE.BoxGeometry(), material).rotateY(0.5);
  box.scale.set(-8, 7, 6);
  const queries = await queriesOf(box);
  const many = randomPoints(300);
  const found = await queries.findNearest(many, { signed: true });
  const isInside = (point) => [...box.worldToLocal(point.clone())].every((value) => Math.abs(value) < 0.5);
  expect(found.map(({ distance }) => distance < 0)).toEqual(many.map(isInside));
  expectClosest(found, itemsOf(box), many);
  expect((await queries.findNearest(many)).every(({ distance }) => distance > 0)).toBe(true);
});

test('the inside follows a pose', async () => {
  const mesh = skinned();
  const queries = await queriesOf(group(mesh));
  const signAt = async (x, y) => Math.sign((await queries.findNearest([{ x, y, z: 0 }], { signed: true }))[0].distance);
  expect([await signAt(-1, 1.3), await signAt(1, 1.3)]).toEqual([-1, 1]);
  mesh.skeleton.bones[1].rotation.z *= -1;
  expect([await signAt(-1, 1.3), await signAt(1, 1.3)]).toEqual([1, -1]);
});
