// Ordinary meshes: what is drawn in batches, and what is left to three.js. Either way the pixels are its own.
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { MeshletDrawingPipeline } from 'three/addons/pipelines/MeshletDrawingPipeline.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cullScene } from 'webgpu-broadphase/three';
import { LEFT } from '../../../src/three/batching/reasons.js';
import { modelCopies } from '../../../verify/scenes/ordinary-meshes.js';
import { dataFolder, needsData } from '../../helpers/data.js';
import { createStage, createTestStage, differing, watchWarnings } from '../twins.js';
import { checkers, crowd, expectBatched, quantised, SHAPES, shadeOf, shared, turn, uniqueShape } from './crowd.js';

const { renderer, sceneTwins, frameOf } = await createStage();

const lambert = (parameters) => shared(() => new THREE.MeshLambertNodeMaterial(parameters?.()));
const reasonsIn = async ({ culling, culled }) => {
  await new Promise(requestAnimationFrame);
  return [...new Set((await culling.report(culled.draw)).left.map(({ reason }) => reason))];
};

function colored(geometry) {
  const { count } = geometry.attributes.position;
  const colors = Uint8Array.from({ length: 3 * count }, (_, k) => (k * 53) % 256);
  return geometry.setAttribute('color', new THREE.BufferAttribute(colors, 3, true));
}

function interleaved(geometry) {
  const { position, normal } = geometry.attributes;
  const floats = Array.from({ length: position.count }, (_, k) =>
    [0, 1, 2, 0, 1, 2].map((c, n) => (n < 3 ? normal : position).getComponent(k, c)),
  );
  const data = new THREE.InterleavedBuffer(Float32Array.from(floats.flat()), 6);
  geometry.setAttribute('normal', new THREE.InterleavedBufferAttribute(data, 3, 0));
  return geometry.setAttribute('position', new THREE.InterleavedBufferAttribute(data, 3, 3));
}

/** Draws to two targets, and shows the second. */
function withOutputs(outputs) {
  return (world) => {
    const pass = TSL.pass(world.scene, world.camera).setMRT(outputs());
    const pipeline = new THREE.RenderPipeline(
      world.renderer,
      pass.getTextureNode('output').mul(0.5).add(pass.getTextureNode('second').mul(4).abs()),
    );
    world.draw = () => pipeline.render();
  };
}

