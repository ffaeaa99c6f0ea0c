// Each kind of pass, and the engine's modes.
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { GPUPicker } from '@babylonjs/core/Collisions/gpuPicker.js';
import { PerformanceConfigurator } from '@babylonjs/core/Engines/performanceConfigurator.js';
import { GlowLayer } from '@babylonjs/core/Layers/glowLayer.js';
import { HighlightLayer } from '@babylonjs/core/Layers/highlightLayer.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { PointLight } from '@babylonjs/core/Lights/pointLight.js';
import { CascadedShadowGenerator } from '@babylonjs/core/Lights/Shadows/cascadedShadowGenerator.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import { SpotLight } from '@babylonjs/core/Lights/spotLight.js';
import { ShadowDepthWrapper } from '@babylonjs/core/Materials/shadowDepthWrapper.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { MirrorTexture } from '@babylonjs/core/Materials/Textures/mirrorTexture.js';
import { RenderTargetTexture } from '@babylonjs/core/Materials/Textures/renderTargetTexture.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Plane } from '@babylonjs/core/Maths/math.plane.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Viewport } from '@babylonjs/core/Maths/math.viewport.js';
import { CreateGround } from '@babylonjs/core/Meshes/Builders/groundBuilder.js';
import { CreatePlane } from '@babylonjs/core/Meshes/Builders/planeBuilder.js';
import { TAARenderingPipeline } from '@babylonjs/core/PostProcesses/RenderPipeline/Pipelines/taaRenderingPipeline.js';
import '@babylonjs/core/Engines/WebGPU/Extensions/engine.multiRender.js';
import '@babylonjs/core/Rendering/depthRendererSceneComponent.js';
import '@babylonjs/core/Rendering/geometryBufferRendererSceneComponent.js';
import '@babylonjs/core/Rendering/outlineRenderer.js';
import '@babylonjs/core/Rendering/prePassRendererSceneComponent.js';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { reasonsOf } from '../helpers/reasons.js';
import { captureWarnings } from '../helpers/warnings.js';
import {
  addPlugin,
  at,
  BOX,
  boxes,
  COUNT,
  colors,
  createEngine,
  frameOf,
  IS_OLD,
  scatter,
  sharedEngine,
  turn,
  twins,
} from './twins.js';

/** A floor that shows the shadows of `casters`. */
function shadowed({ scene, sky }, generator, casters) {
  sky.intensity = 0.3;
  const floor = CreateGround('floor', { width: 200, height: 200 }, scene);
  floor.position.y = -5;
  floor.receiveShadows = true;
  for (const mesh of casters) generator.addShadowCaster(mesh);
  return { generator, floor };
}

function cascades(world, casters) {
  const sun = new DirectionalLight('sun', new Vector3(0.1, -1, 0.1), world.scene);
  const generator = new CascadedShadowGenerator(128, sun);
  generator.shadowMaxZ = 25;
  return shadowed(world, generator, casters);
}

const inShadowMaps = ({ of }) => of(({ vertices, pass }) => vertices === BOX && /shadowMap/i.test(pass));
const boxDraws = ({ draws }) => draws.filter(({ vertices }) => vertices === BOX);

/** A scene counts as ready before the shaders of some passes have loaded, and leaves those passes out meanwhile. */
async function untilBoxDraws({ plain, culled }, count, culledCount = count) {
  const until = ({ scene }, wanted) =>
    vi.waitUntil(async () => boxDraws(await frameOf(scene)).length === wanted, { timeout: 60_000 });
  await until(plain, count);
  await until(culled, culledCount);
}

function setForTest(object, name, value) {
  const before = object[name];
  object[name] = value;
  onTestFinished(() => Reflect.set(object, name, before));
}

