import { describe, expect, test } from 'vitest';
import { createTransformer, FREE_SLOT } from 'webgpu-broadphase';
import {
  findPairs,
  fitBounds,
  obbCorners,
  obbFromPose,
  packVolumes,
  stateOf,
  transformBounds,
  volumeAt,
} from 'webgpu-broadphase/cpu';
import { mat4 } from 'wgpu-matrix';
import { REFERENCES } from '../../src/kinds/reference.js';
import { checkSwept } from '../../verify/checks/moving.js';
import { volumeOf } from '../../verify/checks/volumes.js';
import { awkwardMatrices, awkwardVolumes, finiteOrEndless, randomWorld } from '../../verify/scenes/awkward.js';
import { createRandom } from '../../verify/scenes/random.js';
import { FITTED_KINDS, obbAs } from '../../verify/scenes/standard.js';
import { ENGINES, frame, make, upload } from '../helpers/gpu.js';
import { DEGREE, holdsWay, motion, randomMotion, SHARES } from '../helpers/motions.js';
import { aabbs, IDENTITY, spheres } from '../helpers/shapes.js';

const CUBE = { kind: 'obb', data: Float32Array.of(0, 0, 0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5) };
const to = (...place) => ({ nextMatrices: mat4.translation(place) });

const BLADE = [1.5, 0, 0, 1.5, 0, 0, 0, 0.05, 0, 0, 0, 0.01];

