// What is drawn whole, and what the list and the console say of it.
import glslangScript from '@babylonjs/core/assets/glslang/glslang.js?raw';
import glslangWasm from '@babylonjs/core/assets/glslang/glslang.wasm?url';
import twgslScript from '@babylonjs/core/assets/twgsl/twgsl.js?raw';
import twgslWasm from '@babylonjs/core/assets/twgsl/twgsl.wasm?url';
import * as pc from 'playcanvas';
import { expect, onTestFinished, test, vi } from 'vitest';
import { reasonsOf } from '../helpers/reasons.js';
import { at, COLUMNS, COUNT, createApp, floats, SIZE, twins, wall, watchWarnings } from './twins.js';

const SWAY = { litUserMainStartVS: 'vertex_position.x += 3.0;' };
const projecting = (statements) => ({
  transformVS: `fn getWorldPosition() -> vec3f { return dPositionW; }
    fn getPosition() -> vec4f {
      dModelMatrix = getModelMatrix();
      dPositionW = (dModelMatrix * vec4f(vertex_position.xyz, 1.0)).xyz;
      ${statements}
    }`,
});

function useShaderMaterial({ object }) {
  object.material = new pc.ShaderMaterial({
    uniqueName: 'grid',
    attributes: { corner: 'POSITION', place: 'ATTR15' },
    vertexWGSL: `attribute corner: vec3f;
      attribute place: vec4f;
      @vertex fn vertexMain(input: VertexInput) -> VertexOutput {
        var output: VertexOutput;
        output.position = vec4f((corner.xy + place.xy) / 22.0, 0.5, 1.0);
        return output;
      }`,
    fragmentWGSL: `@fragment fn fragmentMain(input: FragmentInput) -> FragmentOutput {
        var output: FragmentOutput;
        output.color = vec4f(1.0, 0.0, 0.0, 1.0);
        return output;
      }`,
  });
}

function placeByPoints({ object, buffer, chunks }) {
  const points = wall().filter((_, k) => k % 16 >= 12);
  object.setInstancing(buffer(points, [floats('ATTR12', 4)]));
  object.material.setAttribute('place', 'ATTR12');
  chunks({
    transformInstancingVS: `attribute place: vec4f;
      fn getModelMatrix() -> mat4x4f { return mat4x4f(vec4f(1, 0, 0, 0), vec4f(0, 1, 0, 0), vec4f(0, 0, 1, 0), place); }`,
  });
}

function addSkin({ object, device }) {
  object.mesh = pc.Mesh.fromGeometry(device, {
    ...new pc.BoxGeometry(),
    blendIndices: new Array(96).fill(0),
    blendWeights: new Array(96).fill(0.25),
  });
  object.mesh.skin = new pc.Skin(device, [new pc.Mat4()], ['bone']);
  object.skinInstance = new pc.SkinInstance(object.mesh.skin);
  object.skinInstance.bones = [object.node];
  object.instancingCount = 3;
}

/** Counting the instances needs COPY_SRC. */
const argumentBuffer = (device, bytes) =>
  new pc.StorageBuffer(device, bytes, pc.BUFFERUSAGE_INDIRECT | pc.BUFFERUSAGE_COPY_SRC | pc.BUFFERUSAGE_COPY_DST);

function drawIndirectly(world) {
  const { device } = world;
  device.indirectDrawBuffer.destroy();
  device._indirectDrawBuffer = argumentBuffer(device, 20 * device.maxIndirectDrawCount);
  world.draw = () => {
    const slot = world.device.getIndirectDrawSlot();
    world.device.indirectDrawBuffer.write(20 * slot, Uint32Array.of(36, 230, 0, 0, 0));
    world.object.setIndirect(null, slot);
    world.app.render();
  };
}

function lookThroughHeadset({ camera }) {
  const projection = new pc.Mat4().setPerspective(50, 1, 0.1, 100).data;
  const view = new pc.RenderView();
  view.setView(projection, at(8, 0, 10));
  view.setViewport(0, 0, SIZE, SIZE);
  camera.camera.camera.xrViews = [view];
}