describe('views', () => {
  test('several cameras, one of them orthographic', async () => {
    const { culledFrame } = await twins(({ scene, camera }) => {
      boxes(scene);
      const map = new FreeCamera('map', new Vector3(8, 30, 8), scene);
      map.rotation.x = 1.5;
      Object.assign(map, { mode: 1, orthoLeft: -5, orthoRight: 5, orthoBottom: -5, orthoTop: 5 });
      [camera.viewport, map.viewport] = [0, 0.5].map((x) => new Viewport(x, 0, 0.5, 1));
      scene.activeCameras = [camera, map];
    });
    const { culled } = await culledFrame();
    expect(new Set(boxDraws(culled).map(({ instances }) => instances)).size).toBe(2);
    await culledFrame(turn);
  });

  test('a mirror and a render target show what is behind the camera', async () => {
    const { culledFrame } = await twins(({ scene }) => {
      const mesh = boxes(scene);
      const [mirror, screen] = [-0.6, 0.6].map((x) => {
        const plane = CreatePlane('plane', {}, scene);
        plane.position.set(x, 0, 3);
        plane.material = new StandardMaterial('plane', scene);
        return plane.material;
      });
      mirror.reflectionTexture = new MirrorTexture('mirror', 64, scene);
      Object.assign(mirror.reflectionTexture, { mirrorPlane: new Plane(0, 0, 1, -3), renderList: [mesh] });
      mirror.diffuseColor = Color3.Black();
      const side = new FreeCamera('side', Vector3.Zero(), scene);
      side.rotation.y = 2;
      screen.diffuseTexture = new RenderTargetTexture('screen', 64, scene);
      Object.assign(screen.diffuseTexture, { activeCamera: side, renderList: [mesh] });
      scene.customRenderTargets.push(screen.diffuseTexture);
    });
    const { plain, culled } = await culledFrame();
    expect([plain.boxes, culled.submits]).toEqual([3 * COUNT, plain.submits]);
    await culledFrame(({ camera }) => camera.position.set(0.5, 0.2, 0));
  });

  test('a mesh that ignores the far plane, beside one that does not', async () => {
    const { frame } = await twins(({ scene }) => {
      for (const x of [-20, 20, 0]) {
        const mesh = boxes(scene, at([x / 9, 0, 9], [0, 0, -9]));
        mesh.scaling.setAll(9);
        mesh.ignoreCameraMaxZ = x > 0;
      }
    });
    for (let k = 0; k < 2; k++) expect((await frame()).culled.boxes).toBe(1);
  });

  test('a submit in the middle of a frame', async () => {
    const { culledFrame } = await twins(({ scene, engine }) => {
      boxes(scene).onAfterRenderObservable.add(() => engine.flushFramebuffer());
      boxes(scene, scatter(COUNT, 2));
    });
    await culledFrame();
    await culledFrame(turn);
  });
});

describe('shadows', () => {
  test.each([
    ['spot', (scene) => new SpotLight('spot', new Vector3(0, 15, 14), Vector3.Down(), 0.8, 1, scene), 1],
    ['point', (scene) => new PointLight('bulb', new Vector3(0, 3, 4), scene), 6],
  ])('of a %s light', async (_, createLight, maps) => {
    const { culledFrame } = await twins((world) => {
      const generator = new ShadowGenerator(128, createLight(world.scene));
      generator.usePercentageCloserFiltering = maps === 1;
      return shadowed(world, generator, [boxes(world.scene)]);
    });
    const { plain, culled } = await culledFrame();
    expect(inShadowMaps(plain)).toBe(maps * COUNT);
    expect(inShadowMaps(culled)).toBeLessThan(inShadowMaps(plain) / 3);
    await culledFrame(({ generator }) => generator.getLight().position.addInPlaceFromFloats(2, 0, 1));
  });

  test('a normal bias, which moves a caster into the map', async () => {
    const { frame } = await twins((world) => {
      const sun = new DirectionalLight('sun', new Vector3(0, -1, 0.01), world.scene);
      Object.assign(sun, { shadowFrustumSize: 8, shadowMinZ: 1, shadowMaxZ: 40, position: new Vector3(0, 20, 18) });
      return shadowed(world, new ShadowGenerator(128, sun), [boxes(world.scene, at([5, 0, 18], [40, 0, 18]))]);
    });
    expect(inShadowMaps((await frame()).culled)).toBe(0);
    const biased = await frame(({ generator }) => Object.assign(generator, { normalBias: -2 }));
    expect(inShadowMaps(biased.culled)).toBe(1);
  });

  test("a material's own shader in the map, with maxDisplacement", async () => {
    const build = (world) => {
      const mesh = boxes(world.scene);
      addPlugin(mesh.material, 'Shift', { vertex: { CUSTOM_VERTEX_UPDATE_POSITION: 'positionUpdated.x += 3;' } });
      mesh.material.shadowDepthWrapper = new ShadowDepthWrapper(mesh.material, world.scene);
      const spot = new SpotLight('spot', new Vector3(0, 15, 14), Vector3.Down(), 0.8, 1, world.scene);
      return shadowed(world, new ShadowGenerator(128, spot), [mesh]);
    };
    const { plain, culled } = await (await twins(build, { maxDisplacement: 3 })).culledFrame(undefined, 0.7);
    expect([inShadowMaps(plain), inShadowMaps(culled) < 0.7 * COUNT]).toEqual([COUNT, true]);
  });

  test('four cascades, which keep a caster before their near planes', async () => {
    const { culledFrame, frame } = await twins((world) => {
      const high = boxes(world.scene, at([-3, 30, 12]));
      high.scaling.setAll(4);
      high.position.set(0, 0, -45);
      const shadows = cascades(world, [boxes(world.scene, scatter(COUNT, 1, { reach: 50 })), high]);
      // With fixed bounds, the near planes do not reach out to the casters.
      shadows.generator.freezeShadowCastersBoundingInfo = true;
      shadows.generator.shadowCastersBoundingInfo.reConstruct(new Vector3(-50, -5, -50), new Vector3(50, 5, 50));
      return { ...shadows, high };
    });
    const { plain, culled } = await culledFrame();
    expect(inShadowMaps(plain)).toBe(4 * (COUNT + 1));
    expect(inShadowMaps(culled)).toBeLessThan(inShadowMaps(plain) / 3);
    expect(culled.submits).toBe(plain.submits);
    const withoutHigh = await frame(({ high }) => high.setEnabled(false));
    expect(withoutHigh.plain.pixels).not.toEqual(plain.pixels);
    await culledFrame(turn);
  });

  test('a tile costs no draw in the cascades that miss it', async () => {
    const { frame } = await twins((world) => {
      const centers = [-200, 15, 200].map((z) => [0, 0, z]);
      return cascades(
        world,
        centers.map((center) => boxes(world.scene, scatter(20, 1, { reach: 3, center }))),
      );
    });
    const { plain, culled } = await frame();
    expect(boxDraws(plain)).toHaveLength(15);
    expect(boxDraws(culled).length).toBeLessThanOrEqual(5);
  });
});