const BATCHED = {
  'a few shapes and materials': {},
  'unique geometry': { geometry: uniqueShape },
  'unique geometry, some without an index': {
    geometry: (k) => (k % 2 ? uniqueShape(k).toNonIndexed() : uniqueShape(k)),
  },
  'indices of 8 and of 32 bits': {
    geometry(k) {
      const geometry = uniqueShape(k);
      return geometry.setIndex(
        new THREE.BufferAttribute((k % 2 ? Uint8Array : Uint32Array).from(geometry.index.array), 1),
      );
    },
  },
  'interleaved geometry': { geometry: (k) => interleaved(uniqueShape(k)) },
  'quantised geometry': { geometry: (k) => quantised(uniqueShape(k)) },
  'draw ranges': { geometry: uniqueShape, each: ({ geometry }, k) => geometry.setDrawRange(3 * (k % 5), 6 * (k % 7)) },
  'vertex colours': { geometry: (k) => colored(uniqueShape(k)), material: lambert(() => ({ vertexColors: true })) },
  'flat shading': { material: lambert(() => ({ flatShading: true })) },
  'a standard material for each mesh': {
    material: (k) =>
      new THREE.MeshStandardMaterial({ color: shadeOf(k), roughness: (k % 5) / 4, metalness: k % 2, emissive: k }),
  },
  'a physical material for each mesh': {
    material: (k) =>
      new THREE.MeshPhysicalMaterial({ color: shadeOf(k), clearcoat: 0.1 + (k % 3) / 4, ior: 1.2 + (k % 4) / 5 }),
  },
  'textures, each with a transform': {
    material: (k, world) => {
      world.maps ??= [0, 90].map((shade) => Object.assign(checkers(shade), { rotation: shade }));
      return new THREE.MeshLambertMaterial({ map: world.maps[k % 2], color: shadeOf(k) });
    },
  },
  'alpha tests, in shadows too': {
    material: (k, world) => {
      world.map ??= checkers();
      return new THREE.MeshLambertMaterial({
        map: world.map,
        alphaTest: k % 2 ? 0.5 : 0.7,
        opacity: k % 3 ? 1 : 0.6,
        side: THREE.DoubleSide,
      });
    },
  },
  'an environment of some materials’ own': {
    material: (k, world) => {
      world.map ??= Object.assign(checkers(), { mapping: THREE.EquirectangularReflectionMapping });
      return new THREE.MeshBasicMaterial({
        envMap: world.map,
        envMapRotation: new THREE.Euler(k % 2, 0, 0),
        reflectivity: (k % 5) / 4,
      });
    },
  },
  'polygon offsets': {
    material: (k) =>
      new THREE.MeshLambertMaterial({ color: shadeOf(k), polygonOffset: true, polygonOffsetFactor: k % 2 ? -2 : 2 }),
  },
  'lists of materials': {
    geometry: (k) => new THREE.BoxGeometry(1, 0.6 + (k % 9) / 10, 1),
    material: shared(() =>
      [0, 1, 2, 3, 4, 5].map((k) => new THREE.MeshLambertMaterial({ color: shadeOf(k), visible: k !== 2 })),
    ),
  },
  'mirrored and sheared objects': {
    each(mesh, k) {
      if (k % 2) mesh.scale.x = -1;
    },
    after: ({ parent }) => parent.scale.set(1, 0.8, -1.3),
  },
  'matrices that are not affine': {
    each(mesh, k) {
      mesh.updateMatrix();
      mesh.matrixAutoUpdate = false;
      mesh.matrix.elements[15] = 1 + (k % 3);
    },
  },
  'meshes that cast or receive no shadow': {
    each: (mesh, k) => Object.assign(mesh, { castShadow: k % 2 > 0, receiveShadow: k % 5 > 1 }),
  },
  layers: { each: (mesh, k) => mesh.layers.set(k % 3), after: ({ camera }) => camera.layers.enable(2) },
  LODs: {
    each(mesh, _, { parent, meshes }) {
      const lod = new THREE.LOD()
        .addLevel(mesh, 0)
        .addLevel(Object.assign(mesh.clone(), { geometry: meshes[0].geometry }), 11.5);
      lod.position.copy(mesh.position);
      for (const { object } of lod.levels) object.position.set(0, 0, 0);
      parent.add(lod);
    },
  },
  'clipping groups': {
    each(mesh, k, world) {
      world.cuts ??= [1, -1].map((x) =>
        Object.assign(new THREE.ClippingGroup(), {
          clippingPlanes: [new THREE.Plane(new THREE.Vector3(x, 0, 0), 1.3)],
          clipShadows: x > 0,
        }),
      );
      world.parent.add(world.cuts[k % 2].add(mesh));
    },
  },
  'an orthographic camera': {
    after(world) {
      world.camera = new THREE.OrthographicCamera(-6, 6, 6, -6, 0.1, 50).translateZ(10);
    },
  },
  'a point light’s shadow, and fog': {
    after({ scene, sun }) {
      scene.remove(sun).add(Object.assign(new THREE.PointLight(0xffffff, 60).translateZ(3), { castShadow: true }));
      scene.fog = new THREE.Fog(0x203040, 8, 14);
    },
  },
  'an override material': {
    after({ scene }) {
      scene.overrideMaterial = new THREE.MeshNormalMaterial();
    },
  },
  'nodes that read the object': {
    material: lambert(() => ({
      colorNode: TSL.modelPosition
        .fract()
        .mul(TSL.userData('tint', 'float'))
        .add(TSL.positionWorld.sin().mul(TSL.modelScale.y))
        .abs(),
    })),
    each: (mesh, k) => Object.assign(mesh.userData, { tint: (k % 4) / 3 }),
  },
  'a material that moves vertices far': {
    material: lambert(() => ({ positionNode: TSL.positionLocal.add(TSL.vec3(9, 0, 0)) })),
    each: (mesh) => Object.assign(mesh, { frustumCulled: false }),
  },
  'velocity, with a colour for each mesh': {
    material: (k) => new THREE.MeshStandardMaterial({ color: shadeOf(k) }),
    after: withOutputs(() => TSL.mrt({ output: TSL.output, second: TSL.velocity })),
  },
  'a mirror': {
    after({ scene }) {
      const reflection = TSL.reflector();
      const mirror = new THREE.Mesh(
        new THREE.PlaneGeometry(9, 9),
        new THREE.MeshBasicNodeMaterial({ colorNode: reflection }),
      );
      scene.add(mirror.add(reflection.target).translateX(-3).rotateY(1.2));
    },
    left: [LEFT.few],
  },
};

