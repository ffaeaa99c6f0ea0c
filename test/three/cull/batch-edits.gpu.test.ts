// Batches follow every edit in the same frame, hold geometry once, and cull by size and depth.
import { positionLocal, vec3 } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cullScene } from 'webgpu-broadphase/three';
import { startCulling } from '../../../src/engines/culling.js';
import { LEFT } from '../../../src/three/batching/reasons.js';
import { createAdapter } from '../../../src/three/internals/adapter.js';
import { createRandom } from '../../../verify/scenes/random.js';
import { watchGpuUse } from '../../helpers/gpu-use.js';
import { createStage, createTestStage, differing, field, watchWarnings } from '../twins.js';
import { checkers, crowd, expectBatched, quantised, SHAPES, shadeOf, shared, turn, uniqueShape } from './crowd.js';

const stage = await createStage();
const { renderer, sceneTwins } = stage;

const ownMaterial = (k) => new THREE.MeshLambertMaterial({ color: shadeOf(k) });
const unique = { geometry: uniqueShape, material: ownMaterial };
const nextFrame = () => new Promise(requestAnimationFrame);
const isOnGpu = ({ geometry }, { backend } = renderer) => backend.has(geometry.attributes.position);
const noShadow = ({ sun }) => Object.assign(sun, { castShadow: false });

function stretch({ attributes: { position } }, factor) {
  for (let k = 0; k < position.array.length; k++) position.array[k] *= factor;
  return position;
}

/** Each takes some random numbers, and gives a change that is the same for both twins. */
function createEdits({ between, below }) {
  const onMeshes = (edit) => () => {
    const [first, step, k, value] = [below(400), [1, 7, 400][below(3)], below(1000), between(0.7, 1.4)];
    return (world) => {
      for (let at = first; at < Math.min(first + 60 * step, world.meshes.length); at += step)
        edit(world.meshes[at], { k: k + at, value, world });
    };
  };
  const onMaterials = (edit) => onMeshes(({ material }, given) => edit([material].flat()[0], given));
  return {
    move: onMeshes((mesh, { value }) => mesh.translateZ(value - 1).rotateX(value)),
    mirror: onMeshes(({ scale }) => scale.setX(-scale.x)),
    hide: onMeshes((mesh, { k }) => Object.assign(mesh, { visible: k % 4 > 0 })),
    layer: onMeshes(({ layers }, { k }) => layers.set(Number(k % 9 === 0))),
    shadows: onMeshes((mesh, { k }) => Object.assign(mesh, { castShadow: k % 2 > 0, receiveShadow: k % 3 > 0 })),
    reparent: onMeshes((mesh, { k, world }) => world.groups[k % 3].add(mesh)),
    remove: onMeshes((mesh, { k }) => k % 3 || mesh.removeFromParent()),
    stream: onMeshes((mesh, { k, world }) => {
      for (const each of [mesh.geometry, mesh.material].flat()) each.dispose();
      mesh.removeFromParent();
      const next = new THREE.Mesh(uniqueShape(k), ownMaterial(k)).translateZ(0.003 * (k % 11));
      next.position.add(mesh.position);
      world.parent.add(next);
      world.meshes[world.meshes.indexOf(mesh)] = next;
    }),
    disposeInUse: onMeshes(({ geometry, material }) => [geometry, material].flat().map((each) => each.dispose())),
    swapMaterial: onMeshes((mesh, { k }) =>
      Object.assign(mesh, { material: k % 2 ? ownMaterial(k) : new THREE.MeshNormalMaterial() }),
    ),
    listMaterials: onMeshes((mesh, { k }) =>
      Object.assign(mesh, { material: [0, 1, 2].map((n) => ownMaterial(k + n)) }),
    ),
    recolor: onMaterials(({ color }, { k }) => color?.copy(shadeOf(k))),
    side: onMaterials((material, { k }) => Object.assign(material, { side: k % 3, needsUpdate: true })),
    texture: onMaterials(
      (material, { k, world }) =>
        material.color && Object.assign(material, { map: world.maps[k % 3], needsUpdate: true }),
    ),
    fade: onMaterials((material, { k }) =>
      Object.assign(material, { transparent: k % 8 === 0, opacity: 0.5, needsUpdate: true }),
    ),
    depthTest: onMaterials((material, { k }) => Object.assign(material, { depthTest: k % 50 > 0 })),
    swapGeometry: onMeshes((mesh, { k, world }) =>
      Object.assign(mesh, { geometry: k % 2 ? uniqueShape(k) : world.shape }),
    ),
    reshape: onMeshes(({ geometry }, { value }) => geometry.scale(value, 1 / value, 1)),
    replacePositions: onMeshes(({ geometry }, { value }) =>
      geometry.setAttribute('position', geometry.attributes.position.clone()).scale(1, value, 1 / value),
    ),
    drawRange: onMeshes(({ geometry }, { k }) => geometry.setDrawRange(0, k % 2 ? 24 : Number.POSITIVE_INFINITY)),
  };
}

