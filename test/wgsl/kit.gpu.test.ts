// Each function of the WGSL kit, called as a user's shader would, against its TypeScript counterpart.
import { expect, test } from 'vitest';
import * as cpu from 'webgpu-broadphase/cpu';
import { frustumWgsl, geometryWgsl, outputsWgsl, packFrusta } from 'webgpu-broadphase/wgsl';
import { mat4 } from 'wgpu-matrix';
import { KINDS } from '../../src/kinds/kinds.js';
import { countOf } from '../../verify/checks/common.js';
import { checkClasses, checkVisible } from '../../verify/checks/cull.js';
import { checkPairs } from '../../verify/checks/pairs.js';
import { download } from '../../verify/device.js';
import { awkwardNeighbors, awkwardView, awkwardVolumes } from '../../verify/scenes/awkward.js';
import { createRandom } from '../../verify/scenes/random.js';
import { ALL_KINDS, MIXING_KINDS, obbAs, sceneCamera, sceneVolumes, worldSide } from '../../verify/scenes/standard.js';
import { CLOSEST, CUBICS, eigenError, MEETINGS, SYMMETRIC, THREE_PLANES, UNITS } from '../helpers/geometry-cases.js';
import { device, ownKernel, submit, upload } from '../helpers/gpu.js';
import { expectClose } from '../helpers/shapes.js';
import { KIND_PAIRS } from './kind-pairs.js';

/**
 * Runs `body` once for each row of numbers, which it reads with f(k), v2(k), v3(k) and v4(k), and returns
 * the numbers that it passed to put().
 */
async function evaluate(
  body,
  rows,
  width,
  frusta = new Uint32Array(packFrusta([cpu.frustumFromMatrix(mat4.identity())])),
) {
  const code = `${geometryWgsl}${frustumWgsl}${outputsWgsl}
    @group(0) @binding(0) var<storage> rows: array<array<f32, ${rows[0].length}>>;
    @group(0) @binding(1) var<storage, read_write> results: array<f32>;
    @group(0) @binding(2) var<storage> frusta: array<Frustum>;
    var<private> row: u32;
    var<private> filled: u32;
    fn f(k: u32) -> f32 { return rows[row][k]; }
    fn v2(k: u32) -> vec2f { return vec2f(f(k), f(k + 1)); }
    fn v3(k: u32) -> vec3f { return vec3f(v2(k), f(k + 2)); }
    fn v4(k: u32) -> vec4f { return vec4f(v3(k), f(k + 3)); }
    fn put(value: f32) { results[row * ${width} + filled] = value; filled++; }
    fn put3(v: vec3f) { put(v.x); put(v.y); put(v.z); }
    @compute @workgroup_size(1) fn run(@builtin(global_invocation_id) id: vec3u) { row = id.x; _ = frusta[0].planeCount; ${body} }`;
  const spans = [Float32Array.from(rows.flat()), new Float32Array(rows.length * width), frusta].map((data) =>
    upload(data),
  );
  const dispatch = await ownKernel(code, spans);
  submit((encoder) => dispatch(encoder, rows.length));
  const results = new Float32Array(await download(device, spans[1]));
  return rows.map((_, k) => [...results.subarray(k * width, (k + 1) * width)]);
}

const random = createRandom(9);
const WORLD = { unit: 1, origin: [0, 0, 0], side: 6, flat: false, onGrid: false };
const quarters = (length) => Array.from({ length }, () => (random.below(9) - 4) / 4);
const rowsOf = (volumes) => Array.from({ length: countOf(volumes) }, (_, k) => [...cpu.volumeAt(volumes, k)]);
const packed = (kind, at = 0) =>
  `Packed${KINDS[kind].name}(${Array.from({ length: KINDS[kind].floats }, (_, k) => `bitcast<u32>(f(${at + k}))`)})`;
const load = (kind, at) => `load${KINDS[kind].name}(${packed(kind, at)})`;
const solidOnly = (kind, rows) => rows.filter((row) => cpu.stateOf(kind, row) === 'solid');

