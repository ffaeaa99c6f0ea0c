import { describe, expect, onTestFinished, test } from 'vitest';
import { expectSame } from '../../verify/checks/common.js';
import { city, streetCamera } from '../../verify/scenes/city.js';
import { FITTED_KINDS, TUNINGS } from '../../verify/scenes/standard.js';
import { createIdRenderer, ownersIn } from '../../verify/trials/id-renderer.js';
import { PROJECTIONS, runOcclusionTrial } from '../../verify/trials/occlusion.js';
import { device, freshDevice, upload } from '../helpers/gpu.js';

const FORMATS = ['depth32float', 'depth24plus', 'depth16unorm', 'depth24plus-stencil8'];

describe.each(TUNINGS)('two phases tuned for %s give the same pixels', (tuning) => {
  const trial = (more, on = device) =>
    runOcclusionTrial(on, { seed: 1, kind: 'obb', projection: 'perspective', tuning, ...more });

  test.each(FITTED_KINDS)('for each %s', async (kind) => {
    expect(await trial({ kind, seed: FITTED_KINDS.indexOf(kind) })).toBeGreaterThan(0.15);
  });

  test.each(Object.keys(PROJECTIONS))(
    'in a %s view, with half of the formats, and with samples and viewports',
    async (projection) => {
      for (const [k, format] of FORMATS.entries()) {
        // The other tuning takes the other half.
        if (k >> 1 !== (projection.length + TUNINGS.indexOf(tuning)) % 2) continue;
        const seed = projection.length + 7 * k + tuning.length;
        expect(
          await trial({
            projection,
            format,
            seed,
            sampleCount: k % 2 === seed % 2 ? 4 : 1,
            withViewport: seed % 3 === 0,
          }),
        ).toBeGreaterThan(0.15);
      }
    },
  );

  test.each([1e3, 1e5])('%d from the origin', async (origin) => {
    const hidden = await trial({ origin, projection: 'reversed' });
    if (origin < 1e4) expect(hidden).toBeGreaterThan(0.15);
    await expect(trial({ origin })).resolves.toBeGreaterThanOrEqual(0);
  });

  test.each([101, 107])("with each sample's depth left to the rasteriser, from seed %i", async (seed) => {
    expect(
      await trial({ seed, projection: 'reversed orthographic', sampleCount: 4, trueDepths: false }),
    ).toBeGreaterThan(0.15);
  });

  test('on a compatibility-level device', async () => {
    const plain = await freshDevice({ featureLevel: 'compatibility' }, []);
    for (const sampleCount of [1, 4])
      expect(await trial({ sampleCount, format: 'depth24plus' }, plain)).toBeGreaterThan(0.15);
  });

  test('in a city, drawing at most three times the objects that own a pixel', async () => {
    const [count, size] = [100_000, [960, 540]];
    const renderer = await createIdRenderer(device, {
      kind: 'obb',
      maxObjects: count,
      maxWidth: size[0],
      maxHeight: size[1],
      tuning,
    });
    onTestFinished(renderer.destroy);
    const boxes = upload(city(count), GPUBufferUsage.VERTEX);
    for (const step of [0, 1, 2, 3, 90, 91, 92]) {
      const draw = (culling) =>
        renderer.renderAndRead({ culling, matrix: streetCamera(step, 16 / 9), boxes, volumes: boxes, count });
      const [plain, { pixels, phases }] = [await draw('frustum'), await draw('occlusion')];
      expectSame('Occlusion culling', pixels, plain.pixels);
      expect(plain.phases[0].length).toBeGreaterThan(3000);
      if (step % 90 >= 2) expect(phases[0].length + phases[1].length).toBeLessThanOrEqual(3 * ownersIn(pixels));
    }
  });
});