describe('other passes', () => {
  const texturesOf = (world) => Promise.all(world.textures().map((texture) => texture.readPixels()));
  async function expectSameTextures({ plain, culled }) {
    const [whole, part] = [await texturesOf(plain), await texturesOf(culled)];
    for (const [k, texture] of whole.entries()) {
      expect(new Set(texture).size).toBeGreaterThan(4);
      expect(texture.every((value, at) => Object.is(value, part[k][at]))).toBe(true);
    }
  }

  test('glow and highlight layers', async () => {
    const { culledFrame } = await twins(({ scene }) => {
      const mesh = boxes(scene);
      mesh.material.emissiveColor = new Color3(0.4, 0, 0);
      new GlowLayer('glow', scene, { mainTextureFixedSize: 32, blurKernelSize: 4 });
      new HighlightLayer('highlight', scene, { mainTextureFixedSize: 32 }).addMesh(mesh, Color3.Green());
    });
    await culledFrame();
    expect((await culledFrame(turn)).plain.boxes).toBe(3 * COUNT);
  });

  test('an outline is drawn whole round culled instances', async () => {
    captureWarnings();
    const both = await twins(({ scene }) => {
      Object.assign(boxes(scene), { renderOutline: true, outlineWidth: 0.5 });
    });
    await untilBoxDraws(both, 3);
    const { culled } = await both.frame(turn);
    expect(boxDraws(culled).map(({ instances }) => instances === COUNT)).toEqual([true, false, true]);
    expect(reasonsOf(both.culling)).toEqual([expect.stringMatching(/outline/)]);
  });

  test('a depth map, and a geometry buffer with velocities', async () => {
    const both = await twins(({ scene }) => {
      const mesh = boxes(scene);
      mesh.thinInstanceSetBuffer('previousMatrix', scatter(COUNT, 1, { reach: 19 }));
      const depth = scene.enableDepthRenderer();
      const geometry = scene.enableGeometryBufferRenderer();
      geometry.enableVelocity = true;
      return { textures: () => [depth.getDepthMap(), ...geometry.getGBuffer().textures] };
    });
    await untilBoxDraws(both, 3);
    for (const change of [undefined, turn]) expect((await both.culledFrame(change)).plain.boxes).toBe(3 * COUNT);
    await expectSameTextures(both);
  });

  // The old release makes an invalid pipeline for it, with or without culling.
  test.skipIf(IS_OLD)('temporal anti-aliasing, with its prepass and jitter', async () => {
    const { culledFrame } = await twins(({ scene, camera }) => {
      boxes(scene).thinInstanceSetBuffer('color', colors(), 4);
      const taa = new TAARenderingPipeline('taa', scene, [camera]);
      Object.assign(taa, { reprojectHistory: true, disableOnCameraMove: false });
      scene.addIsReadyCheck({ isReady: () => camera._postProcesses.every((step) => !step || step.isReady()) });
    });
    for (let k = 0; k < 4; k++) await culledFrame(({ camera }) => camera.rotation.addInPlaceFromFloats(0, 0.02, 0));
  });

  test('GPU picking finds the same instances', async () => {
    const { plain, culled, culledFrame } = await twins(({ scene }) => {
      const picker = new GPUPicker();
      picker.setPickingList([boxes(scene)]);
      onTestFinished(() => picker.dispose());
      return { picker };
    });
    await culledFrame();
    const points = Array.from({ length: 30 }, (_, k) => ({ x: 2 * k + 2, y: 22 + (k % 5) * 5 }));
    const picks = [];
    for (const { picker, scene } of [plain, culled]) {
      let picked;
      let most = { boxes: 0 };
      picker.multiPickAsync(points).then((result) => (picked = result));
      while (!picked) {
        const frame = await frameOf(scene);
        if (frame.boxes > most.boxes) most = frame;
      }
      picks.push({ ids: picked.thinInstanceIndexes, draws: boxDraws(most).length, boxes: most.boxes });
    }
    expect(new Set(picks[0].ids).size).toBeGreaterThan(5);
    expect(picks[1].ids).toEqual(picks[0].ids);
    expect([picks[1].draws, picks[1].boxes < picks[0].boxes / 2]).toEqual([2, true]);
  });
});

