// Each test draws twin scenes, one culled and one not, compares their pixels, and counts the instances really drawn.
import { MeshletDrawingPipeline } from 'three/addons/pipelines/MeshletDrawingPipeline.js';
import { traa } from 'three/addons/tsl/display/TRAANode.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cullInstances, cullScene } from 'webgpu-broadphase/three';
import { buffersLeftBy } from '../../../verify/instruments/profile.js';
import { openWorld } from '../../../verify/scenes/open-world.js';
import { device } from '../../helpers/gpu.js';
import { reasonsOf } from '../../helpers/reasons.js';
import { at, createStage, createTestStage, differing, field, SIDE, shades, watchWarnings } from '../twins.js';
import {
  both,
  lit,
  manyAttributes,
  morphed,
  pan,
  patched,
  placing,
  skinned,
  storageMatrices,
  using,
  withNormals,
} from './changes.js';

const { renderer, pixelsOf, frameOf, sceneTwins } = await createStage();

const { instanceIndex, vec3, vec4 } = TSL;
const colored = (colorNode) => using(() => new THREE.MeshBasicNodeMaterial({ colorNode }));

describe.each(['scattered', 'tiles'])('an open world of %s meshes with four cascades', (layout) => {
  const build = (world) => Object.assign(world, openWorld({ layout, instances: 10_000, shadowSize: 128, aspect: 1 }));
  function expectCheap({ plain, culled }) {
    expect(culled.submits).toBeLessThanOrEqual(2 * plain.submits);
    expect(culled.dispatches).toBeLessThanOrEqual(20);
    expect(culled.draws.length).toBeLessThanOrEqual(1.05 * plain.draws.length);
    expect(culled.instances).toBeLessThan(0.4 * plain.instances);
  }

  test('takes few submits, dispatches and draws, under cullScene or cullInstances', async () => {
    const { step, culling, culled } = await sceneTwins(build);
    expect((await step()).culled.dispatches).toBeLessThanOrEqual(100);
    expectCheap(await step(({ walkTo }) => walkTo(30)));
    expect(reasonsOf(culling)).toEqual([]);

    culling.dispose();
    const cullings = await Promise.all(culled.meshes.map((mesh) => cullInstances(renderer, mesh)));
    onTestFinished(() => cullings.forEach(({ dispose }) => void dispose()));
    await step(({ walkTo }) => walkTo(60));
    expectCheap(await step(({ walkTo }) => walkTo(90)));
  });
});

describe('shaders see the original instance index in', () => {
  test.each([
    ['hash(instanceIndex)', colored(vec3(TSL.hash(instanceIndex), 0.5, 1))],
    ['instancedArray().element()', colored(TSL.instancedArray(shades(1200), 'vec3').element(instanceIndex))],
    [
      'picking by index',
      colored(vec4(instanceIndex.mod(256).toFloat().div(255), instanceIndex.div(256).toFloat().div(255), 1, 1)),
    ],
    [
      'a shader with all eight vertex buffers in use',
      both(manyAttributes, ({ mesh }) => {
        const sum = ['uv', 'a', 'b', 'c', 'd'].reduce(
          (total, name) => total.add(TSL.attribute(name).x),
          TSL.normalLocal.x,
        );
        mesh.material = new THREE.MeshBasicNodeMaterial({ colorNode: vec3(sum.fract(), TSL.hash(instanceIndex), 1) });
      }),
    ],
    [
      'shadows that cut instances away by index',
      both(
        lit,
        using(() => new THREE.MeshLambertNodeMaterial({ maskNode: TSL.hash(instanceIndex).lessThan(0.5) })),
      ),
    ],
    ['morph targets', morphed],
  ])('%s', async (_, customise) => {
    const { culledStep } = await sceneTwins(customise);
    await culledStep();
    await culledStep(pan);
  });

  // Twins would each draw numbers of their own.
  test('range()', async () => {
    const { culling, culled } = await sceneTwins(
      colored(TSL.range(new THREE.Color('black'), new THREE.Color('white'))),
    );
    const withCulling = await frameOf(culled);
    culling.dispose();
    const without = await frameOf(culled);
    expect([withCulling.instances, without.instances]).toEqual([25, 400]);
    expect(differing(withCulling.pixels, without.pixels)).toBe(0);
  });

  test('storage matrices under TRAA', async () => {
    const { culledStep } = await sceneTwins(
      both(storageMatrices, (world) => {
        const pass = TSL.pass(world.scene, world.camera).setMRT(
          TSL.mrt({ output: TSL.output, velocity: TSL.velocity }),
        );
        const [output, depth, velocity] = ['output', 'depth', 'velocity'].map((name) => pass.getTextureNode(name));
        const pipeline = new THREE.RenderPipeline(world.renderer, traa(output, depth, velocity, world.camera));
        world.draw = () => pipeline.render();
      }),
    );
    for (let frame = 0; frame < 3; frame++) {
      await culledStep(({ mesh }) => {
        for (let id = 0; id < mesh.count; id++) mesh.instanceMatrix.array[16 * id + 12] += (id % 5) / 20;
        mesh.instanceMatrix.needsUpdate = true;
      });
    }
  });
});