describe('in batches', () => {
  test.each(Object.entries(BATCHED))('%s', async (_, { left = [], ...parts }) => {
    const warnings = watchWarnings();
    const twins = await sceneTwins(crowd(parts));
    expectBatched(await twins.step());
    expectBatched(
      await twins.step(({ meshes, camera }) => {
        for (const mesh of meshes) mesh.translateX(0.07).rotateZ(0.1);
        turn({ camera });
      }),
    );
    expect([await reasonsIn(twins), warnings()]).toEqual([left, []]);
  });

  test.each([
    ['logarithmic depth', { logarithmicDepthBuffer: true }],
    ['reversed depth', { reversedDepthBuffer: true }],
  ])('with %s', async (_, parameters) => {
    const { step } = await (await createTestStage(parameters)).sceneTwins(crowd(), { occlusion: true });
    expectBatched(await step());
  });

  test.each([true, false])(
    'when the app has a rule of its own for what is culled, set before the call: %s',
    async (isBefore) => {
      const stage = await createTestStage();
      const setRule = () =>
        Object.assign(stage.renderer.drawingPipeline, { isCulled: ({ position }) => position.y > 1 });
      if (isBefore) setRule();
      const { step } = await stage.sceneTwins(crowd());
      expectBatched(await step());
      expectBatched(await step((world) => (isBefore ? turn(world) : setRule())));
    },
  );

  test('in map coordinates, with highPrecision', async () => {
    const stage = await createTestStage();
    stage.renderer.highPrecision = true;
    const far = ({ scene, camera, sun }) => {
      scene.add(camera, sun.target).position.set(412345.6, 30, 5612345.1);
    };
    const each = (mesh) => Object.assign(mesh, { frustumCulled: false });
    const { step } = await stage.sceneTwins(crowd({ each, after: far }));
    await step();
    const frames = await step(turn);
    expectBatched(frames);
    expect(frames.culled.instances).toBeLessThan(0.5 * frames.plain.instances);
  });

  test('on a device that lets an indirect draw start at any instance', async () => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice({
      requiredFeatures: ['indirect-first-instance', 'clip-distances'],
    });
    const stage = await createTestStage({ device });
    const { step } = await stage.sceneTwins(crowd({ ...BATCHED['clipping groups'], geometry: uniqueShape }));
    expectBatched(await step());
  });

  test('on a compatibility device', async () => {
    const device = await (await navigator.gpu.requestAdapter({ featureLevel: 'compatibility' })).requestDevice();
    const { step } = await (await createTestStage({ device })).sceneTwins(
      crowd(BATCHED['a standard material for each mesh']),
    );
    expectBatched(await step());
  });

  test('whose rows are too long for vertex inputs, with occlusion', async () => {
    const names = [
      'clearcoat',
      'clearcoatRoughness',
      'sheen',
      'sheenRoughness',
      'iridescence',
      'roughness',
      'metalness',
    ];
    const numbers = (value) => Object.fromEntries(names.map((name) => [name, value]));
    const material = (k, world) => {
      world.looks ??= [0, 1].map(
        (n) =>
          new THREE.MeshPhysicalMaterial({
            color: shadeOf(n),
            emissive: n,
            specularColor: shadeOf(n),
            sheenColor: shadeOf(n),
            ...numbers(0.3 + n / 2),
          }),
      );
      return world.looks[k % 2];
    };
    const twins = await sceneTwins(
      crowd({
        material,
        after: withOutputs(() => TSL.mrt({ output: TSL.output, second: TSL.velocity })),
      }),
      { occlusion: true },
    );
    expectBatched(await twins.step());
    expectBatched(await twins.step(turn));
  });
});

