import { expect, test } from 'vitest';
import { mat4 } from 'wgpu-matrix';
import { createExtent } from '../../src/engines/extent.js';
import { viewOf } from '../../src/engines/view.js';
import { BOX, lookingAt } from './views.js';

test('a mesh is out of view only if every instance is, and a few in view spare a look at the rest', () => {
  const count = 10_000;
  const matrices = new Float32Array(16 * count);
  for (let id = 0; id < count; id++) matrices.set(mat4.translation([0, 0, 5 + id]), 16 * id);
  let reads = 0;
  const watched = new Proxy(matrices, { get: (array, key) => ++reads && array[key] });
  const isOutOfView = createExtent();
  const ask = (version, angle) =>
    isOutOfView({ matrices: watched, version, count, box: BOX, padding: 0 }, viewOf(lookingAt(angle)));
  expect(ask(0, Math.PI)).toBe(false);
  expect(reads).toBeLessThan(1000);
  expect(ask(0, 0)).toBe(true);
  reads = 0;
  expect([ask(0, 0), reads]).toEqual([true, 0]);
  matrices[16 * (count - 1) + 14] = -5;
  expect(ask(1, 0)).toBe(false);
  matrices[16 * (count - 1) + 14] = Number.NaN;
  expect(ask(2, 0)).toBe(false);
});
