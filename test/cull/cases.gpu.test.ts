import { Matrix4, WebGLCoordinateSystem } from 'three/webgpu';
import { describe, expect, test } from 'vitest';
import { frustumFromMatrix } from 'webgpu-broadphase';
import { packVolumes } from 'webgpu-broadphase/cpu';
import { mat4 } from 'wgpu-matrix';
import { FITTED_KINDS, obbAs } from '../../verify/scenes/standard.js';
import { ENGINES } from '../helpers/gpu.js';
import { aabbs, cube, mesh, spheres } from '../helpers/shapes.js';

const RIGHT_ANGLE = Math.PI / 2;
const short = frustumFromMatrix(mat4.perspective(RIGHT_ANGLE, 1, 1, 10));
const box = ([x, y, z], [a, b, c]) => [x, y, z, a, 0, 0, 0, b, 0, 0, 0, c];
const onAxis = (radius, ...depths) => spheres(...depths.map((z) => [0, 0, z, radius]));

describe.each(ENGINES)('culling on $name', (engine) => {
  const seen = async (...args) => [...(await engine.cull(...args))];
  const classes = async (...args) => [...(await engine.classify(...args))];

  test('the near plane, in both depth ranges', async () => {
    const webgl = new Matrix4().makePerspective(-1, 1, 1, -1, 1, 100, WebGLCoordinateSystem).elements;
    for (const view of [
      frustumFromMatrix(mat4.perspective(RIGHT_ANGLE, 1, 1, 100)),
      frustumFromMatrix(webgl, { depth: 'minus-one-to-one' }),
    ]) {
      expect(await seen(onAxis(0.1, -0.75, -1.5), view)).toEqual([1]);
    }
  });

  test('far, infinite and reversed far planes', async () => {
    for (const matrix of [
      mat4.perspective(1, 1, 0.01, 1e9),
      mat4.perspective(1, 1, 0.01, Infinity),
      mat4.perspectiveReverseZ(1, 1, 0.01),
    ]) {
      for (const exact of [false, true])
        expect(await seen(onAxis(1, -5, -1e8, 5), frustumFromMatrix(matrix), { exact })).toEqual([0, 1]);
    }
  });

  test.each(FITTED_KINDS.slice(1))('a %s off an edge passes every plane, but is outside', async (kind) => {
    const volumes = packVolumes(kind, [obbAs(kind, box([25.5, 0, -17.5], [14.5, 1, 12.5]))]);
    expect(await seen(volumes, short)).toEqual([0]);
    expect(await seen(volumes, short, { exact: true })).toEqual([]);
    expect(await classes(volumes, short)).toEqual([0]);
  });

  test('a sphere off a corner passes every plane, but is outside', async () => {
    const volumes = spheres([11, 11, -11, 1.7], [11, 11, -11, 1.74]);
    expect(await seen(volumes, short)).toEqual([0, 1]);
    expect(await seen(volumes, short, { exact: true })).toEqual([1]);
  });

  test.each(FITTED_KINDS)('a %s inside, across and around the frustum', async (kind) => {
    const boxes = [box([0, 0, -5], [1, 1, 1]), box([0, 0, -10], [1, 1, 1]), box([0, 0, 0], [99, 99, 99])];
    expect(
      await classes(
        packVolumes(
          kind,
          boxes.map((each) => obbAs(kind, each)),
        ),
        short,
      ),
    ).toEqual([2, 1, 1]);
  });

  test.each(['dop14', 'dop18', 'dop26'])('a %s is dropped where its AABB is not', async (kind) => {
    const sliver = [mesh([3, 0, -2], [8, 0, -7])];
    expect(await seen(await engine.fitBounds(sliver, { kind: 'aabb' }), short)).toEqual([0]);
    expect(await seen(await engine.fitBounds(sliver, { kind }), short)).toEqual([]);
  });

  test.each([3e38, Infinity])('a ground plane out to %d is judged by its near face', async (far) => {
    const below = (y) => [-far, -far, -far, far, y, far];
    expect(await classes(aabbs(below(-9.99), below(-10.01), cube(-far, far)), short)).toEqual([1, 0, 1]);
  });

  test('clip planes cut the view', async () => {
    const view = frustumFromMatrix(mat4.perspective(RIGHT_ANGLE, 1, 1, 10), {
      clipPlanes: [
        [0, 0, 2, 12],
        [0, 0, -1, -3],
      ],
    });
    expect(await seen(onAxis(0.5, -2, -3, -4.5, -6, -7), view)).toEqual([1, 2, 3]);
    expect(await classes(onAxis(0.5, -2, -3, -4.5, -6, -7), view)).toEqual([0, 1, 2, 1, 0]);
    expect(
      await seen(onAxis(99, -5), frustumFromMatrix(mat4.ortho(-1, 1, -1, 1, 1, 9), { clipPlanes: [[0, 0, 0, -1]] })),
    ).toEqual([]);
  });

  test('dropping the near plane keeps casters in front of a cascade, with reversed depth too', async () => {
    const views = [
      frustumFromMatrix(mat4.ortho(-1, 1, -1, 1, 5, 10), { dropNear: true }),
      frustumFromMatrix(mat4.ortho(-1, 1, -1, 1, 10, 5), { dropNear: true, reversedDepth: true }),
      frustumFromMatrix(mat4.perspectiveReverseZ(1, 1, 5, 10), { dropNear: true }),
    ];
    for (const view of views) {
      for (const exact of [false, true]) expect(await seen(onAxis(0.5, -2, -7, -12), view, { exact })).toEqual([0, 1]);
    }
    const unsaid = frustumFromMatrix(mat4.ortho(-1, 1, -1, 1, 10, 5), { dropNear: true });
    expect(await seen(onAxis(0.5, -2, -7, -12), unsaid, { exact: true })).toEqual([0, 1, 2]);
  });

  test('an empty volume is never visible, and bad input is named', async () => {
    expect(await seen(spheres([0, 0, -5, -1], [0, 0, -5, -0], [0, 0, -5, -1e-45]), short)).toEqual([1]);
    await expect(seen(spheres([0, 0, 0, 1], [Infinity, 0, 0, 1]), short)).rejects.toThrow(/index 1/);
    await expect(classes(aabbs(cube(0, 1), cube(Infinity, Infinity)), short)).rejects.toThrow(/index 1/);
    await expect(seen(onAxis(1, 0), mat4.identity())).rejects.toThrow(/view is a Float32Array.*frustumFromMatrix/);
  });
});
