// The truth is what the GPU holds when a draw runs, whatever the arrays hold by then. Each test compares twin scenes.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cullScene } from 'webgpu-broadphase/three';
import { reasonsOf } from '../../helpers/reasons.js';
import { at, createStage, createTestStage, differing, field, shades, watchWarnings } from '../twins.js';
import { batched, both, inPass, morphed, pan, patched, using } from './changes.js';

const { renderer, pixelsOf, frameOf, sceneTwins } = await createStage();

function sendAway({ instanceMatrix: { array, count } }) {
  for (let id = 0; id < count; id++) array[16 * id + 12] = 900;
}

/** With so many attributes, three.js keeps the matrices in a uniform. */
function eightAttributes({ mesh }) {
  const names = ['a', 'b', 'c', 'd', 'e'];
  for (const name of names) mesh.geometry.setAttribute(name, mesh.geometry.attributes.uv.clone());
  const sum = ['uv', 'a'].reduce((total, name) => total.add(TSL.attribute(name).x), TSL.normalLocal.x);
  mesh.material = new THREE.MeshBasicNodeMaterial({ colorNode: TSL.vec3(sum.mul(0.3).fract(), 0.5, 1) });
}

describe('matrices in a uniform count as they were sent, when their array changes', () => {
  test.each([
    ['after the draw', ({ mesh }) => Object.assign(mesh, { onAfterRender: () => sendAway(mesh) })],
    ['without needsUpdate', ({ mesh }) => sendAway(mesh)],
    [
      'under static',
      ({ mesh }) => {
        sendAway(mesh);
        mesh.instanceMatrix.needsUpdate = true;
      },
      true,
    ],
  ])('%s', async (_, change, isStatic = false) => {
    const { culledStep } = await sceneTwins(
      both(eightAttributes, ({ mesh }) => Object.assign(mesh, { static: isStatic, count: 300 })),
    );
    await culledStep();
    await culledStep(both(change, pan, ({ mesh }) => Object.assign(mesh, { count: 400 })));
  });
});

test('positions that are rewritten in full, but uploaded by one range', async () => {
  const { culledStep } = await sceneTwins();
  await culledStep();
  await culledStep(
    both(pan, ({ mesh }) => {
      const { position } = mesh.geometry.attributes;
      for (let vertex = 1; vertex < position.count; vertex++) position.array[3 * vertex] += 900;
      position.array[0] = 0.7;
      Object.assign(position, { needsUpdate: true }).addUpdateRange(0, 3);
    }),
  );
});

test('arrays that were reused after their upload, and before the call', async () => {
  const world = field(undefined, renderer);
  const expected = await pixelsOf(world);
  sendAway(world.mesh);
  world.mesh.geometry.attributes.position.array.fill(900);
  onTestFinished((await cullScene(renderer, world.scene)).dispose);
  const { pixels, instances } = await frameOf(world);
  expect([differing(pixels, expected), instances]).toEqual([0, 25]);
});

describe('morph targets count as three.js has read them, after they are', () => {
  test.each([
    [
      'replaced by as many others',
      ({ mesh: { geometry } }) => {
        geometry.morphAttributes.position = [geometry.clone().translate(0, 900, 0).attributes.position];
      },
    ],
    [
      'edited, with a disposed geometry and a new material',
      ({ mesh }) => {
        const [target] = mesh.geometry.morphAttributes.position;
        for (let vertex = 0; vertex < target.count; vertex++) target.array[3 * vertex + 1] += 11;
        mesh.geometry.dispose();
        mesh.material = new THREE.MeshBasicNodeMaterial({ colorNode: TSL.positionWorld.fract() });
      },
    ],
  ])('%s', async (_, change) => {
    const { culledStep } = await sceneTwins(morphed);
    await culledStep();
    await culledStep(both(change, pan));
  });
});

