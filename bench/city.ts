// Whole frames of a walk through a city, drawn three ways.
import { VERTEX } from '../src/gpu/usage.js';
import { expectSame } from '../verify/checks/common.js';
import { upload } from '../verify/device.js';
import { city, streetCamera } from '../verify/scenes/city.js';
import { createIdRenderer, type IdFrame, ownersIn } from '../verify/trials/id-renderer.js';
import type { Benchmark } from './benchmark.js';
import { inTurns, median } from './measure.js';

const [COUNT, WIDTH, HEIGHT] = [1e5, 1280, 720];
/** From 108 to 432 triangles an object. */
const MESH_CUTS = [3, 4, 5, 6, 3, 4, 5, 6];
/** The history needs two frames to settle. */
const [SETTLING_STEPS, CHECKED_STEPS] = [2, [0, 40, 80]];

export const CITY_BENCHMARK: Benchmark = {
  name: 'frame city 100k',
  async run({ device, keep }) {
    const boxes = { buffer: keep(upload(device, city(COUNT), VERTEX).buffer) };
    const meshCuts = device.features.has('indirect-first-instance') ? MESH_CUTS : [5];
    const renderer = keep(
      await createIdRenderer(device, { kind: 'obb', maxObjects: COUNT, maxWidth: WIDTH, maxHeight: HEIGHT, meshCuts }),
    );
    const frameAt = (culling: IdFrame['culling'], step: number): IdFrame => ({
      culling,
      matrix: streetCamera(step, WIDTH / HEIGHT),
      boxes,
      volumes: boxes,
      count: COUNT,
    });

    const drawn = { none: COUNT, frustum: 0, occlusion: 0 };
    let owners = 0;
    for (const step of CHECKED_STEPS.toReversed()) {
      const plain = await renderer.renderAndRead(frameAt('frustum', step));
      if (step === 0)
        expectSame('Frustum culling', plain.pixels, (await renderer.renderAndRead(frameAt('none', step))).pixels);
      for (let early = SETTLING_STEPS; early > 0; early--) renderer.render(frameAt('occlusion', step - early));
      const { pixels, phases } = await renderer.renderAndRead(frameAt('occlusion', step));
      expectSame('Occlusion culling', pixels, plain.pixels);
      owners += ownersIn(pixels) / CHECKED_STEPS.length;
      drawn.frustum += plain.phases[0].length / CHECKED_STEPS.length;
      drawn.occlusion += (phases[0].length + phases[1].length) / CHECKED_STEPS.length;
    }

    const scripts: Record<IdFrame['culling'], { scriptMs: number; encodeMs: number }[]> = {
      none: [],
      frustum: [],
      occlusion: [],
    };
    const walking = (culling: IdFrame['culling']) => () => {
      const start = performance.now();
      const encodeMs = renderer.render(frameAt(culling, scripts[culling].length));
      scripts[culling].push({ scriptMs: performance.now() - start, encodeMs });
      return device.queue.onSubmittedWorkDone();
    };
    const { ms } = await inTurns({
      ours: walking('occlusion'),
      'frustum alone': walking('frustum'),
      'no culling': walking('none'),
    });
    const frames = Object.entries({ none: ms['no culling'], frustum: ms['frustum alone'], occlusion: ms.ours }).map(
      ([name, frameMs]) => {
        const culling = name as IdFrame['culling'];
        const [scriptMs, encodeMs] = (['scriptMs', 'encodeMs'] as const).map((part) =>
          median(scripts[culling].map((frame) => frame[part])),
        );
        return { culling, drawn: drawn[culling], owners, frameMs, scriptMs, encodeMs };
      },
    );
    return { ms, frames };
  },
};
