// Users save volumes, so these numbers must never change.
import { describe, expect, test } from 'vitest';
import { packVolumes } from 'webgpu-broadphase/cpu';
import { ENGINES } from '../helpers/gpu.js';
import { expectClose, mesh } from '../helpers/shapes.js';

// The point (1, 10, 100) along each family of directions, and the segment from it to twice as far.
const [AXES, CORNERS, EDGES] = [
  [1, 10, 100],
  [111, 91, -89, -109],
  [11, 101, 110, -9, -99, -90],
];
const slabs = (heights) => [
  ...heights.map((height) => Math.min(height, 2 * height)),
  ...heights.map((height) => Math.max(height, 2 * height)),
];
const SAVED = {
  sphere: [1.5, 15, 150, 50.25187],
  aabb: slabs(AXES),
  obb: [1.5, 15, 150, 0.5, 5, 50, 0, 0, 0, 0, 0, 0],
  dop14: slabs([...AXES, ...CORNERS]),
  dop18: slabs([...AXES, ...EDGES]),
  dop26: slabs([...AXES, ...CORNERS, ...EDGES]),
};

describe.each(ENGINES)('on $name', (engine) => {
  test.each(Object.entries(SAVED))('a %s is written and read in its documented layout', async (kind, saved) => {
    const segment = mesh([1, 10, 100], [2, 20, 200]);
    const { data } = await engine.fitBounds([segment], { kind, method: 'pca' });
    expectClose(kind === 'obb' ? data.map(Math.abs) : data, saved, 1e-3);
    const against = await engine.fitBounds([mesh([1.5, 15, 150]), mesh([1, 10, 99])], { kind });
    expect([...(await engine.findPairs(packVolumes(kind, [saved]), { against }))]).toEqual([0, 0]);
  });
});