test.each([
  ['a ShaderMaterial', /ShaderMaterial/, useShaderMaterial],
  ['a chunk that moves vertices', /Pass maxDisplacement/, ({ chunks }) => chunks(SWAY)],
  [
    'a chunk that works on the screen',
    /on the screen/,
    ({ chunks }) => chunks({ litUserMainEndVS: 'output.position.w *= 3.0;' }),
  ],
  ['a format with no matrix', /not placed by a matrix/, placeByPoints],
  [
    'columns out of order',
    /not placed by a matrix/,
    ({ object, buffer }) => object.setInstancing(buffer(wall(), [COLUMNS[1], COLUMNS[2], COLUMNS[0], COLUMNS[3]])),
  ],
  [
    'instancing with no buffer',
    /no instance buffer/,
    ({ object }) => {
      object.setInstancing(true);
      object.instancingCount = 3;
    },
  ],
  ['a skin', /skinned/, addSkin],
  ['an indirect draw', /indirect draw arguments of its own/, drawIndirectly],
  [
    'a multi-draw',
    /indirect draw arguments of its own/,
    ({ object }) => {
      const commands = object.setMultiDraw(null, 1);
      commands.impl.storage = argumentBuffer(object.mesh.device, 20);
      commands.add(0, 18, 230, 0);
      commands.update(1);
    },
  ],
  [
    'matrices that the GPU may write',
    /instance data is in a storage buffer/,
    ({ object, buffer, device }) => {
      const instances = buffer(wall(100), undefined, { storage: true });
      device.wgpu.queue.writeBuffer(instances.impl.buffer, 0, wall());
      object.setInstancing(instances);
    },
  ],
  [
    'positions that the GPU may write',
    /positions are in a storage buffer/,
    ({ object, device }) => (object.mesh = pc.Mesh.fromGeometry(device, new pc.BoxGeometry(), { storageVertex: true })),
  ],
  [
    'a projective matrix',
    /last row/,
    ({ instances }) => instances.setData(wall().map((value, k) => (k % 16 === 15 ? 3 : value))),
  ],
  ['XR', /XR/, lookThroughHeadset],
])('with %s a mesh is drawn whole, listed, and warned of once', async (_, cause, customise) => {
  const warnings = watchWarnings();
  const { step, culling, worlds } = await twins(customise);
  const { plain, culled } = await step();
  expect(culled.draws).toEqual(plain.draws);
  await step(undefined, { isUnseen: true });
  expect(culling.bypassed.map(({ object }) => object === worlds[1].object)).toEqual([true]);
  const [{ reason }] = culling.bypassed;
  expect(reason).toMatch(cause);
  expect(reason).toMatch(/^[a-z].*\. [A-Z].*\.$/);
  expect(warnings()).toEqual([`cullScene does not cull "wall", because ${reason}`]);
});

/** For tests that change or upset the device. */
async function createPair(deviceType = 'webgpu') {
  const pair = [await createApp(deviceType), await createApp(deviceType)];
  for (const app of pair) onTestFinished(() => app.destroy());
  return pair;
}

/** The engine's package lacks the compilers for GLSL, and Babylon's has them. Their globals would disturb its own tests. */
async function loadCompilers() {
  const loaded = {};
  for (const script of [glslangScript, twgslScript]) new Function('self', script)(loaded);
  return { glslang: await loaded.glslang(glslangWasm), twgsl: await loaded.twgsl(twgslWasm) };
}

test('a material with only GLSL chunks is drawn whole', async () => {
  watchWarnings();
  const compilers = await loadCompilers();
  const pair = await createPair();
  for (const app of pair) Object.assign(app.graphicsDevice, compilers);
  const useGlsl = ({ object, chunks }) => {
    object.material.getShaderChunks('glsl').set('litUserMainEndVS', 'gl_Position.w *= 3.0;');
    chunks({});
  };
  const { step, culling } = await twins(useGlsl, undefined, pair);
  expect((await step()).culled.instances).toBe(COUNT);
  expect(reasonsOf(culling)).toEqual([expect.stringMatching(/only GLSL chunks/)]);
});

test('an instance buffer too large to bind is drawn whole', async () => {
  watchWarnings();
  const useLargeBuffer = ({ object, buffer, device }) => {
    const matrices = new Float32Array(device.wgpu.limits.maxStorageBufferBindingSize / 4 + 16);
    matrices.set(wall());
    object.setInstancing(buffer(matrices));
    object.instancingCount = COUNT;
  };
  const { step, culling } = await twins(useLargeBuffer, undefined, await createPair(pc.DEVICETYPE_WEBGPU_BARE));
  expect((await step()).culled.instances).toBe(COUNT);
  expect(reasonsOf(culling)).toEqual([expect.stringMatching(/maxStorageBufferBindingSize/)]);
});

