// What is drawn, and that it follows every change in the very next frame.
import * as pc from 'playcanvas';
import { expect, test, vi } from 'vitest';
import { frustumFromMatrix } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { mat4 } from 'wgpu-matrix';
import { apps, at, COLUMNS, COUNT, floats, IS_OLD, twins, wall } from './twins.js';

const UNSEEN = { isUnseen: true };

function countInView({ matrices, object, camera }) {
  const cube = { kind: 'obb', data: Float32Array.of(0, 0, 0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5) };
  const boxes = cpu.transformBounds(cube, matrices, { boundsIndex: new Uint32Array(COUNT) });
  const projection = mat4.perspective((50 * Math.PI) / 180, 1, camera.camera.nearClip, camera.camera.farClip);
  const toView = mat4.multiply(mat4.invert(camera.getWorldTransform().data), object.node.getWorldTransform().data);
  return cpu.cull(boxes, frustumFromMatrix(mat4.multiply(projection, toView))).length;
}

test('exactly the instances in view are drawn, from the first frame on, as the camera and parents move', async () => {
  // The default material, which is lit.
  const { culledStep, worlds } = await twins(({ object }) => (object.material = new pc.StandardMaterial()));
  for (const change of [
    undefined,
    ({ camera }) => camera.setPosition(7, -3, 14),
    ({ camera }) => camera.setEulerAngles(20, 65, 10),
    ({ camera }) => Object.assign(camera.camera, { nearClip: 14, farClip: 22 }),
    ({ parent }) => parent.setEulerAngles(0, 30, 45),
    ({ parent }) => parent.setLocalScale(-1.5, 0.7, 1),
    ({ object, add }) => object.node.reparent(add('other parent')),
  ]) {
    const { culled } = await culledStep(change);
    expect(culled.instances, `after ${change}`).toBe(countInView(worlds[1]));
  }
});

test('matrices, the count and the buffer can change', async () => {
  const { culledStep, step } = await twins();
  await culledStep();
  await culledStep(({ instances }) => instances.setData(wall(0.7)));
  await culledStep(({ instances }) => {
    instances.lock().set(at(0, 0, 6), 16 * 3);
    instances.unlock();
  });
  await culledStep(({ object }) => (object.instancingCount = 210.5));
  await culledStep(({ object }) => (object.instancingCount = COUNT));
  await culledStep((world) => {
    world.object.setInstancing(world.buffer(Float32Array.of(...wall(1), ...wall(-0.3), ...new Float32Array(16))));
    world.instances.destroy();
  });
  expect((await step(({ object }) => (object.instancingCount = 0))).culled.draws).toEqual([]);
  expect((await step(({ object }) => object.setInstancing(null))).culled.instances).toBe(1);
});

test('meshes can be added, hidden, disabled, removed and destroyed', async () => {
  const { culledStep } = await twins();
  await culledStep();
  await culledStep((world) => (world.second = world.addMesh('second', world.buffer(wall(1)))));
  await culledStep(({ object }) => (object.visible = false));
  await culledStep(({ object }) => (object.visible = true));
  await culledStep(({ second }) => (second.node.enabled = false));
  await culledStep(({ second }) => (second.node.enabled = true));
  await culledStep(({ addMesh, instances }) => addMesh('same buffer', instances).node.setPosition(0, 1, 1));
  await culledStep(({ second }) => second.node.remove() ?? second.node.destroy());
  await culledStep(({ object }) => object.node.destroy());
});

/** The first submit of `cullScene` is its read-back, which an upload made then overtakes. */
function afterNextSubmit({ device }, action) {
  const { queue } = device.wgpu;
  queue.submit = (commands) => {
    delete queue.submit;
    queue.submit(commands);
    action();
  };
}

// The old release cannot upload a part of a buffer.
test.skipIf(IS_OLD)('instances are culled by what was uploaded, whatever their array holds by now', async () => {
  const { culledStep } = await twins((world) => {
    // A size that is no multiple of 16 bytes, with the last instance in view.
    const elements = [floats('ATTR8', 1), ...COLUMNS];
    world.addMesh('odd', world.buffer(Float32Array.of(0, ...at(50, 0, 0), 0, ...at(1, 1, 4)), elements));
    world.matrices.set(wall(100));
    world.addMesh('refilled', world.buffer(world.matrices));
    const upload = () => {
      world.matrices.set(at(-1, -1, 4), 16);
      world.instances.unlock(64, 64);
    };
    if (world.app === apps[0]) upload();
    else afterNextSubmit(world, upload);
  });
  await culledStep();
  await culledStep(({ matrices }) => matrices.set(wall(0.5)), UNSEEN);
  await culledStep(({ instances }) => instances.unlock(64 * 200, 64 * 20));
  await culledStep((world) => {
    world.addMesh('later', world.buffer(world.matrices));
    world.matrices.fill(0);
  });
});

