import { expect, test } from 'vitest';
import * as gpu from 'webgpu-broadphase';
import { make } from '../helpers/gpu.js';
import { PASSES, QUERY_PASSES } from '../helpers/passes.js';

const sizes = { kind: 'aabb', maxObjects: 8 };

test.each([
  ...PASSES,
  ...QUERY_PASSES,
  { name: 'culler of several views', create: gpu.createCuller, options: { ...sizes, maxViews: 3, classify: true } },
  { name: 'draw culler', create: gpu.createDrawCuller, options: { ...sizes, draws: [{ indexCount: 3, capacity: 8 }] } },
  { name: 'finder with a static set', create: gpu.createPairFinder, options: { ...sizes, maxStatic: 8, maxPairs: 8 } },
  { name: 'tracker', create: gpu.createPairTracker, options: { maxPairs: 8 } },
])('each output of the $name, but for indirect arguments, can be bound as it is', async ({ create, options }) => {
  const offsets = Object.entries(await make(create, options))
    .filter(([name]) => !name.endsWith('Args'))
    .flatMap(([name, value]) => [value].flat().flatMap((span) => (span?.buffer ? [[name, span.offset % 256]] : [])));
  expect(offsets.length).toBeGreaterThan(1);
  expect(offsets.filter(([, rest]) => rest !== 0)).toEqual([]);
});