describe('a BatchedMesh', () => {
  const plainBatch = batched(() => new THREE.MeshNormalNodeMaterial());
  const scatterBatch = ({ mesh }) => {
    for (let id = 0; id < 400; id++) mesh.setMatrixAt(id, at(900, 0, 0));
  };

  test.each([
    ['its own onAfterRender', (world) => Object.assign(world.mesh, { onAfterRender: () => scatterBatch(world) })],
    [
      "a later mesh's onBeforeRender",
      (world) => {
        const later = new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial());
        world.scene.add(Object.assign(later, { renderOrder: 1, onBeforeRender: () => scatterBatch(world) }));
      },
    ],
  ])('is drawn where it was, if it is moved in %s', async (_, change) => {
    const { step } = await sceneTwins(both(plainBatch, change));
    const gather = ({ mesh }) => {
      for (let id = 0; id < 400; id++) mesh.setMatrixAt(id, at(2 * (id % 20) - 20, 2 * Math.floor(id / 20) - 20, 0));
    };
    await step();
    expect((await step(both(gather, pan))).culled.instances).toBeGreaterThan(20);
  });

  test.each([
    [
      'is coloured by instanceIndex',
      /reads instanceIndex/,
      ({ mesh }) => {
        const colorNode = TSL.instancedArray(shades(1500), 'vec3').element(TSL.instanceIndex);
        mesh.material = new THREE.MeshBasicNodeMaterial({ colorNode });
        Object.assign(mesh, { sortObjects: false, perObjectFrustumCulled: false });
      },
    ],
    [
      'has an output that blends',
      /an output of its pass blends/,
      both(
        ({ mesh }) => mesh.scale.set(1, 1, 4) && mesh.rotateY(1.2),
        inPass(
          (pass) => {
            const outputs = TSL.mrt({ output: TSL.output, glow: TSL.vec4(0.2) });
            pass.setMRT(outputs.setBlendMode('glow', new THREE.BlendMode(THREE.AdditiveBlending)));
          },
          { output: 'glow' },
        ),
      ),
    ],
  ])("keeps three.js's order if it %s", async (_, reason, customise) => {
    watchWarnings();
    const { step, culling } = await sceneTwins(both(plainBatch, customise));
    await step();
    await step(pan);
    expect(reasonsOf(culling)).toEqual([expect.stringMatching(reason)]);
  });
});

test('render() does not throw after the device is lost', async () => {
  const own = await new THREE.WebGPURenderer().init();
  onTestFinished(() => own.dispose());
  own.onDeviceLost = () => {};
  const world = field(undefined, own);
  own.setRenderTarget(new THREE.RenderTarget(8, 8));
  const culling = await cullScene(own, world.scene, { occlusion: true });
  world.draw();
  own.backend.device.destroy();
  expect(world.draw).not.toThrow();
  await own.backend.device.lost;
  world.scene.add(field().mesh);
  expect(world.draw).not.toThrow();
  expect(culling.dispose).not.toThrow();
});

test.each([
  ['the instance index', using(() => new THREE.MeshBasicNodeMaterial({ colorNode: TSL.hash(TSL.instanceIndex) })), {}],
  [
    'occlusion',
    ({ scene }) => scene.add(new THREE.Mesh(new THREE.PlaneGeometry(), new THREE.MeshBasicMaterial())),
    { occlusion: true },
  ],
  [
    'centres from a node',
    (world) => {
      const centers = TSL.vec3(TSL.instanceIndex.toFloat(), 0, 0);
      patched({ positionNode: TSL.positionGeometry.add(centers) })(world);
      world.options = { centers, radius: 1 };
    },
    {},
  ],
])('after compileAsync, the first frame makes no pipeline for %s', async (_, customise, options) => {
  const stage = await createTestStage();
  const world = field(customise, stage.renderer);
  const culling = await cullScene(stage.renderer, world.scene, options);
  onTestFinished(culling.dispose);
  if (world.options) culling.configure(world.mesh, world.options);
  await stage.pixelsOf({ draw: () => stage.renderer.render(new THREE.Scene(), world.camera) });
  await stage.renderer.compileAsync(world.scene, world.camera);
  const made = ['Render', 'Compute'].map((kind) => vi.spyOn(GPUDevice.prototype, `create${kind}Pipeline`));
  onTestFinished(() => vi.restoreAllMocks());
  const { draws } = await stage.frameOf(world);
  expect(made.flatMap(({ mock }) => mock.calls.map(([{ label }]) => label))).toEqual([]);
  expect(Math.max(...draws.map(({ instances }) => instances))).toBeLessThan(30);
});
