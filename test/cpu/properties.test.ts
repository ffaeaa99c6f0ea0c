import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as cpu from 'webgpu-broadphase/cpu';
import { mat4d, quatd, vec3d } from 'wgpu-matrix';
import { distanceToBox, halfAxesOf } from '../../src/math/parallelepiped.js';
import { holder } from '../../verify/checks/volumes.js';
import { FITTED_KINDS, obbAs } from '../../verify/scenes/standard.js';
import { expectClose } from '../helpers/shapes.js';

const holds = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 300 });
// Quarters are exact, and make touching, parallel and collapsed shapes common.
const number = (most) => fc.integer({ min: -4 * most, max: 4 * most }).map((quarters) => quarters / 4);
const numbers = (length, most) => fc.array(number(most), { minLength: length, maxLength: length });
const obb = fc.tuple(numbers(3, 3), numbers(9, 1)).map((parts) => parts.flat());
const rotation = numbers(4, 2)
  .filter((parts) => parts.some(Boolean))
  .map((parts) => quatd.normalize(parts));
const motion = fc.record({ rotation, shift: numbers(3, 50), scale: fc.constantFrom(1, 1e-9, 3, 1e9) });
const solid = fc.constantFrom('sphere', 'aabb', 'obb');

const turn = (v, { rotation, scale }) => [...vec3d.scale(vec3d.transformQuat(v, rotation), scale)];
const move = (point, how) => turn(vec3d.add(point, how.shift), how);
const moveObb = (box, how) => [...move(box.slice(0, 3), how), ...halfAxesOf(box).flatMap((axis) => turn(axis, how))];
const pointIn = (box, weights) =>
  halfAxesOf(box).reduce((sum, axis, k) => vec3d.addScaled(sum, axis, weights[k]), box.slice(0, 3));
const gapBetween = (a, b) => distanceToBox(vec3d.subtract(b, a), [...halfAxesOf(a), ...halfAxesOf(b)]);

test('overlap is symmetric', () => {
  holds(solid, obb, solid, obb, (kindA, a, kindB, b) => {
    expect(cpu.overlaps(kindA, obbAs(kindA, a), kindB, obbAs(kindB, b))).toBe(
      cpu.overlaps(kindB, obbAs(kindB, b), kindA, obbAs(kindA, a)),
    );
  });
});

test('the separating axis test agrees with the distance between the boxes, and its axis separates their corners', () => {
  holds(obb, obb, (a, b) => {
    const axis = cpu.separatingAxis(a, b);
    expect(axis === null).toBe(gapBetween(a, b) < 1e-9);
    const heights = (box) => [0, 1, 2, 3, 4, 5, 6, 7].map((k) => vec3d.dot(cpu.obbCorners(box).slice(3 * k), axis));
    if (axis) expect(Math.max(...heights(a))).toBeLessThan(Math.min(...heights(b)));
  });
});

test('overlap survives rigid motion and scale', () => {
  holds(fc.constantFrom('sphere', 'obb'), obb, obb, motion, (kind, a, b, how) => {
    const overlap = (p, q, margin) => cpu.overlaps(kind, obbAs(kind, p), 'obb', q, margin);
    expect(overlap(moveObb(a, how), moveObb(b, how), 1e-9 * how.scale)).toBe(overlap(a, b, 1e-9));
  });
});

test('volumes that share a sampled point overlap', () => {
  holds(fc.constantFrom(...FITTED_KINDS), obb, numbers(3, 1), obb, numbers(3, 1), (kind, a, inA, shape, inB) => {
    const b = [...vec3d.subtract(pointIn(a, inA), pointIn([0, 0, 0, ...shape.slice(3)], inB)), ...shape.slice(3)];
    const around = (box) => (kind === 'sphere' ? [...box.slice(0, 3), 2 * obbAs(kind, box)[3]] : obbAs(kind, box));
    expect(cpu.overlaps(kind, around(a), kind, around(b))).toBe(true);
  });
});

test('a fitted volume holds its points, and still does after a transform', () => {
  const points = fc.array(numbers(3, 9), { minLength: 1, maxLength: 12 });
  holds(fc.constantFrom(...FITTED_KINDS), points, obb, (kind, list, [x, y, z, ...columns]) => {
    const local = cpu.fitBounds([Float32Array.from(list.flat())], { kind, method: 'pca' });
    const matrix = Float32Array.from([...[0, 3, 6].flatMap((at) => [...columns.slice(at, at + 3), 0]), x, y, z, 1]);
    expect(list.every(holder(kind, local.data))).toBe(true);
    expect(
      list
        .map((point) => vec3d.transformMat4(point, matrix))
        .every(holder(kind, cpu.transformBounds(local, matrix).data)),
    ).toBe(true);
  });
});

