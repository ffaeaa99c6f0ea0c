// A scene in map coordinates gives the answers that it gives at the origin.
import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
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
import { group, knot, randomPoints, randomRays, sceneOf } from './scenes.js';

const FAR = new THREE.Vector3(412345.6, 30, 5612345.1);
const ELSEWHERE = new THREE.Vector3(-3123456.7, 2000.3, 1987654.3);

function at(place, object) {
  object.position.copy(place);
  return object;
}

function farVertices() {
  const geometry = knot().scale(3, 3, 3);
  const far = Float64Array.from(geometry.attributes.position.array, (value, k) => value + FAR.getComponent(k % 3));
  return new THREE.Mesh(geometry.setAttribute('position', new THREE.BufferAttribute(far, 3)));
}

const SITES = {
  meshes: [() => at(FAR, sceneOf('each side, mirrored and stretched')).rotateY(0.7), FAR],
  'skins and morphs': [() => at(FAR, sceneOf('skins and morphs')), FAR],
  'float64 vertices': [farVertices, FAR],
  'three sites in one scene and one call': [
    () => group(at(FAR, sceneOf('instances')), at(ELSEWHERE, sceneOf('batches')), sceneOf('draw ranges')),
    FAR,
    ELSEWHERE,
    new THREE.Vector3(),
  ],
};

test.each(Object.keys(SITES))('%s', async (name) => {
  const [createScene, ...places] = SITES[name];
  const scene = createScene();
  const queries = await queriesOf(scene);
  const inTurns = (lists) => lists[0].flatMap((_, k) => lists.map((list) => list[k]));
  const rays = inTurns(places.map((place) => randomRays(300, place)));
  expectSameHits(await queries.castRays(rays), raycast(scene, rays), 1e-5);

  const items = itemsOf(scene);
  const points = inTurns(places.map((place) => randomPoints(20, place)));
  expectClosest(await queries.findNearest(points), items, points);

  for (const place of places) {
    const camera = at(place, new THREE.PerspectiveCamera()).translateZ(8);
    const counts = new Set();
    for (let x = -1; x < 1; x += 0.2) {
      const area = rectangle(x, x / 2, x + 0.02, x / 2 + 0.3);
      const selected = await queries.select(camera, area);
      expect(selected.map(nameOf).sort()).toEqual(selectByClipping(items, camera, area).sort());
      counts.add(selected.length);
    }
    expect(counts.size).toBeGreaterThan(1);
  }
});

test('queries from more places than there may be origins are all answered', async () => {
  const queries = await queriesOf(new THREE.Mesh(new THREE.BoxGeometry()));
  const points = randomPoints(500, undefined, 1e7);
  const found = await queries.findNearest(points);
  for (const [k, point] of points.entries()) expect(Math.abs(found[k].distance - point.length())).toBeLessThan(1);
});