test.for([
  'NegativeScaleTest.glb',
  'LanternQuantized.glb',
  'OldComputers.glb',
  'hello-fragments.glb',
  'BoxInterleaved.glb',
])('copies of %s keep their picture', async (name, context) => {
  needsData(context);
  const { scene: model } = await new GLTFLoader().loadAsync(`/@fs${dataFolder}/gltf/${name}`);
  const [plain, culled] = [0, 1].map(() => modelCopies(model, 64, 1));
  onTestFinished((await cullScene(renderer, culled.scene, { minSize: 1e-9 })).dispose);
  const frames = {};
  for (const [twin, { scene, camera }] of Object.entries({ culled, plain }))
    frames[twin] = await frameOf({ draw: () => renderer.render(scene, camera) });
  expectBatched(frames);
  // Their parts rest on each other, so a few depths are equal.
  expect(differing(frames.culled.pixels, frames.plain.pixels)).toBeLessThan(0.002 * frames.plain.pixels.length);
});

const noop = () => {};
const LEFT_ALONE = {
  transparent: { material: lambert(() => ({ transparent: true, opacity: 0.5 })) },
  ordered: { material: lambert(() => ({ depthWrite: false })) },
  wireframe: { material: lambert(() => ({ wireframe: true })) },
  callbacks: { each: (mesh) => Object.assign(mesh, { onAfterRender: noop }) },
  frozen: { each: (mesh) => Object.assign(mesh, { static: true }) },
  posed: {
    geometry: shared(() => {
      const geometry = SHAPES[0]();
      geometry.morphAttributes.position = [SHAPES[0]().scale(2, 1, 1).attributes.position];
      return geometry;
    }),
    each: (mesh, k) => mesh.morphTargetInfluences.fill((k % 3) / 3),
  },
  dynamicGeometry: { each: ({ geometry }) => geometry.attributes.position.setUsage(THREE.DynamicDrawUsage) },
  readsIndex: { material: lambert(() => ({ colorNode: TSL.hash(TSL.instanceIndex.add(7)) })) },
  perObject: {
    material: shared(() => {
      const shade = TSL.uniform(0).onObjectUpdate(({ object }) => object.position.z + 2);
      return new THREE.MeshBasicNodeMaterial({ colorNode: shade });
    }),
  },
  readsEarlier: {
    material: shared(
      () => new THREE.MeshBasicNodeMaterial({ colorNode: TSL.viewportSharedTexture().rgb.add(TSL.normalView.abs()) }),
    ),
  },
  orderedTarget: {
    after: withOutputs(() =>
      TSL.mrt({ output: TSL.output, second: TSL.vec4(0.02) }).setBlendMode(
        'second',
        new THREE.BlendMode(THREE.AdditiveBlending),
      ),
    ),
  },
  ownFunction: {
    after(world) {
      world.draw = () => {
        renderer.setRenderObjectFunction(
          (mesh, ...rest) => mesh.position.z > -1 && renderer.renderObject(mesh, ...rest),
        );
        renderer.render(world.scene, world.camera);
        renderer.setRenderObjectFunction(null);
      };
    },
  },
  arrayCamera: {
    after(world) {
      const halves = [0, 64].map((x) =>
        Object.assign(world.camera.clone(), { viewport: new THREE.Vector4(x, 0, 64, 128) }),
      );
      world.scene.add(world.camera.add(...halves.map((half) => half.translateZ(-10))));
      world.draw = () => renderer.render(world.scene, new THREE.ArrayCamera(halves));
      world.sun.castShadow = false;
    },
  },
  notMesh: {
    each: (mesh, k, { parent }) =>
      parent.remove(mesh).add(new THREE.Line(SHAPES[k % 3](), mesh.material).translateX(k / 40 - 5)),
  },
  few: { material: (k) => new THREE.MeshBasicMaterial({ map: checkers(k) }) },
};