describe('modes', () => {
  const withCascades = (world) => cascades(world, [boxes(world.scene, scatter(COUNT, 1, { reach: 40 }))]);

  test('reverse depth', async () => {
    setForTest(sharedEngine, 'useReverseDepthBuffer', true);
    const { culledFrame } = await twins(withCascades);
    await culledFrame();
    await culledFrame(turn);
  });

  test('a right-handed scene', async () => {
    const { culledFrame } = await twins((world) => {
      world.scene.useRightHandedSystem = true;
      return withCascades(world);
    });
    await culledFrame();
    await culledFrame(turn);
  });

  test('logarithmic depth, which draws what lies before the near plane', async () => {
    const { frame } = await twins(({ scene, camera }) => {
      camera.minZ = 9;
      boxes(scene, at([0, 0, 5], [0, 0, -5])).material.useLogarithmicDepth = true;
    });
    expect((await frame()).culled.boxes).toBe(1);
  });

  test('frozen meshes and materials', async () => {
    const { culledFrame } = await twins(withCascades);
    await culledFrame();
    await culledFrame(async ({ scene }) => {
      for (const material of scene.materials) material.freeze();
      for (const mesh of scene.meshes) mesh.freezeWorldMatrix();
      await new Promise((resolve) => scene.freezeActiveMeshes(false, resolve));
    });
    for (let k = 0; k < 2; k++) await culledFrame(turn);
  });

  test('a large world with a floating origin', async () => {
    const engine = await createEngine({ useLargeWorldRendering: true });
    onTestFinished(() => engine.dispose());
    // That option also changes every later matrix on the page.
    onTestFinished(() => PerformanceConfigurator.SetMatrixPrecision(false));
    const { culledFrame } = await twins(
      (world) => {
        const shadows = withCascades(world);
        for (const node of [world.camera, ...world.scene.meshes]) node.position.addInPlaceFromFloats(3e8, 0, -2e8);
        return shadows;
      },
      { engine },
    );
    await culledFrame();
    await culledFrame(({ camera }) => camera.position.addInPlaceFromFloats(3.3, 0, 1));
  });

  test('outside compatibility mode, between meshes that keep their bundles', async () => {
    setForTest(sharedEngine, 'compatibilityMode', false);
    const { frame, culling } = await twins(({ scene }) => {
      for (const z of [3, 5]) {
        const pane = CreatePlane('pane', { size: 1.5 }, scene);
        pane.position.set(z - 4, 0, z);
        pane.material = Object.assign(new StandardMaterial('pane', scene), { disableDepthWrite: true });
        boxes(scene, scatter(COUNT, z));
      }
    });
    // Draws in bundles are not counted, so the plain twin has none.
    for (const change of [undefined, undefined, turn, ({ camera }) => camera.rotation.set(0, 0.1, 0)]) {
      const { culled } = await frame(change);
      expect([culled.boxes > 0, culled.boxes < COUNT / 2]).toEqual([true, true]);
    }
    expect(sharedEngine.countersLastFrame.numBundleCreationNonCompatMode).toBe(0);
    culling.dispose();
    await frame(turn);
  });

  test('pipelines that are made in the background', async () => {
    setForTest(sharedEngine, 'asynchronousPipelineCreation', true);
    const both = await twins(({ scene }) => {
      boxes(scene);
      boxes(scene, at([0, 0, -5])).material.backFaceCulling = false;
    });
    await untilBoxDraws(both, 2, 1);
    await both.culledFrame(({ camera }) => camera.rotation.set(0, Math.PI, 0));
  });
});