test.each(ALL_KINDS)('load, store, state and empty of %s', async (kind) => {
  const { name, floats } = KINDS[kind];
  const good = rowsOf(sceneVolumes(kind, 'uniform', 1))[0];
  const rows = [
    good,
    cpu.emptyVolume(kind),
    ...[NaN, Infinity, -Infinity, -0, -1e-44, 99].flatMap((odd) => good.map((_, k) => good.with(k, odd))),
  ];
  const body = `let w = ${packed(kind)}; put(f32(state${name}(w))); put(f32(isSolid${name}(w))); put(f32(state${name}(empty${name}())));
    var back = store${name}(load${name}(w)); for (var k = 0; k < ${floats}; k++) { put(bitcast<f32>(back[k])); }`;
  const expected = rows.map((row) => {
    const state = ['solid', 'empty', 'invalid'].indexOf(cpu.stateOf(kind, row));
    return [state, Number(state === 0), 1, ...row.map(Math.fround)];
  });
  expect(await evaluate(body, rows, 3 + floats)).toEqual(expected);
});

test.each(KIND_PAIRS)('the overlap of %s and %s, on shapes that barely touch', async (kindA, kindB) => {
  const [first, second] = awkwardNeighbors(random, [kindA, kindB], 3000, WORLD).map(rowsOf);
  const pairs = first
    .map((a, k) => [a, second[k]])
    .filter(([a, b]) => cpu.stateOf(kindA, a) === 'solid' && cpu.stateOf(kindB, b) === 'solid');
  const call = `overlap${KINDS[kindA].shape}${KINDS[kindB].shape}(${load(kindA)}, ${load(kindB, KINDS[kindA].floats)}, 0)`;
  const answers = (
    await evaluate(
      `put(f32(${call}));`,
      pairs.map((pair) => pair.flat()),
      1,
    )
  ).flat();
  for (const [k, [a, b]] of pairs.entries())
    checkPairs(new Uint32Array(2 * answers[k]), cpu.packVolumes(kindA, [a]), { against: cpu.packVolumes(kindB, [b]) });
  expect(new Set(answers)).toEqual(new Set([0, 1]));
});

test.each([...MIXING_KINDS.map((kind) => [kind, 'triangle']), ['point', 'obb']])(
  'between %s and %s, a margin is a true distance',
  async (kindA, kindB) => {
    const shapeAt = (kind, center) => {
      const halfExtents = random.vector(0.1, 1).map((half) => half * random.pick([0, 1, 1, 1, 3]));
      return obbAs(kind, cpu.obbFromPose({ center, halfExtents, quaternion: random.rotation() })).map(Math.fround);
    };
    const pairs = Array.from({ length: 150 }, () => [shapeAt(kindA, [0, 0, 0]), shapeAt(kindB, random.vector(-4, 4))]);
    if (kindA === 'triangle')
      pairs.push([
        [0, 0, 0, 3, 2, 0, 2, 4, -4],
        [0, -1, 3, -2, -1, -3, -3, -2, -2],
      ]);
    const rows = pairs.flatMap(([a, b]) => {
      let [apart, within] = [0, 16];
      while (within - apart > 2e-5) {
        const middle = (apart + within) / 2;
        if (cpu.overlaps(kindA, a, kindB, b, middle)) within = middle;
        else apart = middle;
      }
      return apart > 1e-3 ? [[within, apart - 2e-4, ...a, ...b]] : [];
    });
    const shapes = `${load(kindA, 2)}, ${load(kindB, 2 + KINDS[kindA].floats)}`;
    const body = `for (var k = 0u; k < 2; k++) { put(f32(overlap${KINDS[kindA].shape}${KINDS[kindB].shape}(${shapes}, f(k)))); }`;
    expect(rows.length).toBeGreaterThan(50);
    expect(await evaluate(body, rows, 2)).toEqual(rows.map(() => [1, 0]));
  },
);