test('meshes that are added, hidden, resized, moved and removed are followed with no call', async () => {
  const { culledStep, step } = await sceneTwins();
  expect((await culledStep()).culled.instances).toBe(25);
  const added = await culledStep((world) => {
    world.other = field(using(() => new THREE.MeshBasicMaterial()))
      .mesh.translateX(1)
      .translateZ(-1);
    world.scene.add(world.other);
  });
  expect(added.culled.draws).toHaveLength(2);
  await culledStep(({ mesh }) => Object.assign(mesh, { visible: false }));
  await culledStep(({ other }) => {
    const array = new Float32Array(16 * 50_000);
    for (let id = 0; id < 50_000; id++)
      array.set(at(1.5 * (id % 250) - 100, 1.5 * Math.floor(id / 250) - 100, 0).elements, 16 * id);
    Object.assign(other, { count: 50_000, instanceMatrix: new THREE.InstancedBufferAttribute(array, 16) });
  });
  const away = await step(({ other }) => other.translateX(900));
  expect([away.plain.draws.length, away.culled.draws.length]).toEqual([1, 0]);
  await culledStep(({ other, mesh }) => {
    other.removeFromParent().dispose();
    mesh.visible = true;
  });
});

test("an instance that moves into view is drawn at once, whatever three.js's stale sphere says", async () => {
  const { culled } = await sceneTwins(({ mesh, camera }) => {
    mesh.frustumCulled = true;
    camera.position.x = 500;
  });
  expect((await frameOf(culled)).draws).toEqual([]);
  placing(7, 500, 0, 0)(culled);
  expect((await frameOf(culled)).instances).toBe(1);
});

describe("a mesh is judged by the GPU's data, not the CPU's, after", () => {
  function moveAway({ mesh }) {
    for (let id = 0; id < mesh.count; id++) mesh.instanceMatrix.array[16 * id + 12] = 900;
  }
  test.each([
    ['matrices that are staged for a later upload', moveAway],
    [
      'an upload of one range',
      (world) => {
        moveAway(world);
        Object.assign(world.mesh.instanceMatrix, { needsUpdate: true }).addUpdateRange(0, 16);
      },
    ],
    [
      'a geometry that is disposed and refilled',
      ({ mesh: { geometry } }) => {
        geometry.dispose();
        const { array, count } = geometry.attributes.position;
        for (let vertex = 0; vertex < count; vertex++) array[3 * vertex] += 7;
      },
    ],
  ])('%s', async (_, change) => {
    const { culledStep } = await sceneTwins();
    await culledStep(({ camera }) => camera.position.set(-15, -18, 10));
    await culledStep(both(change, ({ camera }) => camera.position.set(5, 9, 10)));
  });
});

test('the picture stays the same through shadows, a mirror, transparency, MRT and post-processing together', async () => {
  const { culledStep } = await sceneTwins(
    both(
      using(() => new THREE.MeshLambertMaterial()),
      lit,
      ({ scene }) => {
        const glass = field(
          using(
            () =>
              new THREE.MeshBasicNodeMaterial({
                transparent: true,
                opacity: 0.5,
                colorNode: vec3(TSL.hash(instanceIndex)),
              }),
          ),
        );
        const mirror = TSL.reflector();
        const plane = new THREE.Mesh(
          new THREE.PlaneGeometry(4, 4),
          new THREE.MeshBasicNodeMaterial({ colorNode: mirror }),
        );
        scene.add(glass.mesh.translateX(0.5).translateZ(1), plane.translateZ(2).rotateY(1).add(mirror.target));
      },
      withNormals,
    ),
  );
  await culledStep();
  await culledStep(pan);
});

describe('posed bounds', () => {
  test('follow the bones', async () => {
    const { culledStep } = await sceneTwins(skinned);
    await culledStep();
    const bone = ({ mesh }) => mesh.skeleton.bones[0];
    expect((await culledStep((world) => bone(world).position.set(12, 4.1, 0))).culled.instances).toBe(25);
    await culledStep((world) => bone(world).scale.set(1, 4, 1));
  });

  test("follow each instance's own morph weights", async () => {
    const { culledStep } = await sceneTwins(morphed);
    expect((await culledStep()).culled.instances).toBeLessThanOrEqual(30);
    const { culled } = await culledStep(({ mesh }) => {
      mesh.setMorphAt(SIDE * 10, { morphTargetInfluences: [4.2] });
      mesh.morphTexture.needsUpdate = true;
    });
    expect(culled.instances).toBeLessThanOrEqual(31);
  });
});

