import { describe, expect, test } from 'vitest';
import { createElementFitter, fitElements, StatusFlag } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { checkElementVolumes } from '../../verify/checks/moving.js';
import { profile } from '../../verify/instruments/profile.js';
import { awkwardMesh, randomWorld } from '../../verify/scenes/awkward.js';
import { createRandom } from '../../verify/scenes/random.js';
import { TUNINGS } from '../../verify/scenes/standard.js';
import { device, frame, make, submit, upload } from '../helpers/gpu.js';

const QUAD = Float32Array.of(0, 0, 0, 2, 0, 0, 0, 3, 0, 2, 3, 4);
const FACES = { indices: Uint32Array.of(0, 1, 2, 2, 1, 3), corners: 3 };
const FITTERS = [
  { name: 'cpu', volumesOf: async (...args) => cpu.fitElements(...args) },
  ...TUNINGS.map((tuning) => ({
    name: tuning,
    volumesOf: (positions, elements, options) => fitElements(device, positions, elements, { ...options, tuning }),
  })),
];

test('edgesOf gives each edge once, and none for a repeated corner', () => {
  expect(cpu.edgesOf(Uint32Array.of(...FACES.indices, 3, 3, 1))).toEqual({
    indices: Uint32Array.of(0, 1, 0, 2, 1, 2, 1, 3, 2, 3),
    corners: 2,
  });
});

describe.each(FITTERS)('elements on $name', ({ volumesOf }) => {
  test('an AABB holds both frames exactly, and a triangle is itself', async () => {
    const nextPositions = QUAD.map((value) => value - 0.1);
    const [low, high] = [Math.fround(-0.1), 4];
    expect([...(await volumesOf(QUAD, FACES, { kind: 'aabb', nextPositions })).data]).toEqual([
      low,
      low,
      low,
      2,
      3,
      0,
      low,
      low,
      low,
      2,
      3,
      high,
    ]);
    const edge = { indices: Uint32Array.of(1, 3), corners: 2 };
    expect([...(await volumesOf(QUAD, edge, { kind: 'triangle' })).data]).toEqual([2, 0, 0, 2, 3, 4, 2, 3, 4]);
    expect((await volumesOf(QUAD, { indices: new Uint32Array(0), corners: 1 }, { kind: 'aabb' })).data).toHaveLength(0);
  });

  test.each(['aabb', 'dop14', 'dop18', 'dop26', 'triangle'])(
    'awkward meshes give the right %s volumes',
    async (kind) => {
      for (let seed = 0; seed < 6; seed++) {
        const random = createRandom(seed);
        const world = randomWorld(random, 1);
        const [positions, next] = [0, 1].map(() => awkwardMesh(random, 50, world));
        const corners = 1 + (seed % 3);
        const elements = { corners, indices: Uint32Array.from({ length: 70 * corners }, () => random.below(50)) };
        const options = { kind, nextPositions: seed < 3 || kind === 'triangle' ? undefined : next };
        const fitted = await volumesOf(positions, elements, options);
        expect(() => checkElementVolumes(fitted, positions, elements, options), `seed ${seed}`).not.toThrow();
      }
    },
  );

  test('bad input is named', async () => {
    const aabb = { kind: 'aabb' };
    await expect(volumesOf(QUAD.subarray(0, 9), FACES, aabb)).rejects.toThrow(/indices\[5\] is 3, but positions has 3/);
    await expect(volumesOf(QUAD, { ...FACES, corners: 4 }, aabb)).rejects.toThrow(/corners is 4/);
    await expect(volumesOf(QUAD, { indices: Uint32Array.of(0, 1), corners: 3 }, aabb)).rejects.toThrow(
      /elements.indices/,
    );
    await expect(volumesOf(QUAD, FACES.indices, aabb)).rejects.toThrow(/pass \{ indices, corners \}/);
    await expect(volumesOf(QUAD, FACES, { kind: 'obb' })).rejects.toThrow(/'aabb', a k-DOP or/);
    await expect(volumesOf(QUAD, FACES, { kind: 'triangle', nextPositions: QUAD })).rejects.toThrow(/two frames/);
    await expect(volumesOf(QUAD, FACES, { ...aabb, nextPositions: QUAD.subarray(3) })).rejects.toThrow(
      /nextPositions has 9/,
    );
    await expect(volumesOf(QUAD, FACES, { ...aabb, nextPositions: QUAD.with(11, Number.NaN) })).rejects.toThrow(
      /index 1 is invalid/,
    );
  });
});

test('the pass reads narrow vertices and 16-bit indices in one dispatch, and flags an index out of range', async () => {
  const fitter = await make(createElementFitter, { kind: 'aabb', maxElements: 3 });
  const inputs = {
    positions: { ...upload(Int16Array.of(9, 0, 0, 0, 9, -32768, 0, 32767, 9, 16384, 0, 0)), offset: 2, stride: 8 },
    format: 'snorm16',
    elements: {
      indices: { ...upload(Uint16Array.of(7, 0, 0, 0, 0, 1, 2, 0, 1, 3)), offset: 2 },
      corners: 3,
      indexFormat: 'uint16',
    },
    count: 2,
  };
  const { data } = (await frame(fitter, inputs)).volumes;
  expect([...data.subarray(0, 9), ...data.subarray(10)]).toEqual([0, 0, 0, 0, 0, 0, -1, 0, 0, 0, 1]);
  expect(data[9] - 16384 / 32767).toSatisfy((excess) => excess >= 0 && excess < 1e-6);
  const kernels = await profile(device, (encoder) => fitter.encode(encoder, inputs));
  expect(kernels.map(({ kernel }) => kernel)).toEqual(['fit elements', 'gpu publish']);

  submit((encoder) => fitter.encode(encoder, { ...inputs, count: upload(Uint32Array.of(3)) }));
  expect(await fitter.readStatus()).toMatchObject({
    flags: StatusFlag.BAD_INDEX,
    invalid: 1,
    firstInvalid: 2,
    written: 3,
  });
});