describe('edits', () => {
  test.each([
    [1, false],
    [2, true],
  ])('at random, with seed %i and occlusion %s', async (seed, occlusion) => {
    const random = createRandom(seed);
    const edits = createEdits(random);
    const names = Object.keys(edits);
    const after = (world) => {
      world.groups = [0, 1, 2].map((k) => new THREE.Group().translateX(0.21 * k).rotateZ(0.05 * k));
      Object.assign(world, { maps: [null, checkers(), checkers(50)], shape: SHAPES[2]() }).scene.add(...world.groups);
    };
    const { step } = await sceneTwins(crowd({ ...unique, after }), { occlusion });
    const bindings = { plain: 0, culled: 0 };
    for (let k = 0; k < 40; k++) {
      const chosen = [random.pick(names), random.pick(names)];
      const changes = chosen.map((name) => edits[name]());
      const yaw = random.between(-0.3, 0.3);
      const change = (world) => {
        world.camera.rotation.y = yaw;
        for (const each of changes) each(world);
      };
      const frames = await step(Object.assign(change, { toString: () => `step ${k}: ${chosen}` }));
      for (const twin of ['plain', 'culled']) bindings[twin] += frames[twin].bindings;
    }
    expect(bindings.culled).toBeLessThan(0.7 * bindings.plain);
  });

  test('to a material with no needsUpdate show once three.js builds shaders, and on no other', async () => {
    const each = (mesh, k) => Object.assign(mesh, { castShadow: k % 2 > 0 });
    const { step } = await sceneTwins(crowd({ material: ownMaterial, each }));
    await step();
    await step((world) => {
      for (const k of [210, 211]) world.meshes[k].material.map = checkers();
      turn(world);
    });
    await step(({ scene }) => scene.add(new THREE.HemisphereLight()));
    await step(({ meshes }) => Object.assign(meshes[190].material, { map: checkers() }).dispose());
    expectBatched(await step(turn));
  });

  test('to a material with no needsUpdate stay with it, when its mesh is the next to be drawn for the batch', async () => {
    const { step } = await sceneTwins(crowd({ material: ownMaterial, after: noShadow }));
    await step();
    await step(({ meshes, middle, parent }) => {
      parent.clear().add(...meshes.map((mesh) => mesh.clone()));
      middle.material.flatShading = true;
      // It is new to three.js, and the farthest.
      parent.children[meshes.indexOf(middle)].position.z = -9;
    });
    expectBatched(await step(turn));
  });

  test('leave the scene as it was', async () => {
    const world = field(crowd(unique), renderer);
    await stage.pixelsOf(world);
    const before = JSON.stringify(world.scene);
    const culling = await cullScene(renderer, world.scene);
    await stage.pixelsOf(world);
    expect(JSON.stringify(world.scene)).toBe(before);
    culling.dispose();
    expect(JSON.stringify(world.scene)).toBe(before);
  });
});