describe('sizes', () => {
  const DISTANCES = [4, 8, 16, 32, 64];
  const sizeAt = (distance) => Math.sqrt(3) / 2 / Math.tan((25 * Math.PI) / 180) / distance;
  /** Cubes at doubling distances, of which `kept` stay. */
  const row = (kept, geometry) => {
    const mesh = new THREE.InstancedMesh(geometry, new THREE.MeshLambertMaterial(), kept.length);
    for (const [id, k] of kept.entries()) mesh.setMatrixAt(id, at(0.15 * (k - 2) * DISTANCES[k], 0, 10 - DISTANCES[k]));
    return Object.assign(mesh, { castShadow: true, receiveShadow: true });
  };

  test('pick a level of detail and cut off small instances, in the shadows too', async () => {
    const [fine, coarse] = [new THREE.BoxGeometry(1, 1, 1, 2, 2, 2), new THREE.OctahedronGeometry(0.5)];
    const worldOf = (...meshes) =>
      field(
        both(lit, ({ scene, parent }) => {
          scene.children.at(-1).translateZ(-70);
          parent.clear().add(...meshes);
        }),
        renderer,
      );
    const expected = await pixelsOf(worldOf(row([0, 1], fine), row([2, 3], coarse)));
    const mesh = row([0, 1, 2, 3, 4], fine);
    const world = worldOf(mesh);
    const culling = await cullScene(renderer, world.scene, { minSize: sizeAt(48) });
    onTestFinished(culling.dispose);
    culling.configure(mesh, { levels: [{ geometry: coarse, below: sizeAt(12) }] });
    await new Promise(requestAnimationFrame);
    const { pixels, draws } = await frameOf(world);
    expect(differing(pixels, expected)).toBe(0);
    const counts = (vertices) => draws.filter((draw) => draw.vertices === vertices).map(({ instances }) => instances);
    expect([counts(144), counts(24)]).toEqual([
      [2, 2],
      [1, 2], // The farther of these is outside the shadow's camera.
    ]);

    Object.assign(mesh.material, { positionNode: TSL.positionLocal.add(0), needsUpdate: true });
    culling.configure(mesh, { maxDisplacement: 3 });
    const displaced = (await frameOf(world)).draws.findLast(({ vertices }) => vertices === 144);
    expect(displaced.instances, 'displacement adds nothing to a size').toBe(4);

    const bare = coarse.clone().deleteAttribute('normal');
    expect(() => culling.configure(mesh, { levels: [{ geometry: bare, below: 0.1 }] })).toThrow(/normal is missing/);
    expect(() => culling.configure(mesh, { minSize: -1 })).toThrow(/minSize is -1/);
  });

  test('pick a level of detail for the instances of an InstancedBufferGeometry, but not for plain points', async () => {
    const centers = new THREE.InstancedBufferAttribute(
      Float32Array.from(DISTANCES.flatMap((far) => [0, 0, 10 - far])),
      3,
    );
    const geometry = new THREE.InstancedBufferGeometry().copy(new THREE.BoxGeometry()).setAttribute('center', centers);
    geometry.instanceCount = DISTANCES.length;
    const positionNode = TSL.positionLocal.add(TSL.attribute('center'));
    const mesh = new THREE.Mesh(geometry, new THREE.MeshNormalNodeMaterial({ positionNode }));
    const world = field(({ parent }) => parent.clear().add(mesh), renderer);
    const culling = await cullScene(renderer, world.scene);
    onTestFinished(culling.dispose);
    const levels = [{ geometry: new THREE.OctahedronGeometry(0.5), below: sizeAt(12) }];
    culling.configure(mesh, { centers, radius: Math.sqrt(3) / 2, levels });
    expect((await frameOf(world)).draws).toMatchObject([
      { vertices: 36, instances: 2 },
      { vertices: 24, instances: 3 },
    ]);
    expect(() => culling.configure(new THREE.Points(new THREE.BoxGeometry()), { levels })).toThrow(/has no instances/);
  });
});