describe('left to three.js, with no warning', () => {
  test.each(Object.entries(LEFT_ALONE))('%s', async (reason, parts) => {
    const warnings = watchWarnings();
    const twins = await sceneTwins(crowd(parts));
    await twins.step();
    await twins.step(turn);
    expect([await reasonsIn(twins), twins.culling.bypassed, warnings()]).toEqual([[LEFT[reason]], [], []]);
  });

  test('all, with batch: false, until a later call wants batches', async () => {
    const twins = await sceneTwins(crowd(), { batch: false, minSize: 1 });
    const { plain, culled } = await twins.step();
    expect(culled.draws).toEqual(plain.draws);
    expect([await reasonsIn(twins), await twins.culling.countDrawn(twins.culled.draw)]).toEqual([[LEFT.off], 0]);
    const later = await cullScene(renderer, twins.culled.scene);
    expectBatched(await twins.step(turn));
    later.dispose();
    const frames = await twins.step(turn);
    expect(frames.culled.draws).toEqual(frames.plain.draws);
    await expect(cullScene(renderer, twins.culled.scene, { batch: 0 })).rejects.toThrow(/batch is 0/);
  });

  test('a geometry with no instances, which draws nothing', async () => {
    const geometry = (k) =>
      k % 2 ? SHAPES[0]() : Object.assign(new THREE.InstancedBufferGeometry().copy(SHAPES[0]()), { instanceCount: 0 });
    expectBatched(await (await sceneTwins(crowd({ geometry, material: lambert() }))).step(), 0.5);
  });

  test('what is not under the object that was given', async () => {
    const each = (mesh, k, { scene }) => k % 5 === 0 && scene.add(mesh);
    const twins = await sceneTwins(crowd({ each }), { batch: false });
    onTestFinished((await cullScene(renderer, twins.culled.parent)).dispose);
    const { plain, culled } = await twins.step();
    expect(culled.bindings / plain.bindings).toBeCloseTo(0.25, 0.8);
  });

  test('all, under MeshletDrawingPipeline', async () => {
    const device = await (await navigator.gpu.requestAdapter()).requestDevice({
      requiredFeatures: ['indirect-first-instance'],
    });
    const stage = await createTestStage({ device });
    stage.renderer.drawingPipeline = new MeshletDrawingPipeline();
    const twins = await stage.sceneTwins(crowd({ material: lambert(() => ({ flatShading: true })) }));
    await twins.step();
    expect(await reasonsIn(twins)).toEqual([LEFT.otherPipeline]);
  });
});