describe('the pool', () => {
  test('takes new geometry at its first draw, and gives it back as it was', async () => {
    const { step, culled, culling } = await sceneTwins(crowd(unique));
    const frames = await step();
    expect(frames.culled.indexBindings).toBeLessThan(0.15 * frames.plain.indexBindings);
    expect(culled.meshes.filter((mesh) => isOnGpu(mesh)).length).toBeLessThan(5);
    // With no needsUpdate, the GPU keeps what it had.
    await step((world) => {
      stretch(world.middle.geometry, 3);
      turn(world);
    });
    culling.dispose();
    expect(isOnGpu(culled.middle)).toBe(true);
    await step(({ camera }) => camera.rotateY(-0.2));
  });

  test('has taken over what three.js had uploaded once the call resolves, and knows its bounds', async () => {
    const each = (mesh) => Object.assign(mesh, { frustumCulled: false });
    const world = field(crowd({ ...unique, each, after: noShadow }), renderer);
    const plain = await stage.frameOf(world);
    for (const { geometry } of world.meshes) stretch(geometry, 0.01);
    const culling = await cullScene(renderer, world.scene);
    onTestFinished(culling.dispose);
    expect(world.meshes.filter((mesh) => isOnGpu(mesh))).toEqual([]);
    const culled = await stage.frameOf(world);
    expect(differing(culled.pixels, plain.pixels)).toBe(0);
    expect([culled.indexBindings < 20, culled.instances < 0.5 * plain.instances]).toEqual([true, true]);
  });

  test('takes geometry that three.js converts, a frame later', async () => {
    const geometry = (k) => {
      const shape = uniqueShape(k);
      return shape.setIndex(new THREE.BufferAttribute(Uint8Array.from(shape.index.array), 1));
    };
    const { step } = await sceneTwins(crowd({ geometry }));
    await step();
    const { plain, culled } = await step(({ sun }) => sun.translateX(0.1));
    expect(culled.indexBindings).toBeLessThan(0.2 * plain.indexBindings);
  });

  const USES = {
    'uploads a part of it': ({ middle }) =>
      Object.assign(stretch(middle.geometry, 2), { needsUpdate: true }).addUpdateRange(0, 30),
    'disposes of one attribute': ({ middle }) => stretch(middle.geometry, 2).dispose(),
    'disposes of it': ({ middle }) => stretch(middle.geometry, 2) && middle.geometry.dispose(),
    'draws it as lines': ({ middle, scene }) =>
      stretch(middle.geometry, 2) && scene.add(new THREE.Line(middle.geometry).translateZ(6)),
    'draws it in a bundle': ({ middle, scene }) => scene.add(new THREE.BundleGroup().add(middle.clone().translateZ(3))),
    'gives it instances': ({ middle, scene }) =>
      scene.add(new THREE.InstancedMesh(middle.geometry, middle.material, 2).translateZ(5)),
    'shares its positions': ({ middle, meshes }) =>
      meshes[190].geometry
        .setAttribute('position', middle.geometry.attributes.position)
        .setAttribute('normal', middle.geometry.attributes.normal)
        .setIndex(middle.geometry.index),
    'needs another of its attributes': ({ meshes }) => {
      const material = new THREE.MeshLambertMaterial({ map: checkers() });
      for (const mesh of meshes) mesh.material = material;
    },
  };

  test.each(Object.entries(USES))('keeps the picture when the app %s', async (_, use) => {
    const { step, culled } = await sceneTwins(crowd(unique));
    await step();
    expect(isOnGpu(culled.middle)).toBe(false);
    expectBatched(await step(use));
    expectBatched(await step(turn));
  });

  test('leaves alone what another pass keeps drawing by three.js', async () => {
    const world = field(crowd({ ...unique, after: noShadow }), renderer);
    onTestFinished((await cullScene(renderer, world.scene)).dispose);
    await stage.pixelsOf(world);
    onTestFinished(() => renderer.setOpaqueSort(null));
    const buffers = new Set();
    for (let frame = 0; frame < 100; frame++) {
      renderer.setOpaqueSort(frame % 2 ? null : (a, b) => a.id - b.id);
      world.draw();
      buffers.add(renderer.backend.get(world.middle.geometry.attributes.position).buffer);
    }
    expect(buffers.size).toBe(1);
  });

  test.each([true, false])('never takes the buffers of a bundle, recorded before the call: %s', async (isBefore) => {
    const after = ({ scene, middle }) => scene.add(new THREE.BundleGroup().add(middle.clone().translateZ(3)));
    const world = field(crowd({ ...unique, after }), renderer);
    if (isBefore) await stage.pixelsOf(world);
    onTestFinished((await cullScene(renderer, world.scene)).dispose);
    const first = await stage.pixelsOf(world);
    const bufferNow = () => renderer.backend.get(world.middle.geometry.attributes.position).buffer;
    const buffer = bufferNow();
    for (let frame = 0; frame < 140; frame++) world.draw();
    await nextFrame();
    expect([bufferNow() === buffer, differing(await stage.pixelsOf(world), first)]).toEqual([true, 0]);
  });

  test('does not write an array that three.js would convert, after its geometry was disposed of', async () => {
    const geometry = (k) => (k % 50 === 10 ? quantised(uniqueShape(k)) : uniqueShape(k));
    const { step } = await sceneTwins(crowd({ geometry, after: noShadow }), { minSize: 1e-9 });
    await step();
    await step(({ meshes, camera }) => {
      for (const [k, mesh] of meshes.entries()) {
        mesh.geometry.dispose();
        if (k % 50 !== 10) mesh.geometry = quantised(uniqueShape(k));
      }
      turn({ camera });
    });
  });

  test('lets an attribute be read back', async () => {
    const { step, culled } = await sceneTwins(crowd(unique));
    await step();
    const { position } = culled.middle.geometry.attributes;
    expect(new Float32Array(await renderer.getArrayBufferAsync(position))).toEqual(position.array);
  });
});

