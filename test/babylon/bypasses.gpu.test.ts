// What is drawn whole, and what is said about it.
import { BakedVertexAnimationManager } from '@babylonjs/core/BakedVertexAnimation/bakedVertexAnimationManager.js';
import { Bone } from '@babylonjs/core/Bones/bone.js';
import { Skeleton } from '@babylonjs/core/Bones/skeleton.js';
import { Buffer, VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { StorageBuffer } from '@babylonjs/core/Buffers/storageBuffer.js';
import { ComputeShader } from '@babylonjs/core/Compute/computeShader.js';
import '@babylonjs/core/Engines/WebGPU/Extensions/engine.computeShader.js';
import { ShaderMaterial } from '@babylonjs/core/Materials/shaderMaterial.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import { MorphTarget } from '@babylonjs/core/Morph/morphTarget.js';
import { MorphTargetManager } from '@babylonjs/core/Morph/morphTargetManager.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { reasonsOf } from '../helpers/reasons.js';
import { captureWarnings } from '../helpers/warnings.js';
import { addPlugin, at, BOX, boxes, COUNT, colors, IS_OLD, scatter, sharedEngine, turn, twins } from './twins.js';

const plugin = (name, vertex) => (mesh) => addPlugin(mesh.material, name, { vertex });
const shift = Matrix.Translation(6, 0, 0);

function skin(mesh, scene) {
  mesh.skeleton = new Skeleton('skeleton', 'skeleton', scene);
  new Bone('bone', mesh.skeleton, null, shift, null, Matrix.Identity());
  const perVertex = (values) => Array(24).fill(values).flat();
  mesh.setVerticesData('matricesIndices', perVertex([0, 0, 0, 0]));
  mesh.setVerticesData('matricesWeights', perVertex([1, 0, 0, 0]));
}

/** A material of one's own, with these statements after the engine's for instances. */
const shaderMaterial = (statements) => (mesh, scene) => {
  const vertexSource = `
    #include<sceneUboDeclaration>
    #include<meshUboDeclaration>
    #include<instancesDeclaration>
    attribute position: vec3f;
    @vertex fn main(input: VertexInputs) -> FragmentInputs {
      #include<instancesVertex>
      ${statements}
    }`;
  const fragmentSource = `
    @fragment fn main(input: FragmentInputs) -> FragmentOutputs { fragmentOutputs.color = vec4f(fract(input.position.zzz * 99), 1); }`;
  const options = { attributes: ['position'], uniformBuffers: ['Scene', 'Mesh'], shaderLanguage: 1 };
  mesh.material = new ShaderMaterial('own', scene, { vertexSource, fragmentSource }, options);
};

function useGlsl(mesh, scene) {
  const vertexSource = `
    attribute vec3 position;
    ${[0, 1, 2, 3].map((k) => `attribute vec4 world${k};`).join('\n')}
    uniform mat4 viewProjection;
    void main() { gl_Position = viewProjection * mat4(world0, world1, world2, world3) * vec4(position, 1.0); }`;
  const fragmentSource = 'void main() { gl_FragColor = vec4(1.0); }';
  const options = { attributes: ['position'], uniforms: ['viewProjection'] };
  mesh.material = new ShaderMaterial('glsl', scene, { vertexSource, fragmentSource }, options);
}

/** Moves every instance in each frame, among the engine's own commands. */
function moveOnGpu(scene, bind) {
  const computeSource = `
    @group(0) @binding(0) var<storage, read_write> matrices: array<mat4x4f>;
    @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { matrices[id.x][3].x += 4; }`;
  const bindingsMapping = { matrices: { group: 0, binding: 0 } };
  const shader = new ComputeShader('move', scene.getEngine(), { computeSource }, { bindingsMapping });
  shader.setStorageBuffer('matrices', bind);
  scene.addIsReadyCheck(shader);
  scene.onBeforeRenderObservable.add(() => shader.dispatch(COUNT));
}

const CASES = {
  'a plugin that moves positions': [
    /^its material moves vertices/,
    plugin('Shift', { CUSTOM_VERTEX_UPDATE_POSITION: 'positionUpdated.x += 3;' }),
  ],
  'a plugin that moves world positions through a pointer': [
    /^its material moves vertices/,
    plugin('Pointer', { CUSTOM_VERTEX_UPDATE_WORLDPOS: 'let place = &worldPos; (*place).x += 3;' }),
  ],
  'a plugin that moves clip positions in a function': [
    /^its shader does not place/,
    plugin('Squeeze', {
      CUSTOM_VERTEX_DEFINITIONS: 'fn squeeze() { vertexOutputs.position.x *= 0.3; }',
      CUSTOM_VERTEX_MAIN_END: 'squeeze();',
    }),
  ],
  'a plugin that repeats a stock statement': [
    /^its material moves vertices/,
    plugin('Again', { CUSTOM_VERTEX_UPDATE_WORLDPOS: 'worldPos = mesh.world * worldPos;' }),
  ],
  'a shader material that places vertices in its own way': [
    /^its shader does not place/,
    shaderMaterial('vertexOutputs.position = scene.viewProjection * finalWorld * vec4f(1.5 * input.position, 1);'),
  ],
  'a material in GLSL': [/^its shader is written in GLSL/, useGlsl],
  skinning: [/^a skeleton/, skin],
  'baked animation': [
    /^a baked animation/,
    (mesh, scene) => {
      skin(mesh, scene);
      const frames = Float32Array.from(
        Array(4)
          .fill([...shift.m])
          .flat(),
      );
      const texture = RawTexture.CreateRGBATexture(frames, 8, 2, scene, false, false, 1, 1);
      mesh.bakedVertexAnimationManager = Object.assign(new BakedVertexAnimationManager(scene), { texture });
      mesh.thinInstanceSetBuffer('bakedVertexAnimationSettingsInstanced', new Float32Array(4 * COUNT).fill(1), 4);
    },
  ],
  'morph targets': [
    /^morph targets/,
    (mesh, scene) => {
      const target = new MorphTarget('large', 1, scene);
      target.setPositions(mesh.getVerticesData('position').map((value) => 3 * value));
      const manager = new MorphTargetManager(scene);
      manager.addTarget(target);
      mesh.morphTargetManager = manager;
    },
  ],
  'a matrix that is not affine': [
    /^the last row of one of its matrices/,
    (mesh) => {
      const matrices = scatter();
      matrices.set([-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, -4, 0.9], 16 * 200);
      mesh.thinInstanceSetBuffer('matrix', matrices);
    },
  ],
  'a buffer too large to bind': [
    /^one of its buffers is empty or larger/,
    (mesh, scene) => {
      const floats = new Float32Array(scene.getEngine()._device.limits.maxStorageBufferBindingSize / 4 + 4);
      floats.set(colors());
      mesh.thinInstanceSetBuffer('color', floats, 4);
    },
  ],
  'a scene block of its own, with a wider view': [
    /^its pass binds matrices of its own/,
    (mesh, scene) => {
      const block = scene.createSceneUniformBuffer('wide');
      onTestFinished(() => block.dispose());
      block.updateMatrix('viewProjection', Matrix.OrthoLH(50, 20, -30, 30, true));
      block.update();
      mesh.onBeforeDrawObservable.add(() => mesh.subMeshes[0].effect.bindUniformBuffer(block.getBuffer(), 'Scene'));
    },
  ],
  'matrices in a storage buffer': [
    /^its instance data is in a storage buffer/,
    (mesh, scene) => {
      const storage = new StorageBuffer(scene.getEngine(), 64 * COUNT, 11);
      onTestFinished(() => storage.dispose());
      storage.update(scatter());
      const buffer = new Buffer(scene.getEngine(), storage.getBuffer(), false, 16, false, true);
      for (let k = 0; k < 4; k++) mesh.setVerticesBuffer(buffer.createVertexBuffer(`world${k}`, 4 * k, 4));
      moveOnGpu(scene, storage);
    },
  ],
  "a compute shader on the engine's own matrix buffer": [
    /^its instance data is in a storage buffer/,
    (mesh, scene) => moveOnGpu(scene, mesh.getVertexBuffer('world0').getBuffer()),
  ],
  'indirect arguments of its own': [
    /^it has indirect draw arguments/,
    (mesh, scene) => {
      const args = new StorageBuffer(scene.getEngine(), 20, 67);
      onTestFinished(() => args.dispose());
      args.update(Uint32Array.of(BOX, COUNT, 0, 0, 0));
      mesh.subMeshes[0].setIndirectDrawBuffer(args.getBuffer(), 0, scene.activeCamera.renderPassId);
    },
  ],
};

if (IS_OLD) delete CASES['indirect arguments of its own'];

describe('drawn whole, listed and warned of once', () => {
  test.each(Object.keys(CASES))('%s', async (name) => {
    const [reason, prepare] = CASES[name];
    const warnings = captureWarnings();
    const { frame, culled, culling } = await twins(({ scene }) => {
      const mesh = boxes(scene);
      prepare(mesh, scene);
      boxes(scene, scatter(20, 2));
      return { mesh };
    });
    for (const change of [undefined, turn]) {
      const { draws } = (await frame(change)).culled;
      const counts = draws.map(({ instances }) => instances).sort((a, b) => b - a);
      expect([counts[0], counts[1] < 20]).toEqual([COUNT, true]);
    }
    expect(culling.bypassed).toHaveLength(1);
    expect(culling.bypassed[0].object === culled.mesh).toBe(true);
    expect(culling.bypassed[0].reason).toMatch(reason);
    expect(culling.bypassed[0].reason).toMatch(/^[a-z].*\. [A-Z].*\.$/);
    expect(warnings()).toEqual([`cullScene does not cull "boxes", because ${culling.bypassed[0].reason}`]);
  });

  test('snapshot rendering, while it is on', async () => {
    captureWarnings();
    onTestFinished(() => Object.assign(sharedEngine, { snapshotRendering: false }));
    const { frame, culledFrame, culling } = await twins(({ scene }) => void boxes(scene));
    await culledFrame();
    // Each scene records a frame, and replays it from elsewhere.
    await frame(async (world) => {
      sharedEngine.snapshotRendering = true;
      sharedEngine.beginFrame();
      world.scene.render();
      sharedEngine.endFrame();
      turn(world);
    });
    expect(reasonsOf(culling)).toEqual([expect.stringMatching(/^snapshot rendering/)]);
    sharedEngine.snapshotRendering = false;
    await culledFrame(turn);
  });

  test('a buffer from the frame in which a compute shader first gets it', async () => {
    captureWarnings();
    const { frame, culledFrame } = await twins(({ scene }) => ({ mesh: boxes(scene) }));
    await culledFrame();
    const moved = await frame(({ mesh, scene }) => moveOnGpu(scene, mesh.getVertexBuffer('world0').getBuffer()));
    expect(moved.culled.boxes).toBe(COUNT);
  });

  test('the list follows the scene', async () => {
    const warnings = captureWarnings();
    const { frame, culling } = await twins(({ scene }) => {
      const meshes = ['a', 'b', 'c'].map((name, seed) => boxes(scene, scatter(50, seed), { name }));
      for (const mesh of meshes) CASES['a plugin that moves positions'][1](mesh);
      return { meshes, plainMaterial: boxes(scene).material };
    });
    const namesAfter = async (change) => {
      await frame(change);
      return culling.bypassed.map(({ object }) => object.name).sort();
    };
    expect(await namesAfter()).toEqual(['a', 'b', 'c']);
    expect(await namesAfter(({ meshes }) => meshes[0].dispose())).toEqual(['b', 'c']);
    expect(await namesAfter((world) => Object.assign(world.meshes[1], { material: world.plainMaterial }))).toEqual([
      'c',
    ]);
    expect(warnings()).toHaveLength(1);
  });
});

describe('culled all the same', () => {
  test.each([
    ['before the matrices', 'Shift', { CUSTOM_VERTEX_UPDATE_POSITION: 'positionUpdated.x += 3;' }, 1],
    ['after them', 'Push', { CUSTOM_VERTEX_UPDATE_WORLDPOS: 'worldPos.x += 3;' }, 0.25],
  ])('with maxDisplacement, a plugin that moves vertices %s', async (_, name, vertex, scale) => {
    const build = ({ scene }) => {
      const mesh = boxes(scene, scatter(COUNT, 1, { reach: 40 / scale }));
      mesh.scaling.setAll(scale);
      plugin(name, vertex)(mesh);
    };
    const { culledFrame } = await twins(build, { maxDisplacement: 3 });
    for (let k = 0; k < 3; k++) await culledFrame(turn);
  });

  test.each([
    [
      'a plugin that reads the instance index',
      plugin('ById', { CUSTOM_VERTEX_MAIN_END: 'vertexOutputs.vNormalW.y = sin(f32(input.instanceIndex));' }),
    ],
    [
      'matrices with other data between them',
      (mesh, scene) => {
        const [matrices, rows] = [scatter(), new Float32Array(20 * COUNT)];
        for (let id = 0; id < COUNT; id++) rows.set(matrices.subarray(16 * id, 16 * id + 16), 20 * id);
        const buffer = new Buffer(scene.getEngine(), rows, false, 20, false, true);
        for (let k = 0; k < 4; k++) mesh.setVerticesBuffer(buffer.createVertexBuffer(`world${k}`, 4 * k, 4));
      },
    ],
    [
      'positions of 32-bit integers',
      (mesh, scene) => {
        const corners = Int32Array.from(mesh.getVerticesData('position'), Math.sign);
        mesh.setVerticesBuffer(new VertexBuffer(scene.getEngine(), corners, 'position', { size: 3 }), true, 24);
      },
    ],
  ])('%s', async (_, prepare) => {
    const { culledFrame } = await twins(({ scene }) => void prepare(boxes(scene), scene));
    await culledFrame();
    await culledFrame(turn);
  });

  test('a shader material that places vertices as the stock ones do', async () => {
    const { culledFrame } = await twins(({ scene }) => {
      const stock = 'vertexOutputs.position = scene.viewProjection * finalWorld * vec4f(vertexInputs.position, 1.0);';
      shaderMaterial(stock)(boxes(scene), scene);
    });
    await culledFrame();
  });

  test('skinning on the CPU', async () => {
    const { culledFrame } = await twins(({ scene }) => {
      const mesh = boxes(scene, null);
      skin(mesh, scene);
      mesh.computeBonesUsingShaders = false;
      mesh.thinInstanceSetBuffer('matrix', scatter());
    });
    await culledFrame();
    await culledFrame(turn);
  });

  test('matrices of zeros, and with NaN', async () => {
    const { frame, culling } = await twins(({ scene }) => {
      boxes(scene, Float32Array.of(...at([0, 0, 5], [0, 0, -5], [Number.NaN, 0, -5]), ...Array(16).fill(0)));
    });
    expect((await frame()).culled.boxes).toBeLessThan(4);
    expect(culling.bypassed).toEqual([]);
  });
});
