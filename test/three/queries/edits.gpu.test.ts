// The queries follow a scene with no call, and do no more for that than they must.
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createRandom } from '../../../verify/scenes/random.js';
import { device } from '../../helpers/gpu.js';
import {
  expectClosest,
  expectSameHits,
  itemsOf,
  nameOf,
  queriesOf,
  raycast,
  rectangle,
  selectByClipping,
} from './oracles.js';
import { ball, batched, group, instanced, knot, morphed, randomPoints, randomRays, sided, skinned } from './scenes.js';

const rays = randomRays(400);
const points = randomPoints(12);

function createStage() {
  const random = createRandom(5);
  const stage = {
    plain: new THREE.Mesh(knot().scale(2, 2, 2)).translateX(2),
    listed: new THREE.Mesh(new THREE.BoxGeometry(3, 3, 3), [0, 0, 0, 0, 0, 0].map(sided)).translateY(-3),
    dynamic: new THREE.Mesh(ball().scale(2, 2, 2)).translateZ(3),
    instances: instanced(random, 4, ball()),
    batch: batched(random, [ball(), new THREE.BoxGeometry(2, 1, 1)]),
    skin: skinned().translateX(-3),
    morph: morphed(false).translateY(3),
    outsideBone: new THREE.Bone(),
  };
  stage.dynamic.geometry.attributes.position.setUsage(THREE.DynamicDrawUsage);
  const { outsideBone, ...meshes } = stage;
  const scene = group(...Object.values(meshes));
  return { ...stage, scene, above: group(scene, outsideBone) };
}

const shifted = (x) => new THREE.Matrix4().makeTranslation(x, 0.3, 0.2).scale(new THREE.Vector3(2, 2, 2));

/** Each has the most work that it may cause: a new tree of the parts, a refit of a mesh, or a build of so many triangles. */
const EDITS = {
  'a move': [({ plain }) => plain.translateY(1), 'parts'],
  'a move of what the scene is in': [({ above }) => above.rotateY(0.3), 'refit'],
  'a side': [({ plain }) => Object.assign(plain.material, { side: THREE.BackSide }), 'parts'],
  'a layer': [({ plain }) => plain.layers.set(3), 'parts'],
  'a removal': [({ plain }) => plain.removeFromParent(), 'parts'],
  'another mesh of a known geometry': [({ scene, plain }) => scene.add(plain.clone().translateX(-4)), 'parts'],
  'a new geometry': [({ plain }) => Object.assign(plain, { geometry: new THREE.BoxGeometry(4, 4, 4) }), 12],
  'a small move of vertices': [({ plain }) => plain.geometry.rotateX(0.05), 'refit'],
  'a large move of vertices': [({ plain }) => plain.geometry.rotateX(2), 288],
  'new positions': [
    ({ plain }) => plain.geometry.setAttribute('position', knot().scale(2.1, 2, 2).attributes.position),
    'refit',
  ],
  'new texture coordinates': [
    ({ plain }) => plain.geometry.setAttribute('uv', plain.geometry.attributes.normal),
    'nothing',
  ],
  'dynamic positions, with no needsUpdate': [
    ({ dynamic }) => dynamic.geometry.attributes.position.array.set(ball().scale(2.2, 2, 2).attributes.position.array),
    'refit',
  ],
  'an index': [
    ({ plain }) => {
      plain.geometry.index.array.reverse();
      plain.geometry.index.needsUpdate = true;
    },
    288,
  ],
  'a draw range': [({ plain }) => plain.geometry.setDrawRange(30, 300), 100],
  'a group': [({ listed }) => listed.geometry.groups.splice(1, 3), 6],
  'a material of a list': [({ listed }) => listed.material.splice(2, 1, sided(THREE.BackSide)), 12],
  'an instance, with no needsUpdate': [({ instances }) => instances.setMatrixAt(2, shifted(-1)), 'parts'],
  'a count': [({ instances }) => Object.assign(instances, { count: 1 }), 'parts'],
  "a batch's matrix": [({ batch }) => batch.setMatrixAt(1, shifted(-1)), 'parts'],
  "a batch's instances": [({ batch }) => batch.setVisibleAt(2, true).deleteInstance(0).setGeometryIdAt(3, 0), 'parts'],
  "a batch's instance that takes a free id": [
    ({ batch }) => {
      const id = batch.addInstance(0);
      batch.deleteInstance(7).setMatrixAt(id, shifted(0));
    },
    'parts',
  ],
  "a batch's new geometry": [
    ({ batch }) => batch.setMatrixAt(batch.addInstance(batch.addGeometry(knot())), shifted(0)),
    288,
  ],
  "a batch's replaced geometry": [({ batch }) => batch.setGeometryAt(0, new THREE.BoxGeometry(3, 1, 1)), 12],
  'a batch that is packed': [({ batch }) => batch.deleteGeometry(0).optimize(), 'parts'],
  'a bone': [({ skin }) => skin.skeleton.bones[1].rotateZ(-2), 'refit'],
  'a bone outside the scene': [
    ({ skin, outsideBone }) => skin.skeleton.bones.splice(1, 1, outsideBone.translateX(-2)),
    'refit',
  ],
  'a morph': [({ morph }) => morph.morphTargetInfluences.splice(0, 2, 0.05, 0.9), 'refit'],
};