describe('what it costs', () => {
  test('a still frame makes and uploads nothing, and a moved mesh about its own row', async () => {
    const use = watchGpuUse();
    const world = field(crowd(unique), renderer);
    onTestFinished((await cullScene(renderer, world.scene)).dispose);
    const frame = () => use.during(() => nextFrame().then(() => stage.pixelsOf(world)));
    await frame();
    await frame();
    expect(await frame()).toEqual({ made: 0, uploaded: 0 });
    world.middle.rotateZ(1e-3);
    expect(await frame()).toEqual({ made: 0, uploaded: 100 });
  });

  test('memory stays level while meshes stream through, and is all given back', async () => {
    const use = watchGpuUse();
    const { renderer: own } = await createTestStage();
    const world = field(crowd({ ...unique, after: noShadow }), own);
    own.setRenderTarget(new THREE.RenderTarget(8, 8));
    const culling = await cullScene(own, world.scene);
    const held = [];
    for (let frame = 0; frame < 450; frame++) {
      for (let k = 10 * frame; k < 10 * frame + 10; k++) {
        const old = world.meshes[k % 400].removeFromParent();
        for (const each of [old.geometry, old.material]) each.dispose();
        world.meshes[k % 400] = Object.assign(old.clone(), { geometry: uniqueShape(k), material: ownMaterial(k) });
        world.parent.add(world.meshes[k % 400]);
      }
      world.draw();
      held.push(use.heldBytes());
    }
    expect(Math.max(...held.slice(300))).toBeLessThan(1.2 * Math.max(...held.slice(0, 200)));
    culling.dispose();
    await vi.waitFor(() => expect(use.heldBytes()).toBe(0), 20_000);
  });

  test.each([{}, { occlusion: true }])(
    'after compileAsync with %o, the first frame makes no pipeline',
    async (options) => {
      const own = await createTestStage();
      const world = field(crowd({ ...unique, after: noShadow }), own.renderer);
      onTestFinished((await cullScene(own.renderer, world.scene, options)).dispose);
      await own.pixelsOf({ draw: () => own.renderer.clear() });
      await own.renderer.compileAsync(world.scene, world.camera);
      const made = ['createRenderPipeline', 'createComputePipeline'].map((name) => vi.spyOn(GPUDevice.prototype, name));
      onTestFinished(() => made.map((spy) => spy.mockRestore()));
      const { bindings, indexBindings } = await own.frameOf(world);
      expect([bindings < 10, indexBindings < 20, ...made.map(({ mock }) => mock.calls.length)]).toEqual([
        true,
        true,
        0,
        0,
      ]);
    },
  );
});