describe.each(ENGINES)('sweeping on $name', (engine) => {
  test('a bullet meets the wall that it passes through, and an AABB is exact', async () => {
    const swept = await engine.transformBounds(aabbs([0, 0, 0, 1, 1, 1]), IDENTITY, to(100, -2, 0));
    expect([...swept.data]).toEqual([0, -2, 0, 101, 1, 1]);
    expect([...findPairs(swept, { against: aabbs([50, -9, -9, 50.01, 9, 9]) })]).toEqual([0, 0]);
  });

  test('a sphere is the smallest around both ends, even if one holds the other', async () => {
    const radiusWith = async (options) =>
      (await engine.transformBounds(spheres([0, 0, 0, 1]), IDENTITY, options)).data[3];
    expect(await radiusWith(to(0, 8, 6))).toBeCloseTo(6, 0);
    expect(await radiusWith({ nextMatrices: mat4.uniformScale(mat4.translation([1, 0, 0]), 4) })).toBeLessThan(4.2);
  });

  test('an OBB lies along a slanted flight, and keeps its size if it stands still', async () => {
    const sizeWith = async (options) => volumeOf('obb', (await engine.transformBounds(CUBE, IDENTITY, options)).data);
    expect(await sizeWith(to(100, 100, 100))).toBeLessThan(3 * 175);
    expect(await sizeWith(to(0, 0, 0))).toBeCloseTo(1, 3);
  });

  async function sweepAlong(local, motions) {
    const [matrices, nextMatrices] = [0, 1].map((share) => Float32Array.from(motions.flatMap((at) => [...at(share)])));
    return engine.transformBounds(local, matrices, { nextMatrices });
  }

  test.each(FITTED_KINDS)('the %s of a blade holds the arc of its tip, and little more', async (kind) => {
    const local = packVolumes(kind, [obbAs(kind, BLADE)]);
    for (const degrees of [3, 30, 90, 170]) {
      const at = motion({ axis: [0, 0, 1], angle: degrees * DEGREE });
      const { data } = await sweepAlong(local, [at]);
      expect(holdsWay(kind, data, local.data, at), `${degrees}°`).toBe(true);
      const images = SHARES.map((share) => transformBounds(local, Float32Array.from(at(share))).data);
      const points = images.flatMap((image) => (kind === 'obb' ? obbCorners(image) : []));
      const least =
        kind === 'obb'
          ? fitBounds([Float32Array.from(points)], { kind }).data
          : images.reduce((soFar, image) => REFERENCES[kind].enclose(soFar, image));
      expect(volumeOf(kind, data, 0.05), `${degrees}°`).toBeLessThan(1.25 * volumeOf(kind, least, 0.05));
    }
  });

  test.each(FITTED_KINDS)('a %s holds a body that flies, turns, stretches, shears and is mirrored', async (kind) => {
    const random = createRandom(3);
    const motions = Array.from({ length: kind.startsWith('dop') ? 24 : 200 }, () => randomMotion(random));
    const poseOf = () => ({
      center: random.vector(-2, 2),
      halfExtents: random.vector(0.01, 1),
      quaternion: random.rotation(),
    });
    const local = packVolumes(
      kind,
      motions.map(() => obbAs(kind, obbFromPose(poseOf()))),
    );
    const swept = await sweepAlong(local, motions);
    expect(
      [...motions.keys()].filter((k) => !holdsWay(kind, volumeAt(swept, k), volumeAt(local, k), motions[k])),
    ).toEqual([]);
  });

  test('a turned body that only moves does not grow, and an endless one that turns is everywhere', async () => {
    const pose = mat4.scale(mat4.axisRotation([1, 2, 3], 1), [1, -2, 0]);
    const box = aabbs([1, 2, 3, 4, 5, 6]);
    const still = await engine.transformBounds(box, pose);
    expect(await engine.transformBounds(box, pose, { nextMatrices: pose })).toEqual(still);
    const rod = await engine.transformBounds(aabbs([-Infinity, 1, 1, Infinity, 2, 2]), IDENTITY, {
      nextMatrices: mat4.rotationX(2),
    });
    expect([...rod.data]).toEqual([-Infinity, -Infinity, -Infinity, Infinity, Infinity, Infinity]);
  });

  test.each(FITTED_KINDS)('awkward %s volumes hold both ends', async (kind) => {
    for (let seed = 0; seed < 6; seed++) {
      const random = createRandom(seed);
      const world = randomWorld(random, 40);
      const local = finiteOrEndless(awkwardVolumes(random, kind, 40, world));
      const [matrices, nextMatrices] = [0, 1].map(() => awkwardMatrices(random, 40, world));
      const swept = await engine.transformBounds(local, matrices, { nextMatrices });
      expect(() => checkSwept(swept, local, matrices, { nextMatrices }), `seed ${seed}`).not.toThrow();
    }
  });

  test('bad next matrices, an overflow and kinds that cannot grow are refused', async () => {
    const sweep = (local, options) => engine.transformBounds(local, IDENTITY, options);
    await expect(sweep(CUBE, { nextMatrices: new Float32Array(32) })).rejects.toThrow(/nextMatrices has 32 numbers/);
    await expect(sweep(CUBE, to(Number.NaN, 0, 0))).rejects.toThrow(/index 0 is invalid/);
    await expect(sweep(spheres([0, 0, 0, 3e38]), to(3e38, 0, 0))).rejects.toThrow(/index 0 is invalid/);
    await expect(sweep(packVolumes('point', [[0, 0, 0]]), to(1, 0, 0))).rejects.toThrow(/cannot hold the way/);
  });
});

test('one transformer sweeps or not, encode by encode, and leaves a free slot empty', async () => {
  const transformer = await make(createTransformer, { kind: 'aabb', maxObjects: 2 });
  const inputs = {
    volumes: upload(Float32Array.of(0, 0, 0, 1, 1, 1)),
    volumeCount: 1,
    boundsIndex: upload(Uint32Array.of(0, FREE_SLOT)),
    matrices: upload(Float32Array.of(...IDENTITY, ...IDENTITY)),
    count: upload(Uint32Array.of(2)),
  };
  const nextMatrices = upload(Float32Array.of(...mat4.translation([5, 0, 0]), ...Array(16).fill(Number.NaN)));
  const { volumes, invalid } = await frame(transformer, { ...inputs, nextMatrices });
  expect([volumeAt(volumes, 0)[3], stateOf('aabb', volumeAt(volumes, 1)), invalid]).toEqual([6, 'empty', 0]);
  expect((await frame(transformer, inputs)).volumes.data[3]).toBe(1);
});