/** What the queries upload from now on. */
function watchWork() {
  const spy = vi.spyOn(GPUQueue.prototype, 'writeBuffer');
  onTestFinished(() => spy.mockRestore());
  return () => {
    const bytesOf = (name) =>
      spy.mock.calls.reduce(
        (sum, [{ label }, , data]) => sum + (label === `queryScene ${name}` ? data.byteLength : 0),
        0,
      );
    return bytesOf('new faces') / 48 || (bytesOf('positions') ? 'refit' : bytesOf('matrices') ? 'parts' : 'nothing');
  };
}

describe('an edit needs no call', () => {
  test.each(Object.keys(EDITS))('%s', async (name) => {
    const [edit, mostWork] = EDITS[name];
    const stage = createStage();
    const queries = await queriesOf(stage.scene);
    const before = await queries.castRays(rays);
    const work = watchWork();
    edit(stage);
    const hits = await queries.castRays(rays);
    expect(work()).toBe(mostWork);
    expectSameHits(hits, raycast(stage.scene, rays));
    expect(() => expectSameHits(hits, before)).toThrow();
    expectClosest(await queries.findNearest(points), itemsOf(stage.scene), points);
  });
});

test('a still scene uploads nothing but its queries', async () => {
  const queries = await queriesOf(createStage().scene);
  await queries.castRays(rays);
  const work = watchWork();
  await queries.findNearest(points);
  await queries.select(new THREE.PerspectiveCamera(), rectangle(0, 0, 1, 1));
  await queries.castRays(rays);
  expect(work()).toBe('nothing');
});

test('a mesh keeps its tree through calls that leave it out', async () => {
  const queries = await queriesOf(createStage().scene);
  const work = watchWork();
  expect(await queries.findNearest([points[0]], { layers: Object.assign(new THREE.Layers(), { mask: 2 }) })).toEqual([
    null,
  ]);
  await queries.castRays(rays);
  expect(work()).toBe('parts');
});

test('geometry that comes and goes leaves nothing behind', async () => {
  const mesh = new THREE.Mesh(knot());
  const queries = await queriesOf(mesh);
  const made = vi.spyOn(device, 'createBuffer');
  onTestFinished(() => made.mockRestore());
  for (let turn = 0; turn < 8; turn++) {
    if (turn % 2) mesh.geometry = knot();
    else mesh.geometry.rotateX(2);
    await queries.castRays([]);
  }
  const sizes = made.mock.calls.filter(([{ label }]) => label === 'queryScene meshes').map(([{ size }]) => size);
  expect(sizes.length).toBeGreaterThan(0);
  expect(Math.max(...sizes)).toBeLessThan(100 * 288);
});

test('calls that overlap each answer for the scene, and the arguments, of their moment', async () => {
  const stage = createStage();
  const { scene } = stage;
  const queries = await queriesOf(scene);
  const camera = new THREE.PerspectiveCamera().translateZ(9);
  const [ownRays, area] = [randomRays(400), rectangle(0, 0, 0.3, 0.3)];
  const checks = ['a bone', 'a move', 'a new geometry', 'a morph', 'an instance, with no needsUpdate', 'a removal'].map(
    (name) => {
      EDITS[name][0](stage);
      for (const ray of ownRays) ray.origin.x += 0.1;
      camera.translateX(-0.5);
      const calls = Promise.all([queries.castRays(ownRays), queries.findNearest(points), queries.select(camera, area)]);
      const [hits, items] = [raycast(scene, ownRays), itemsOf(scene)];
      const selected = selectByClipping(items, camera, area);
      return calls.then((answers) => {
        expectSameHits(answers[0], hits);
        expectClosest(answers[1], items, points);
        expect(answers[2].map(nameOf).sort()).toEqual(selected.sort());
      });
    },
  );
  stage.skin.skeleton.bones[1].rotateX(1);
  scene.updateMatrixWorld();
  await Promise.all(checks);
});
