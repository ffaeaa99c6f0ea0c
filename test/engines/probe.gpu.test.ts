// On a release that the tests do not run on, what the engine does decides whether it is culled.
import { describe, expect, onTestFinished, test } from 'vitest';
import { startCulling } from '../../src/engines/culling.js';
import { reasonsOf } from '../helpers/reasons.js';
import { captureWarnings } from '../helpers/warnings.js';
import { ENGINES, scatter, twinsOf } from './twins.js';

function redefine(object, name, descriptor) {
  const before = Object.getOwnPropertyDescriptor(object, name);
  Object.defineProperty(object, name, { configurable: true, ...descriptor });
  onTestFinished(() => (before ? Object.defineProperty(object, name, before) : delete object[name]));
}

/** The method is still there, but the engine's calls no longer go through what is put in its place. */
function bypass(object, name) {
  const method = object[name];
  redefine(object, name, { get: () => method, set() {} });
}

/** The engine goes on using the real member, and everyone else gets `decoy`. */
function disguise(object, name, decoy) {
  const real = object[name];
  redefine(object, name, {
    get: () => (/\/src\/(engines|\w+\/internals)\//.test(new Error().stack.split('\n')[2]) ? decoy : real),
  });
}

const BREAKAGES = {
  'three.js': {
    'a member is gone': (renderer) => disguise(renderer, '_geometries', {}),
    'draws go round the hook': ({ backend }) => bypass(backend, 'draw'),
    'its encoder is made elsewhere': ({ backend }) => bypass(backend, 'beginRender'),
    'its passes end elsewhere': ({ backend }) => bypass(backend, 'finishRender'),
  },
  'Babylon.js': {
    'draws go round the hook': (engine) => bypass(engine, '_draw'),
    'its encoder is made elsewhere': (engine) => bypass(engine, 'flushFramebuffer'),
    'a member has another shape': (engine) => disguise(engine, '_cacheRenderPipeline', { getRenderPipeline: 1 }),
  },
  PlayCanvas: {
    'draws go round the hook': ({ graphicsDevice }) => bypass(graphicsDevice, 'draw'),
    'a matrix means something else': ({ renderer }) =>
      disguise(renderer, 'modelMatrixId', { value: Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1) }),
  },
};

const ownMethodsOf = ({ engine, device }) =>
  [engine, engine.backend ?? engine.graphicsDevice ?? {}, device, device.queue].map((object) =>
    Object.keys(object).filter((name) => name in Object.getPrototypeOf(object)),
  );

async function cullAsUnknown({ engine, root, createAdapter }) {
  const adapter = () => ({ ...createAdapter(), isTested: false });
  const { culling } = await startCulling(engine, adapter, root, { caller: 'cullScene', options: {} });
  onTestFinished(culling.dispose);
  return culling;
}

test('a difference that the probe does not meet leaves only its own draws whole', async () => {
  const warnings = captureWarnings();
  const { culled, step } = twinsOf(ENGINES[0][1], ({ add }) => [1, 2].map((seed) => add(scatter(300, seed))));
  const culling = await cullAsUnknown(culled);
  culling.configure(culled[0].object, { levels: [{ geometry: culled.box(1), below: 0.1 }] });
  disguise(culled.engine, '_geometries', {});
  expect((await step()).culled.draws.map(({ instances }) => instances === 300).sort()).toEqual([false, true]);
  expect(warnings()).toEqual([expect.stringMatching(/drew it in an unknown way \(TypeError/)]);
});

describe.each(ENGINES)('%s', (name, engine) => {
  const field = ({ add }) => add(scatter(300));

  test('is culled if it behaves as those that are known', async () => {
    const warnings = captureWarnings();
    const { culled, step } = twinsOf(engine, field);
    const culling = await cullAsUnknown(culled);
    expect((await step()).culled.boxes).toBeLessThan(100);
    expect([reasonsOf(culling), warnings()]).toEqual([[], []]);
  });

  test.each(Object.entries(BREAKAGES[name]))('is left as it was, with one warning, if %s', async (_, spoil) => {
    const warnings = captureWarnings();
    const { culled, step } = twinsOf(engine, field);
    await step();
    spoil(culled.engine);
    const before = ownMethodsOf(culled);
    const culling = await cullAsUnknown(culled);
    expect(ownMethodsOf(culled)).toEqual(before);
    const frames = await step(({ look }) => look(0, 0, 0, 1));
    expect(frames.culled.draws.map(({ instances }) => instances)).toEqual([300]);
    const [reason] = reasonsOf(culling);
    expect(reason).toMatch(/does not draw in the way that culling relies on\. Use /);
    expect(warnings()).toEqual([`cullScene culls nothing, because ${reason}`]);
  });
});