test('a mesh is bounded by what was uploaded, whatever its array holds by now', async () => {
  const clear = (mesh) => new Uint8Array(mesh.vertexBuffer.lock()).fill(0);
  const largeCube = ({ device }) => {
    const mesh = pc.Mesh.fromGeometry(device, new pc.BoxGeometry({ halfExtents: new pc.Vec3(1.7, 1.7, 1.7) }));
    clear(mesh);
    return mesh;
  };
  const { culledStep, step } = await twins((world) => {
    world.object.mesh = largeCube(world);
    world.spare = largeCube(world);
  });
  const first = await culledStep();
  const added = await culledStep((world) => (world.object.mesh = largeCube(world)), UNSEEN);
  expect(added.culled.instances).toBe(first.culled.instances);
  // A mesh that had no instances until now is drawn whole while it is read back.
  await step((world) => (world.object.mesh = world.spare), UNSEEN);
  await vi.waitUntil(async () => (await step(undefined, UNSEEN)).culled.instances < COUNT, { timeout: 60_000 });
  await culledStep(({ camera }) => camera.translate(1, 0, 0));
  // Only the first vertex is uploaded, so the cubes keep their other corners.
  await culledStep(({ spare }) => spare.vertexBuffer.unlock(0, 12));
});

test('a mesh of one point, whose buffer is shorter than a vec4, is read back too', async () => {
  const { culledStep } = await twins(({ object, device }) => {
    const mesh = new pc.Mesh(device);
    mesh.setPositions([0.5, 2, 3]);
    mesh.update(pc.PRIMITIVE_POINTS);
    object.mesh = mesh;
  });
  await culledStep();
});

const onceFrom = (emitterOf, event) => (world, upload) => emitterOf(world).once(event, upload);

test.each(
  [
    ["the app's postrender", onceFrom(({ app }) => app, 'postrender')],
    ["a camera's postrender", onceFrom(({ app }) => app.scene, 'postrender')],
    [
      'a pass of its own',
      ({ camera, device }, upload) => {
        camera.camera.afterPasses.push(Object.assign(new pc.FramePass(device), { execute: upload }));
      },
    ],
  ].slice(0, IS_OLD ? 2 : 3),
)('an upload from %s brings a mesh into view in that very frame', async (_, schedule) => {
  const { step, culledStep } = await twins(({ instances }) => instances.setData(wall(100)));
  expect((await step(undefined, UNSEEN)).culled.draws).toEqual([]);
  await culledStep((world) => schedule(world, () => world.instances.setData(wall())));
});

test("an upload from one of the engine's own methods brings a mesh into view in that very frame", async () => {
  const { step, culledStep } = await twins(({ instances }) => instances.setData(wall(100)));
  await step(undefined, UNSEEN);
  await culledStep(({ app, instances }) => {
    const { renderer } = app;
    renderer.renderForwardLayer = (...args) => {
      delete renderer.renderForwardLayer;
      renderer.renderForwardLayer(...args);
      instances.setData(wall());
    };
  });
});

test('an upload between a draw and its submit counts, as it does without culling', async () => {
  const { culledStep, step } = await twins();
  const late = (upload) => (world) => world.app.once('postrender', () => upload(world));
  await culledStep(late(({ instances }) => instances.setData(wall(9))));
  await culledStep(late(({ object }) => resize(object.mesh, 3)));
  await step(late(({ instances }) => instances.setData(wall(100))));
  await culledStep(late(({ instances }) => instances.setData(wall())));
  await step(late(({ instances }) => instances.setData(wall().map((value, k) => (k % 16 === 15 ? 3 : value)))));
});

/** Leaves the mesh's own `aabb` out of date. */
function resize(mesh, scale) {
  mesh.setPositions(new pc.BoxGeometry().positions.map((value) => scale * value));
  mesh.update(pc.PRIMITIVE_TRIANGLES, false);
}

test('geometry can be edited, replaced, drawn in part, without an index or as wires', async () => {
  const { culledStep } = await twins();
  const before = await culledStep();
  const after = await culledStep(({ object }) => resize(object.mesh, 3.5));
  expect(after.culled.instances).toBeGreaterThan(before.culled.instances);
  await culledStep(({ object, device }) => {
    const geometry = new pc.BoxGeometry({ yOffset: 6 });
    object.mesh = pc.Mesh.fromGeometry(device, geometry);
  });
  await culledStep(({ object }) => Object.assign(object.mesh.primitive[0], { base: 6, count: 18, baseVertex: 4 }));
  await culledStep(({ object }) => (object.renderStyle = pc.RENDERSTYLE_WIREFRAME));
  await culledStep(({ object, device }) => {
    const { positions, normals, indices } = new pc.BoxGeometry();
    const spread = (values) => indices.flatMap((index) => values.slice(3 * index, 3 * index + 3));
    object.mesh = pc.Mesh.fromGeometry(device, { positions: spread(positions), normals: spread(normals) });
    object.renderStyle = pc.RENDERSTYLE_SOLID;
    Object.assign(object.mesh.primitive[0], { base: 3, count: 30, baseVertex: 5 });
  });
});

