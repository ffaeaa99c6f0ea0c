import * as THREE from 'three/webgpu';
import { describe, expect, test } from 'vitest';
import { createRandom } from '../../../verify/scenes/random.js';
import { itemsOf, nameOf, queriesOf, rectangle, selectByClipping } from './oracles.js';
import { group, SCENES, sceneOf } from './scenes.js';

const WHOLE = rectangle(-1, -1, 1, 1);
const perspective = (near = 1, far = 9) => new THREE.PerspectiveCamera(70, 1.4, near, far);
const orthographic = () => new THREE.OrthographicCamera(-6, 5, 4, -5, -1, 5);
const DEPTHS = {
  'WebGL depth': {},
  'WebGPU depth': { coordinateSystem: THREE.WebGPUCoordinateSystem },
  'reversed depth': { coordinateSystem: THREE.WebGPUCoordinateSystem, _reversedDepth: true },
};

/** From cameras in and around the scene, so that both ends of the view cut it. */
async function expectAsClipping(scene, camera, views, options) {
  const random = createRandom(views);
  const queries = await queriesOf(scene, options);
  const items = itemsOf(scene);
  const counts = new Set();
  for (let view = 0; view < views; view++) {
    camera.position.fromArray(random.vector(-5, 5));
    camera.lookAt(...random.vector(-1, 1));
    const [x, y] = random.vector(-0.7, 0.3);
    const size = random.pick([0.001, 0.1, 0.7]);
    const area = rectangle(x, y, x + size, y + random.between(0.01, 0.7));
    const selected = await queries.select(camera, area);
    expect(selected.map(nameOf).sort()).toEqual(selectByClipping(items, camera, area).sort());
    counts.add(selected.length);
  }
  expect([...counts].some((count) => count > 0 && count < items.length)).toBe(true);
}

const triangleMesh = (...numbers) =>
  new THREE.Mesh(new THREE.BufferGeometry().setAttribute('position', new THREE.Float32BufferAttribute(numbers, 3)));

describe('selection is that of clipping every triangle', () => {
  test.each(Object.keys(SCENES))('%s', (name) => expectAsClipping(sceneOf(name), perspective(), 10));

  /** Their boxes say little about them. */
  function largeTriangles() {
    const random = createRandom(3);
    return group(...Array.from({ length: 300 }, () => triangleMesh(...[0, 1, 2].flatMap(() => random.vector(-9, 9)))));
  }

  describe.each(Object.keys(DEPTHS))('large triangles, with %s', (depth) => {
    test.each([perspective, orthographic])('%o', (createCamera) => {
      const camera = Object.assign(createCamera(), DEPTHS[depth]);
      camera.updateProjectionMatrix();
      return expectAsClipping(largeTriangles(), camera, 12);
    });
  });

  test('with the hardware tuning', () =>
    expectAsClipping(sceneOf('batches'), perspective(), 6, { tuning: 'hardware' }));
});

test('a triangle counts if it only covers the rectangle or crosses the near plane, and not if it only surrounds it', async () => {
  const meshes = {
    covers: triangleMesh(-1e4, -1e4, -5, 1e4, -1e4, -5, 0, 1e4, -5),
    crossesNear: triangleMesh(0, 0.01, 3, 0.01, 0, 3, 0, 0, -1.1),
    endsBeforeNear: triangleMesh(0, 0.01, 3, 0.01, 0, 3, 0, 0, -0.9),
    behind: triangleMesh(-9, -9, 5, 9, -9, 5, 0, 9, 5),
    pastFar: triangleMesh(-9, -9, -9.1, 9, -9, -9.1, 0, 9, -9.1),
    ring: new THREE.Mesh(new THREE.TorusGeometry(2, 0.5)).translateZ(-5),
  };
  for (const [name, mesh] of Object.entries(meshes)) mesh.name = name;
  const queries = await queriesOf(group(...Object.values(meshes)));
  const namesIn = async (area, camera = perspective()) =>
    (await queries.select(camera, area)).map(({ object }) => object.name);
  for (const area of [rectangle(-0.1, -0.1, 0.1, 0.1), rectangle(0.1, -0.1, -0.1, 0.1), rectangle(0, 0, 0, 0)])
    expect(await namesIn(area)).toEqual(['covers', 'crossesNear']);
  expect(await namesIn(rectangle(0, 0, 0, 0), perspective(1, 1e30))).toEqual(['covers', 'crossesNear', 'pastFar']);
  expect(await namesIn(rectangle(-Infinity, -9, Infinity, 9))).toEqual(['covers', 'crossesNear', 'ring']);
  for (const area of [new THREE.Box2(), rectangle(1.1, 0, 2, 1)]) expect(await namesIn(area)).toEqual([]);
});

test("it takes the camera's layers, unless it is given others", async () => {
  const meshes = [0, 1].map(() => new THREE.Mesh(new THREE.BoxGeometry()).translateZ(-5));
  meshes[1].layers.set(1);
  const queries = await queriesOf(group(...meshes));
  const camera = perspective();
  camera.layers.set(1);
  expect(await queries.select(camera, WHOLE)).toEqual([{ object: meshes[1] }]);
  expect(await queries.select(camera, WHOLE, { layers: new THREE.Layers() })).toEqual([{ object: meshes[0] }]);
});

test('a walk that is too long for one submit goes on in the next', async () => {
  // The box of each of these holds the middle of the view, which only the last one covers.
  const count = 60_000;
  const numbers = new Float32Array(9 * count);
  for (let k = 0; k < count; k++) {
    const z = -2 - k / count;
    numbers.set(k % 2 ? [-1, -1, z, 1, -1, z, 1, 0.9, z] : [-1, -0.9, z, -1, 1, z, 1, 1, z], 9 * k);
  }
  const meshes = [0, count >> 1, count - 1, -1].map((covering) => {
    const own = numbers.slice();
    if (covering >= 0) own[9 * covering + (covering % 2 ? 7 : 1)] *= 1.2;
    return new THREE.Mesh(new THREE.BufferGeometry().setAttribute('position', new THREE.BufferAttribute(own, 3)));
  });
  const selected = await (await queriesOf(group(...meshes))).select(perspective(), rectangle(0, 0, 0, 0));
  expect(selected.map(({ object }) => meshes.indexOf(object))).toEqual([0, 1, 2]);
});
