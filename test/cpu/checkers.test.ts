// The checkers that judge the GPU must themselves be able to fail.
import { expect, test } from 'vitest';
import * as cpu from 'webgpu-broadphase/cpu';
import { checkClasses, checkVisible } from '../../verify/checks/cull.js';
import { checkPairs } from '../../verify/checks/pairs.js';
import { checkHits, checkNearest, checkNeighbors } from '../../verify/checks/queries.js';
import { checkFit, checkMoments, checkTransform, volumeOf } from '../../verify/checks/volumes.js';
import { createRandom } from '../../verify/scenes/random.js';
import {
  cloudMesh,
  FITTED_KINDS,
  sceneCamera,
  sceneMatrices,
  scenePoints,
  sceneRays,
  sceneVolumes,
  worldSide,
} from '../../verify/scenes/standard.js';

/** The volumes, grown or shrunk by a share of their size. */
function resized({ kind, data }, share) {
  const floats = cpu.floatsPerVolume(kind);
  const slabs = (value, at) => value + (at % floats < floats / 2 ? -share : share);
  return {
    kind,
    data: data.map(
      kind === 'sphere' || kind === 'obb' ? (value, at) => (at % floats < 3 ? value : value * (1 + share)) : slabs,
    ),
  };
}

test.each(FITTED_KINDS)('wrong pairs and ids of %s volumes are caught', (kind) => {
  const [volumes, view] = [sceneVolumes(kind, 'uniform', 1000), cpu.frustumFromMatrix(sceneCamera(worldSide(1000)))];
  const pairs = cpu.findPairs(volumes);
  expect(() => checkPairs(pairs.slice(2), volumes)).toThrow(/missing/);
  expect(() => checkPairs(pairs.slice(0, -2), volumes)).toThrow(/missing/);
  expect(() => checkPairs(Uint32Array.of(...pairs, pairs[0], pairs[1]), volumes)).toThrow(/repeated/);
  expect(() => checkPairs(cpu.findPairs(resized(volumes, 0.01)), volumes)).toThrow(/false/);
  expect(() => checkPairs(pairs, volumes, { groups: new Uint32Array(1000).fill(1) })).toThrow(/false/);
  expect(() => checkVisible(cpu.cull(volumes, view).slice(1), volumes, view)).toThrow(/dropped/);
  expect(() => checkVisible(cpu.cull(resized(volumes, 1), view), volumes, view)).toThrow(/kept/);
  expect(() =>
    checkClasses(
      cpu.classify(volumes, view).map((found) => Math.min(found, 1)),
      volumes,
      view,
    ),
  ).toThrow(/class 1, not 2/);
});

test.each(FITTED_KINDS)('a fitted or transformed %s of the wrong size is caught', (kind) => {
  const [meshes, matrices] = [[cloudMesh(createRandom(1), 50)], sceneMatrices(createRandom(2), 1, 1)];
  const local = cpu.fitBounds(meshes, { kind });
  const world = cpu.transformBounds(local, matrices);
  expect(() => checkFit(resized(local, -1e-5), meshes, { kind })).toThrow(/outside/);
  expect(() => checkFit(resized(local, 0.05), meshes, { kind })).toThrow(/would do/);
  expect(() => checkTransform(resized(world, -1e-5), local, matrices)).toThrow(/does not hold/);
  expect(() => checkTransform(resized(world, 2), local, matrices)).toThrow(/would do/);
  expect(() =>
    checkMoments(
      cpu.computeMoments(meshes).map((value) => 1.01 * value),
      meshes,
    ),
  ).toThrow(/moment/);
});

test("a k-DOP's volume is that of its polytope", () => {
  const octahedron = [
    Float32Array.of(1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1).map((value) => value + 5),
  ];
  const volumes = ['aabb', 'dop14', 'dop18', 'dop26'].map((kind) =>
    volumeOf(kind, cpu.fitBounds(octahedron, { kind }).data),
  );
  expect(volumes).toEqual([8, 4 / 3, 2, 4 / 3].map((volume) => expect.closeTo(volume, 9)));
});

test('wrong hits, nearest volumes and lists are caught', () => {
  const volumes = sceneVolumes('aabb', 'uniform', 200);
  const [rays, points] = [sceneRays(50, 11), scenePoints(50, 11)];
  const spoilt = ({ ids, distances }, at, id, distance) => ({
    ids: ids.with(at, id),
    distances: distances.with(at, distance),
  });
  const hits = cpu.castRays(volumes, rays);
  const at = hits.distances.findIndex((distance) => distance > 0 && distance < Infinity);
  checkHits(hits, volumes, rays);
  expect(() => checkHits(spoilt(hits, at, -1, Infinity), volumes, rays)).toThrow('misses');
  expect(() => checkHits(spoilt(hits, at, hits.ids[at], hits.distances[at] - 0.01), volumes, rays)).toThrow(
    'false hit',
  );
  expect(() => checkHits(spoilt(hits, at, hits.ids[at], hits.distances[at] + 0.01), volumes, rays)).toThrow(
    'passes over',
  );

  const [first, two] = [1, 2].map((k) => cpu.findNearest(volumes, points, { k }));
  expect(() => checkNearest(spoilt(first, 0, two.ids[1], two.distances[1]), volumes, points, { k: 1 })).toThrow(
    'too far',
  );
  expect(() => checkNearest(spoilt(first, 0, two.ids[1], two.distances[0]), volumes, points, { k: 1 })).toThrow(
    'should be',
  );

  const { offsets, ids } = cpu.findNeighbors(volumes);
  const withoutLast = { offsets: offsets.map((offset) => Math.min(offset, ids.length - 1)), ids: ids.slice(0, -1) };
  expect(() => checkNeighbors(withoutLast, volumes)).toThrow('only one of its lists');
});