test('frustum classes agree with sampling, and survive rigid motion and scale', () => {
  const projection = mat4d.translate(mat4d.perspective(1.2, 1.3, 0.9, 6.1), [0.013, 0.007, -3.5]);
  const view = cpu.frustumFromMatrix(projection);
  holds(obb, fc.array(numbers(3, 1), { minLength: 20 }), motion, (box, samples, how) => {
    const found = cpu.classifyVolume('obb', box, view);
    for (const weights of samples) {
      const [x, y, z] = vec3d.transformMat4(pointIn(box, weights), projection);
      expect(found).not.toBe(Math.max(Math.abs(x), Math.abs(y), Math.abs(2 * z - 1)) <= 1 ? 0 : 2);
    }
    const toWorld = mat4d.translate(mat4d.uniformScale(mat4d.fromQuat(how.rotation), how.scale), how.shift);
    expect(
      cpu.classifyVolume(
        'obb',
        moveObb(box, how),
        cpu.frustumFromMatrix(mat4d.multiply(projection, mat4d.inverse(toWorld))),
      ),
    ).toBe(found);
    const sphere = obbAs('sphere', box);
    expect(cpu.passesOctantSphere(sphere, cpu.symmetricFrustum(view))).toBe(cpu.passesPlanes('sphere', sphere, view));
  });
});

test('a pose converts to a box and back, and encloses a sheared one', () => {
  holds(numbers(3, 9), numbers(3, 2), rotation, obb, (center, halfExtents, quaternion, sheared) => {
    const box = cpu.obbFromPose({ center, halfExtents, quaternion });
    expectClose(cpu.obbToPose(box).halfExtents, halfExtents.map(Math.abs), 1e-9);
    for (const original of [box, sheared]) {
      const back = cpu.obbFromPose(cpu.obbToPose(original));
      for (let at = 0; at < 24; at += 3)
        expect(cpu.overlapSphereObb([...cpu.obbCorners(original).slice(at, at + 3), 1e-9], back)).toBe(true);
    }
  });
});

test('a cubic gives back the roots that it was made from', () => {
  holds(numbers(3, 5), number(3).filter(Boolean), ([p, q, r], a) => {
    expectClose(
      cpu.solveCubic(a, -a * (p + q + r), a * (p * q + q * r + r * p), -a * p * q * r),
      [p, q, r].sort((x, y) => x - y),
      1e-9,
    );
  });
});

test('lines meet symmetrically, at their closest points, in any frame', () => {
  holds(fc.array(numbers(3, 1), { minLength: 4, maxLength: 4 }), motion, ([o1, d1, o2, d2], how) => {
    const meeting = cpu.intersectLines3(o1, d1, o2, d2);
    expect(cpu.intersectLines3(o2, d2, o1, d1).type).toBe(meeting.type);
    const moved = cpu.intersectLines3(move(o1, how), turn(d1, how), move(o2, how), turn(d2, how));
    expect(moved.type).toBe(meeting.type);
    if (!('s' in meeting)) return;
    const link = vec3d.subtract(vec3d.addScaled(o1, d1, meeting.s), vec3d.addScaled(o2, d2, meeting.t));
    expectClose(
      [vec3d.dot(link, d1), vec3d.dot(link, d2), vec3d.length(link), moved.s],
      [0, 0, meeting.distance, meeting.s],
      1e-8,
    );
  });
});

test('segments meet exactly when boxes collapsed onto them do', () => {
  holds(fc.array(numbers(2, 1), { minLength: 4, maxLength: 4 }), ([p1, p2, q1, q2]) => {
    const asBox = (a, b) => [
      (a[0] + b[0]) / 2,
      (a[1] + b[1]) / 2,
      0,
      (b[0] - a[0]) / 2,
      (b[1] - a[1]) / 2,
      ...Array(7).fill(0),
    ];
    const meeting = cpu.intersectSegments2(p1, p2, q1, q2);
    expect(meeting.type !== 'none').toBe(cpu.overlapObbObb(asBox(p1, p2), asBox(q1, q2)));
    expect(cpu.intersectSegments2(q1, q2, p1, p2).type).toBe(meeting.type);
    const at = (a, b, share) => a.map((part, k) => part + share * (b[k] - part));
    if (meeting.type === 'point') expectClose(at(p1, p2, meeting.s), at(q1, q2, meeting.t), 1e-12);
  });
});