test('separatingAxis and obbCorner', async () => {
  const rows = Array.from({ length: 500 }, () => [
    0,
    0,
    0,
    ...quarters(9),
    ...quarters(3).map((part) => 3 * part),
    ...quarters(9),
  ]);
  const body = `put3(separatingAxis(${load('obb')}, ${load('obb', 12)})); for (var k = 0u; k < 8; k++) { put3(obbCorner(${load('obb', 12)}, k)); }`;
  for (const [k, result] of (await evaluate(body, rows, 27)).entries()) {
    const [a, b, axis] = [rows[k].slice(0, 12), rows[k].slice(12), result.slice(0, 3)];
    const heights = (box) =>
      [0, 3, 6, 9, 12, 15, 18, 21].map((at) =>
        axis.reduce((sum, part, j) => sum + part * cpu.obbCorners(box)[at + j], 0),
      );
    expectClose(result.slice(3), cpu.obbCorners(b), 0);
    expect(Math.hypot(...axis)).toBeCloseTo(cpu.separatingAxis(a, b) ? 1 : 0, 5);
    if (axis.some(Boolean)) expect(Math.max(...heights(a))).toBeLessThan(Math.min(...heights(b)));
  }
});

test.each([...MIXING_KINDS, 'dop14'])('the frustum tests of %s', async (kind) => {
  const { shape } = KINDS[kind];
  const rows = solidOnly(kind, rowsOf(awkwardVolumes(random, kind, 300, WORLD)));
  const [volumes, views] = [cpu.packVolumes(kind, rows), [0, 1, 2, 3].map(() => awkwardView(random, WORLD))];
  const body = `let v = ${load(kind)}; for (var view = 0u; view < 4; view++) {
    put(f32(passesPlanes${shape}(v, view))); put(f32(touchesFrustum${shape}(v, view))); put(f32(classify${shape}(v, view))); }`;
  const results = await evaluate(body, rows, 12, packFrusta(views));
  for (const [index, view] of views.entries()) {
    const kept = (column) => Uint32Array.from(results.keys()).filter((id) => results[id][3 * index + column]);
    checkVisible(kept(0), volumes, view);
    checkVisible(kept(1), volumes, view, true);
    checkClasses(
      Uint8Array.from(results, (result) => result[3 * index + 2]),
      volumes,
      view,
    );
  }
  expect(new Set(results.flat())).toEqual(new Set([0, 1, 2]));
});

test('the octant test and frustumCorner', async () => {
  const [spheres, view] = [
    sceneVolumes('sphere', 'uniform', 2000),
    cpu.frustumFromMatrix(sceneCamera(worldSide(2000))),
  ];
  const form = cpu.symmetricFrustum(view);
  const body = `put(f32(passesOctantSphere(${load('sphere')}, SymmetricFrustum(mat4x3f(v3(4), v3(8), v3(12), v3(16)), v3(20), f(23), v3(24)))));
    let p = frusta[0].planes; put3(frustumCorner(array(p[0], p[1], p[2], p[3], p[4], p[5]), row % 8).point);`;
  const results = await evaluate(
    body,
    rowsOf(spheres).map((sphere) => [...sphere, ...form]),
    4,
    packFrusta([view]),
  );
  expect(results.map(([kept]) => kept === 1)).toEqual(
    rowsOf(spheres).map((sphere) => cpu.passesOctantSphere(sphere, form)),
  );
  expect([...results.keys()].filter((id) => results[id][0])).toEqual([...cpu.cull(spheres, view)]);
  expectClose(
    results.slice(0, 8).flatMap((result) => result.slice(1)),
    cpu.frustumCorners(view).flat(),
    1e-4,
  );
});

test('solveCubic', async () => {
  const given = CUBICS.flatMap(([coefficients]) =>
    [1, 2 ** -30, 2 ** 30].map((unit) => coefficients.map((value, k) => value * unit ** k)),
  );
  const rows = [...given, ...Array.from({ length: 300 }, () => quarters(4))];
  for (const [k, [count, ...roots]] of (
    await evaluate('let r = solveCubic(f(0), f(1), f(2), f(3)); put(f32(r.count)); put3(r.roots);', rows, 4)
  ).entries()) {
    const expected = cpu.solveCubic(...rows[k]);
    expectClose(roots.slice(0, count), expected, 1e-5 * Math.max(0, ...expected.map(Math.abs)) + 1e-30);
  }
});