describe('culling', () => {
  /** Meshes of radius 1 straight ahead, whose sizes halve from 0.4. */
  function row() {
    const scene = new THREE.Scene();
    const [geometry, material] = [
      new THREE.BoxGeometry().scale(...Array(3).fill(2 / Math.sqrt(3))),
      new THREE.MeshNormalMaterial(),
    ];
    const meshes = [0, 1, 2, 3].map((k) => new THREE.Mesh(geometry, material).translateZ(-2.5 * 2 ** k));
    const camera = new THREE.PerspectiveCamera(90);
    scene.add(...meshes);
    return { scene, meshes, draw: () => renderer.render(scene, camera) };
  }

  test('counts each mesh as one, even where they are too few for a batch', async () => {
    const world = row();
    const culling = await cullScene(renderer, world.scene);
    onTestFinished(culling.dispose);
    await stage.pixelsOf(world);
    expect(await culling.countDrawn(world.draw)).toBe(4);
    expect((await culling.report(world.draw)).left).toEqual(
      world.meshes.map((object) => ({ object, reason: LEFT.few })),
    );
  });

  test('takes minSize and levels, for the scene and for one mesh', async () => {
    const world = row();
    const culling = await cullScene(renderer, world.scene, { minSize: 0.07 });
    onTestFinished(culling.dispose);
    const triangles = async () =>
      (await stage.frameOf(world)).draws
        .flatMap(({ vertices, instances }) => Array(instances).fill(vertices / 3))
        .sort((a, b) => a - b);
    expect(await triangles()).toEqual([12, 12, 12]);
    const levels = [
      { geometry: new THREE.OctahedronGeometry(0.5), below: 0.3 },
      { geometry: new THREE.TetrahedronGeometry(0.5), below: 0.15 },
    ];
    for (const mesh of world.meshes) culling.configure(mesh, { levels });
    expect(await triangles()).toEqual([4, 8, 12]);
    culling.configure(world.meshes[3], { levels, minSize: 0 });
    expect(await triangles()).toEqual([4, 4, 8, 12]);
    const both = (before, after) => ({ before, after });
    expect(await culling.report(world.draw)).toMatchObject({
      objects: both(4, 4),
      triangles: both(48, 28),
      draws: both(4, 6),
      left: [],
    });
    culling.configure(world.meshes[0], { minSize: 0.5 });
    expect(await culling.countDrawn(world.draw)).toBe(3);
  });

  test.each(['software', 'hardware'])('leaves out what is behind a wall, with the %s tuning', async (tuning) => {
    const after = (world) => {
      noShadow(world);
      world.wall = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), new THREE.MeshNormalMaterial())
        .translateX(-8)
        .translateZ(3);
      world.scene.add(world.wall);
    };
    const { step, culling, culled } = await (await createTestStage()).sceneTwins(crowd({ ...unique, after }), {
      occlusion: true,
      tuning,
    });
    await step();
    const { instances, occluderDraws } = await culling.report(culled.draw);
    expect([instances.after < 0.35 * instances.before, instances.after > 10, occluderDraws > 0]).toEqual([
      true,
      true,
      true,
    ]);
    await step(({ wall }) => wall.translateX(-6));
  });

  test('leaves to three.js the meshes that the buffers of the device cannot take', async () => {
    const own = await createTestStage();
    const world = field(crowd({ after: noShadow }), own.renderer);
    const plain = await own.frameOf(world);
    const call = { caller: 'cullScene', options: {} };
    const { culling, session } = await startCulling(own.renderer, () => createAdapter(own.renderer), world.scene, call);
    onTestFinished(culling.dispose);
    session.culler.batches.mostEntries = 100;
    expect(differing(await own.pixelsOf(world), plain.pixels)).toBe(0);
    const { left, objects } = await culling.report(world.draw);
    expect(left.map(({ reason }) => reason)).toEqual(Array(objects.before - 100).fill(LEFT.tooMany));
  });

  test('believes maxDisplacement, and without it keeps what a material moves', async () => {
    const material = shared(
      () => new THREE.MeshNormalNodeMaterial({ positionNode: positionLocal.add(vec3(0.9, 0, 0)) }),
    );
    const parts = { material, each: (mesh) => Object.assign(mesh, { frustumCulled: false }), after: noShadow };
    expect((await (await sceneTwins(crowd(parts))).step()).culled.instances).toBe(400);
    expect((await (await sceneTwins(crowd(parts), { maxDisplacement: 0.9 })).step()).culled.instances).toBeLessThan(
      250,
    );
  });
});

describe('on a release that the tests do not run on', () => {
  async function cullAsUnknown(spoil) {
    const own = await createTestStage();
    const world = field(crowd({ after: (each) => each.parent.add(each.mesh) }), own.renderer);
    await nextFrame();
    const plain = await own.frameOf(world);
    spoil?.(own.renderer);
    const adapter = () => ({ ...createAdapter(own.renderer), isTested: false });
    const { culling } = await startCulling(own.renderer, adapter, world.scene, { caller: 'cullScene', options: {} });
    onTestFinished(culling.dispose);
    const culled = await own.frameOf(world);
    expect(differing(culled.pixels, plain.pixels)).toBe(0);
    return (await culling.report(world.draw)).left.map(({ reason }) => reason);
  }

  test('a probe finds that batches work', async () => {
    expect(await cullAsUnknown()).toEqual([]);
  });

  test('or that they do not, and then only instances are culled', async () => {
    const warnings = watchWarnings();
    const left = await cullAsUnknown(({ _background: background }) => {
      const { update } = background;
      Object.defineProperty(background, 'update', { get: () => update, set() {} });
    });
    expect([[...new Set(left)], warnings()]).toEqual([[LEFT.oldRelease], []]);
  });
});