describe('the order of the draws', () => {
  const sheet = (parameters, z) =>
    new THREE.Mesh(
      new THREE.PlaneGeometry(7, 7),
      new THREE.MeshBasicNodeMaterial({ color: 0x2080ff, ...parameters }),
    ).translateZ(z);
  const SHEETS = {
    'tests no depth': () => ({ depthTest: false, depthWrite: false }),
    'writes no colour': () => ({ colorWrite: false }),
    blends: () => ({ blending: THREE.AdditiveBlending }),
    'reads the picture so far': () => ({ colorNode: TSL.viewportSharedTexture().rgb.oneMinus() }),
  };

  describe.each([true, false])('with sortObjects %s', (sortObjects) => {
    test.each(Object.entries(SHEETS))('is kept around a sheet that %s', async (_, parameters) => {
      renderer.sortObjects = sortObjects;
      onTestFinished(() => Object.assign(renderer, { sortObjects: true }));
      const each = (_, k, { parent }) => k === 210 && parent.add(sheet(parameters(), -1));
      const { step } = await sceneTwins(crowd({ each }));
      expectBatched(await step());
    });
  });

  test('is kept where an override material that blends spares some meshes', async () => {
    const each = ({ material }, k) => Object.assign(material, { allowOverride: (k >> 1) % 3 === 0 });
    const after = ({ scene, sun }) => {
      sun.castShadow = false;
      scene.overrideMaterial = new THREE.MeshBasicMaterial({
        color: 0x303030,
        blending: THREE.AdditiveBlending,
        depthTest: false,
      });
    };
    await (await sceneTwins(crowd({ each, after }), { minSize: 1e-9 })).step();
  });

  test('decides equal depths between render orders, of meshes and of groups', async () => {
    const after = ({ meshes, parent }) => {
      const group = Object.assign(new THREE.Group(), { renderOrder: 1 });
      const material = new THREE.MeshLambertMaterial({ color: 'white' });
      for (const [k, mesh] of meshes.entries())
        (k % 3 ? parent : group).add(Object.assign(mesh.clone(), { material, renderOrder: k % 2 ? 1 : -1 }));
      parent.add(group);
    };
    expectBatched(await (await sceneTwins(crowd({ after }))).step());
  });

  test('lets a callback edit the meshes that come after it', async () => {
    const after = ({ scene, middle, meshes, sun }) => {
      // A shadow's render would look at them all again.
      sun.castShadow = false;
      const first = Object.assign(sheet({}, -9), { renderOrder: -1 });
      first.onBeforeRender = () => {
        middle.translateZ(0.5).updateMatrixWorld();
        meshes[190].material.color.b += 0.2;
        // From now on it needs other shaders.
        meshes[191].geometry.deleteAttribute('uv');
      };
      scene.add(first);
    };
    const { step } = await sceneTwins(
      crowd({ geometry: uniqueShape, material: (k) => new THREE.MeshLambertMaterial({ color: shadeOf(k) }), after }),
    );
    expectBatched(await step());
    expectBatched(await step());
  });

  test('lets a callback render the scene in another state, or end the culling', async () => {
    const after = (world) => {
      const [target, other] = [new THREE.RenderTarget(8, 8), new THREE.MeshNormalMaterial()];
      const camera = world.camera.clone();
      const between = sheet({}, -1).translateX(7);
      between.onBeforeRender = () => {
        const [own, materials] = [renderer.getRenderTarget(), world.meshes.map(({ material }) => material)];
        between.visible = false;
        for (const mesh of world.meshes) Object.assign(mesh, { material: other }).position.x++;
        renderer.setRenderTarget(target);
        renderer.render(world.scene, camera);
        renderer.setRenderTarget(own);
        for (const [k, mesh] of world.meshes.entries()) Object.assign(mesh, { material: materials[k] }).position.x--;
        between.visible = true;
        world.scene.updateMatrixWorld();
        world.inCallback?.();
      };
      world.scene.add(between);
    };
    const { step, culled, culling } = await sceneTwins(crowd({ after }));
    expectBatched(await step());
    culled.inCallback = culling.dispose;
    await step(turn);
    const frames = await step(turn);
    expect(frames.culled.draws).toEqual(frames.plain.draws);
  });
});