test('solveCubic keeps the digits of roots of very different sizes', async () => {
  const smalls = Array.from({ length: 31 }, (_, k) => Math.fround(10 ** -k / 3));
  const rows = smalls.flatMap((small) => [
    [small, 1, -3, 2],
    [1, -3, 2, small],
    [small, -1, 1, -small],
    [small, 0, -1, 0.5],
    [0, small, 1, -2],
    [0, small, 0, -1 / small],
  ]);
  const body = 'let r = solveCubic(f(0), f(1), f(2), f(3)); put(f32(r.count)); put3(r.roots);';
  for (const [k, [count, ...roots]] of (await evaluate(body, rows.slice(6), 4)).entries()) {
    const expected = cpu.solveCubic(...rows[k + 6]);
    expect(
      roots.slice(0, count).map((root, at) => root / expected[at]),
      `${rows[k + 6]}`,
    ).toEqual(expected.map(() => expect.closeTo(1, 5)));
  }
});

test('eigenSymmetric', async () => {
  const rows = [...SYMMETRIC.map(({ matrix }) => matrix), ...Array.from({ length: 200 }, () => quarters(6))];
  const body =
    'let e = eigenSymmetric(vec3f(f(0), f(3), f(5)), vec3f(f(1), f(2), f(4))); put3(e.values); put3(e.vectors[0]); put3(e.vectors[1]); put3(e.vectors[2]);';
  for (const [k, result] of (await evaluate(body, rows, 12)).entries()) {
    const [values, ...vectors] = [0, 3, 6, 9].map((at) => result.slice(at, at + 3));
    expect(eigenError(rows[k], { values, vectors }, cpu.eigenSymmetric(rows[k]).values)).toBeLessThan(5e-6);
  }
});

test('closestPointOnLine', async () => {
  const rows = [...CLOSEST.map(([args]) => args.flat()), ...Array.from({ length: 200 }, () => quarters(9))];
  for (const [k, result] of (
    await evaluate(
      'let c = closestPointOnLine(v3(0), v3(3), v3(6)); put(c.t); put3(c.point); put(c.distance);',
      rows,
      5,
    )
  ).entries()) {
    const { t, point, distance } = cpu.closestPointOnLine(...[0, 3, 6].map((at) => rows[k].slice(at, at + 3)));
    expectClose(result, [t, ...point, distance], 1e-5);
  }
});

test.each([
  ['intersectLines2', 2],
  ['intersectSegments2', 2],
  ['intersectLines3', 3],
])('%s', async (name, size) => {
  const inputs = [
    ...MEETINGS.filter((row) => row[1] === name).map((row) => row[2]),
    ...Array.from({ length: 400 }, () => [0, 1, 2, 3].map(() => quarters(size))),
  ];
  const body = `let m = ${name}(${[0, 1, 2, 3].map((k) => `v${size}(${k * size})`)}); put(f32(m.kind)); put(m.s); put(m.t); put(m.distance);`;
  const results = await evaluate(
    body,
    inputs.flatMap((args) => UNITS.map((unit) => args.flat().map((part) => part * unit))),
    4,
  );
  for (const [k, [kind, s, t, distance]] of results.entries()) {
    const expected = cpu[name](...inputs[Math.floor(k / 3)]);
    expect(['none', 'point', 'overlap', 'parallel', 'coincident', 'skew'][kind], `${inputs[Math.floor(k / 3)]}`).toBe(
      expected.type,
    );
    expectClose([s, t], [expected.s ?? expected.s0 ?? 0, expected.t ?? expected.s1 ?? 0], 2e-4);
    if ('distance' in expected) expect(distance / UNITS[k % 3]).toBeCloseTo(expected.distance, 4);
  }
});

test('intersectPlanes', async () => {
  const rows = [...THREE_PLANES.map(([planes]) => planes.flat()), ...Array.from({ length: 200 }, () => quarters(12))];
  for (const [k, result] of (
    await evaluate('let m = intersectPlanes(v4(0), v4(4), v4(8)); put(f32(m.found)); put3(m.point);', rows, 4)
  ).entries()) {
    const point = cpu.intersectPlanes(...[0, 4, 8].map((at) => rows[k].slice(at, at + 4)));
    expectClose(result, point ? [1, ...point] : [0, 0, 0, 0], 1e-3);
  }
});