function removePositions({ object, buffer }) {
  object.mesh.vertexBuffer = buffer(Float32Array.from(new pc.BoxGeometry().normals), [floats('NORMAL', 3)]);
  Object.assign(object, { mesh: object.mesh });
}

const overcount = ({ object }) => (object.instancingCount = COUNT + 1);

test.each([
  ['no positions', removePositions, ['Vertex attribute slot 0', 'Invalid RenderPipeline'], /positions are missing/],
  ['a count past the end of its buffer', overcount, ['Instance range'], /its count is more/],
])('a mesh with %s fails as it does without culling, and the list says why', async (_, spoil, messages, cause) => {
  watchWarnings();
  const errors = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => errors.mockRestore());
  const { culling, worlds } = await twins(spoil, undefined, await createPair());
  for (const { draw } of worlds) {
    errors.mockClear();
    draw();
    // The engine prints them late, and one that is left over would fail the next test.
    for (const message of messages)
      await vi.waitFor(() => expect(errors.mock.calls.map(([text]) => text).join()).toContain(message), 60_000);
  }
  expect(reasonsOf(culling)).toEqual([expect.stringMatching(cause)]);
});

test('the list is the current state, and other meshes are culled meanwhile', async () => {
  watchWarnings();
  const { step, culledStep, culling } = await twins((world) => world.addMesh('other', world.buffer(wall(1))));
  const names = () => culling.bypassed.map(({ object }) => object.node.name);
  await culledStep();
  const { culled } = await step(({ chunks }) => chunks(SWAY));
  expect([names(), culled.draws.map(({ instances }) => instances === COUNT).sort()]).toEqual([['wall'], [false, true]]);
  await culledStep(({ object }) => (object.visible = false));
  await step(({ object }) => (object.visible = true));
  expect(names()).toEqual(['wall']);
  await culledStep(({ chunks }) => chunks({ litUserMainStartVS: '' }));
  await step(({ chunks }) => chunks(SWAY));
  await culledStep(({ object }) => object.node.destroy());
});

test("a chunk that replaces the engine's own for all materials is seen", async () => {
  watchWarnings();
  const { step, culling } = await twins(({ device, object }) => {
    const chunks = pc.ShaderChunks.get(device, 'wgsl');
    chunks.set('litUserMainStartVS', 'vertex_position.y += 3.0;');
    onTestFinished(() => chunks.set('litUserMainStartVS', ''));
    object.material.setDefine('NOT_CACHED', true);
  });
  await step();
  expect(culling.bypassed[0].reason).toMatch(/moves vertices/);
});

test.each([
  ["before the instance's matrix", SWAY, 2, 3],
  [
    'in the world',
    projecting('dPositionW.y -= 1.0; return uniform.matrix_viewProjection * vec4f(dPositionW, 1.0);'),
    0.2,
    1,
  ],
])('maxDisplacement covers vertices that move %s', async (_, moving, scale, maxDisplacement) => {
  const { culledStep } = await twins(
    ({ chunks, parent, camera }) => {
      chunks(moving);
      parent.setLocalScale(scale, scale, scale);
      camera.setPosition(16 * scale, 4 * scale, 8 * scale);
    },
    { maxDisplacement },
  );
  await culledStep();
  await culledStep(({ camera }) => camera.setPosition(-16 * scale, -22 * scale, 8 * scale));
});

test('a chunk that reads the instance index sees the original one', async () => {
  const { culledStep } = await twins(({ chunks }) =>
    chunks({
      litUserDeclarationVS: 'varying vShade: f32;',
      litUserMainEndVS: 'output.vShade = f32(pcInstanceIndex % 7u) / 7.0;',
      litUserDeclarationPS: 'varying vShade: f32;',
      emissivePS: 'fn getEmission() { dEmission = vec3f(vShade); }',
    }),
  );
  await culledStep();
  await culledStep(({ camera }) => camera.translate(3, 1, 0));
});

test('maxDisplacement does not cover work on the screen, and costs plain materials nothing', async () => {
  watchWarnings();
  const { step, culledStep, culling } = await twins(undefined, { maxDisplacement: 50 });
  await culledStep();
  await step(({ chunks }) => chunks({ litUserMainEndVS: 'output.position.w *= 3.0;' }));
  expect(culling.bypassed[0].reason).toMatch(/on the screen/);
});