test('what cannot be shown safe is listed for as long as that lasts', async () => {
  const warnings = watchWarnings();
  const { step, culledStep, culling, culled } = await sceneTwins(
    patched({ positionNode: TSL.positionLocal.add(vec3(2.5, 0, 0)) }),
  );
  expect((await step()).culled.instances).toBe(400);
  expect(culling.bypassed).toEqual([{ object: culled.mesh, reason: expect.stringMatching(/Pass maxDisplacement/) }]);
  culled.parent.removeFromParent();
  expect(reasonsOf(culling)).toEqual([]);
  culled.scene.add(culled.parent);
  culling.configure(culled.mesh, { maxDisplacement: 2.5 });
  await culledStep(pan);
  expect(warnings()).toHaveLength(1);
});

test('a BundleGroup that was recorded before the call is listed', async () => {
  const warnings = watchWarnings();
  const world = field(({ scene, parent }) => scene.add(new THREE.BundleGroup().add(parent)), renderer);
  await pixelsOf(world);
  const culling = await cullScene(renderer, world.scene);
  onTestFinished(culling.dispose);
  const { left } = await culling.report(world.draw);
  expect([left, culling.bypassed]).toEqual(
    Array(2).fill([{ object: world.mesh, reason: expect.stringMatching(/BundleGroup/) }]),
  );
  expect(warnings()).toHaveLength(1);
});

test('a scene at map coordinates is culled with highPrecision', async () => {
  const stage = await createTestStage();
  stage.renderer.highPrecision = true;
  const { culledStep } = await stage.sceneTwins(({ parent, camera }) => {
    parent.add(camera).position.set(412_345.6, 30, 5_612_345.1);
  });
  expect((await culledStep()).culled.instances).toBe(25);
  await culledStep(pan);
});

test('sprites under highPrecision, whose shader has no view matrix, follow a new camera or matrixWorld', async () => {
  const stage = await createTestStage();
  stage.renderer.highPrecision = true;
  const { culledStep } = await stage.sceneTwins((world) => {
    const places = Array.from({ length: SIDE * SIDE }, (_, id) => [id % SIDE, Math.floor(id / SIDE), SIDE / 2]);
    const centers = new THREE.InstancedBufferAttribute(
      Float32Array.from(places.flat(), (place) => 2 * place - SIDE),
      3,
    );
    const material = new THREE.SpriteNodeMaterial({ positionNode: TSL.instancedBufferAttribute(centers) });
    world.mesh = Object.assign(new THREE.Sprite(material), { count: centers.count, frustumCulled: false });
    world.parent.clear().add(world.mesh);
    world.options = { centers, radius: 1 };
  });
  await culledStep();
  await culledStep((world) => {
    world.camera = world.camera.clone().translateX(12.5);
  });
  await culledStep(({ mesh }) => Object.assign(mesh, { matrixWorldAutoUpdate: false, matrixWorld: at(9.3, 0, 0) }));
});

test('beside MeshletDrawingPipeline, it takes what that leaves and lists the rest', async () => {
  watchWarnings();
  const stage = await createTestStage();
  stage.renderer.drawingPipeline = new MeshletDrawingPipeline();
  const world = field(
    using(() => new THREE.MeshBasicMaterial()),
    stage.renderer,
  );
  world.scene.add(
    field(using(() => new THREE.MeshBasicMaterial({ transparent: true, color: 'red' }))).mesh.translateX(1),
  );
  await stage.renderer.compileAsync(world.scene, world.camera);
  await stage.pixelsOf(world);
  const expected = await stage.pixelsOf(world);
  const culling = await cullScene(stage.renderer, world.scene, { occlusion: true });
  onTestFinished(culling.dispose);
  const { pixels, draws } = await stage.frameOf(world);
  expect(differing(pixels, expected)).toBe(0);
  expect(draws).toContainEqual(expect.objectContaining({ vertices: 36, instances: 30 }));
  expect(culling.bypassed).toEqual([{ object: world.mesh, reason: expect.stringMatching(/MeshletDrawingPipeline/) }]);
});

test('dispose() frees every buffer, even in the middle of a render, and bad calls are refused', async () => {
  const world = field(undefined, renderer);
  const before = await pixelsOf(world);
  const { buffers } = await buffersLeftBy(device, async () => {
    const culling = await cullScene(renderer, world.scene, { occlusion: true });
    world.mesh.onAfterRender = culling.dispose;
    expect(differing(await pixelsOf(world), before)).toBe(0);
    expect(() => culling.configure(world.mesh, {})).toThrow(/after dispose/);
  });
  expect(buffers.map(({ label }) => label)).toEqual([]);
  await expect(cullScene(renderer, world.camera.position)).rejects.toThrow(/pass a Scene/);
  const webgl = new THREE.WebGPURenderer({ forceWebGL: true });
  await expect(cullScene(webgl, world.scene)).rejects.toThrow(/WebGL back end/);
  webgl.dispose();
});