test.each([
  ['normalized 16-bit integers', pc.TYPE_INT16, (value) => 0x7fff * value],
  ['16-bit floats', pc.TYPE_FLOAT16, pc.FloatPacking.float2Half],
])('interleaved positions of %s are bounded exactly', async (_, type, encode) => {
  const { culledStep, worlds } = await twins(({ object, buffer }) => {
    const { positions, normals } = new pc.BoxGeometry();
    const data = new ArrayBuffer(24 * 20);
    for (let vertex = 0; vertex < 24; vertex++) {
      const [from, to] = [3 * vertex, 3 * vertex + 3];
      new Float32Array(data, 20 * vertex).set(normals.slice(from, to));
      new Uint16Array(data, 20 * vertex + 12).set(positions.slice(from, to).map((value) => encode(value)));
    }
    const position = { semantic: 'POSITION', components: 4, type, normalize: type === pc.TYPE_INT16 };
    object.mesh.vertexBuffer = buffer(data, [floats('NORMAL', 3), position]);
    // Assigning it again tells the engine of the new format.
    Object.assign(object, { mesh: object.mesh });
  });
  const { culled } = await culledStep(({ camera }) => camera.setPosition(0.6, 0.6, 11));
  expect(culled.instances).toBe(countInView(worlds[1]));
});

test('instance colours and attributes follow their instances, which blend in the same order', async () => {
  const pack = (seed) => {
    const matrices = wall();
    const data = new Float32Array(18 * COUNT);
    for (let id = 0; id < COUNT; id++) {
      data.set([((id * seed) % 7) / 7, ...matrices.subarray(16 * id, 16 * id + 16)], 18 * id);
      new Uint8Array(data.buffer).set([id * seed, id * 91, id * 53, 255], 72 * id + 68);
    }
    return data;
  };
  const { culledStep, step } = await twins((world) => {
    const color = { semantic: 'ATTR9', components: 4, type: pc.TYPE_UINT8, normalize: true };
    world.instances = world.buffer(pack(37), [floats('ATTR8', 1), ...COLUMNS, color]);
    world.object.setInstancing(world.instances);
    resize(world.object.mesh, 3);
    const { material } = world.object;
    Object.assign(material, { blendType: pc.BLEND_NORMAL, opacity: 0.6, depthWrite: false });
    material.setAttribute('glow', 'ATTR8');
    material.setAttribute('tint', 'ATTR9');
    world.chunks({
      litUserDeclarationVS: 'attribute glow: f32;\nattribute tint: vec4f;\nvarying vTint: vec3f;',
      litUserMainEndVS: 'output.vTint = tint.rgb + glow;',
      litUserDeclarationPS: 'varying vTint: vec3f;',
      emissivePS: 'fn getEmission() { dEmission = vTint; }',
    });
  });
  await culledStep();
  await culledStep(({ instances }) => instances.setData(pack(11)));
  await culledStep(({ camera }) => camera.setPosition(17, 17, 10));
  expect((await step(({ camera }) => camera.setPosition(0, 40, 10))).culled.draws).toEqual([]);
});

test('a chunk may read the matrix from attributes of its own', async () => {
  const { culledStep } = await twins(({ object, buffer, chunks }) => {
    const names = ['right', 'up', 'back', 'place'];
    for (const [k, name] of names.entries()) object.material.setAttribute(name, `ATTR${8 + k}`);
    object.setInstancing(
      buffer(
        wall(),
        names.map((_, k) => floats(`ATTR${8 + k}`, 4)),
      ),
    );
    chunks({
      transformInstancingVS: `${names.map((name) => `attribute ${name}: vec4f;`).join('\n')}
        fn getModelMatrix() -> mat4x4f {
          let instance = mat4x4f(right, up, back, place);
          return uniform.matrix_model * instance;
        }`,
    });
  });
  await culledStep();
});

test('submits and dispatches do not grow with the meshes, and one wholly out of view costs no draw', async () => {
  const { culledStep } = await twins();
  const few = await culledStep();
  expect([few.culled.submits, few.culled.dispatches]).toEqual([few.plain.submits, 3]);
  await culledStep((world) => {
    world.tiles = Array.from({ length: 12 }, (_, k) => world.buffer(wall(k < 6 ? k / 6 : 40 + k)));
    for (const tile of world.tiles) world.addMesh('tile', tile);
  });
  const many = await culledStep(({ camera }) => camera.translate(0, 1, 0));
  expect([many.culled.submits, many.culled.dispatches]).toEqual([few.culled.submits, few.culled.dispatches]);
  expect([many.plain.draws.length, many.culled.draws.length]).toEqual([13, 7]);
  const back = await culledStep(({ tiles }) => {
    tiles[11].lock().set(at(0, 0, 6), 16 * (COUNT - 1));
    tiles[11].unlock();
  });
  expect(back.culled.draws.length).toBe(8);
});

test("the engine's own culling of whole meshes goes on", async () => {
  const { culledStep, step } = await twins(({ object, instances }) => {
    object.setInstancing(instances, true);
    object.node.render.customAabb = new pc.BoundingBox(pc.Vec3.ZERO, new pc.Vec3(5, 5, 1));
  });
  await culledStep();
  expect((await step(({ camera }) => camera.setPosition(15, 0, 10))).culled.draws).toEqual([]);
});
