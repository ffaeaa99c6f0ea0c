// Meshes, their data, and what changes from frame to frame.
import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { MultiMaterial } from '@babylonjs/core/Materials/multiMaterial.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { Matrix } from '@babylonjs/core/Maths/math.vector.js';
import { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { ToHalfFloat } from '@babylonjs/core/Misc/textureTools.js';
import { describe, expect, test, vi } from 'vitest';
import { frustumFromMatrix } from 'webgpu-broadphase';
import * as cpu from 'webgpu-broadphase/cpu';
import { addPlugin, at, BOX, boxes, COUNT, colors, scatter, turn, twins } from './twins.js';

const scaled = (mesh, factor) => mesh.getVerticesData('position').map((value) => value * factor);

describe('what is drawn', () => {
  test('exactly the instances in the frustum, from the first frame on', async () => {
    const { culled, culledFrame } = await twins(({ scene }) => ({ mesh: boxes(scene) }));
    const local = { kind: 'obb', data: Float32Array.of(0, 0, 0, 0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5) };
    const volumes = cpu.transformBounds(local, scatter(), { boundsIndex: new Uint32Array(COUNT) });
    for (const change of [undefined, turn, turn]) {
      const frames = await culledFrame(change);
      const frustum = frustumFromMatrix(culled.scene.getTransformMatrix().m);
      expect([frames.plain.boxes, frames.culled.boxes]).toEqual([COUNT, cpu.cull(volumes, frustum).length]);
    }
  });

  test('PBR with instance colours', async () => {
    const { culledFrame } = await twins(({ scene }) => {
      const mesh = boxes(scene);
      // The stock table is decoded later, outside any frame, which can spoil a frame of another test.
      scene.environmentBRDFTexture = RawTexture.CreateRGBATexture(Uint8Array.of(0, 255, 0, 255), 1, 1, scene, false);
      mesh.material = Object.assign(new PBRMaterial('pbr', scene), { metallic: 0, roughness: 1 });
      mesh.thinInstanceSetBuffer('color', colors(), 4, false);
      return { mesh };
    });
    await culledFrame();
    await culledFrame(({ mesh }) => mesh.thinInstancePartialBufferUpdate('color', colors(200, 5), 40));
  });

  test('custom attributes: floats, bytes, and one far into its buffer', async () => {
    const { culledFrame } = await twins(({ scene, engine }) => {
      const mesh = boxes(scene);
      addPlugin(mesh.material, 'Tints', {
        attributes: ['red', 'green', 'blue'],
        vertex: {
          CUSTOM_VERTEX_DEFINITIONS:
            'attribute red: f32;\nattribute green: vec4f;\nattribute blue: vec2f;\nvarying tint: vec3f;',
          CUSTOM_VERTEX_MAIN_END: 'vertexOutputs.tint = vec3f(input.red, input.green.y, input.blue.y);',
        },
        fragment: {
          CUSTOM_FRAGMENT_DEFINITIONS: 'varying tint: vec3f;',
          CUSTOM_FRAGMENT_MAIN_END: 'fragmentOutputs.color = vec4f(fragmentInputs.tint, 1);',
        },
      });
      mesh.thinInstanceSetBuffer('red', colors(), 1, false);
      const bytes = Uint8Array.from(colors(COUNT, 3), (value) => 255 * value);
      mesh.setVerticesBuffer(new VertexBuffer(engine, bytes, 'green', { size: 4, instanced: true, normalized: true }));
      mesh.setVerticesBuffer(new VertexBuffer(engine, colors(), 'blue', { size: 2, offset: 600, instanced: true }));
      return { mesh };
    });
    await culledFrame();
    await culledFrame(({ mesh }) => mesh.thinInstanceSetBuffer('red', colors(COUNT, 9), 1));
  });

  test('sub-meshes, and blended instances in their order with both sides', async () => {
    const { frame, culling } = await twins(({ scene }) => {
      const mesh = boxes(scene);
      const glass = new StandardMaterial('glass', scene);
      Object.assign(glass, { alpha: 0.5, backFaceCulling: false, separateCullingPass: true });
      mesh.material = Object.assign(new MultiMaterial('both', scene), { subMaterials: [mesh.material, glass] });
      mesh.subMeshes = [];
      new SubMesh(0, 0, 24, 0, 12, mesh);
      new SubMesh(1, 0, 24, 12, 24, mesh);
      mesh.thinInstanceSetBuffer('color', colors(), 4);
    });
    const { plain, culled } = await frame();
    expect(culled.draws.map(({ vertices }) => vertices)).toEqual([12, 24, 24]);
    expect(culled.instances).toBeLessThan(plain.instances / 3);
    expect(culling.bypassed).toEqual([]);
  });

  test('without an index, as a wireframe and as points', async () => {
    const { frame } = await twins(({ scene }) => {
      const [loose, wires, points] = [1, 2, 3].map(() => boxes(scene, null));
      loose.convertToUnIndexedMesh();
      wires.material.wireframe = true;
      points.material.pointsCloud = true;
      for (const [seed, mesh] of [loose, wires, points].entries())
        mesh.thinInstanceSetBuffer('matrix', scatter(99, seed));
    });
    const { plain, culled } = await frame();
    expect(culled.draws.map(({ vertices }) => vertices)).toEqual(plain.draws.map(({ vertices }) => vertices));
    expect(culled.draws.map(({ instances }) => instances > 0 && instances < 33)).toEqual([true, true, true]);
  });

  test('interleaved positions, whose last vertices the engine does not count', async () => {
    const { frame } = await twins(({ scene, engine }) => {
      const mesh = boxes(scene, null);
      const [normals, positions] = ['normal', 'position'].map((kind) => [...mesh.getVerticesData(kind)]);
      positions[3 * 23] = -9;
      const rows = Array.from({ length: 24 }, (_, k) =>
        [normals, positions].flatMap((all) => all.slice(3 * k, 3 * k + 3)),
      );
      mesh.setVerticesBuffer(new VertexBuffer(engine, rows.flat(), 'position', { stride: 6, offset: 3, size: 3 }));
      mesh.material.backFaceCulling = false;
      mesh.thinInstanceSetBuffer('matrix', at([7, -1, 6], [0, 0, -5]));
    });
    expect((await frame()).culled.boxes).toBe(1);
  });

  test('an index that reaches past the total that setIndices was given', async () => {
    const { frame } = await twins(({ scene }) => {
      const mesh = boxes(scene, null);
      mesh.setVerticesData(
        'position',
        Float32Array.from(mesh.getVerticesData('position'), (value, k) => (k === 3 * 23 ? -9 : value)),
      );
      mesh.setIndices([...mesh.getIndices()], 8);
      mesh.material.backFaceCulling = false;
      mesh.thinInstanceSetBuffer('matrix', at([7, -1, 6], [0, 0, -5]));
    });
    expect((await frame()).culled.boxes).toBe(1);
  });

  test("a level of detail, under its master's matrix", async () => {
    const { culledFrame } = await twins(({ scene }) => {
      const master = boxes(scene).addLODLevel(0.1, boxes(scene, scatter(200, 3)));
      master.position.set(4, 0, 3);
    });
    expect((await culledFrame()).plain.boxes).toBe(200);
  });

  test.each([
    ['normalized 16-bit integers', Int16Array, VertexBuffer.SHORT, (value) => 60_000 * value],
    ['16-bit floats', Uint16Array, VertexBuffer.HALF_FLOAT, (value) => ToHalfFloat(2 * value)],
  ])('positions of %s', async (_, Numbers, type, encode) => {
    const { culledFrame } = await twins(({ scene, engine }) => {
      const mesh = boxes(scene, null);
      const stored = Numbers.from(mesh.getVerticesData('position'), encode);
      const layout = { size: 3, type, normalized: type === VertexBuffer.SHORT };
      mesh.setVerticesBuffer(new VertexBuffer(engine, stored, 'position', layout), true, 24);
      mesh.thinInstanceSetBuffer('matrix', scatter());
    });
    await culledFrame();
    await culledFrame(turn);
  });
});

describe('changes need no call', () => {
  test('matrices: all, one, a part, the count, a new buffer, added ones', async () => {
    const { culledFrame } = await twins(({ scene }) => {
      const matrices = scatter();
      return { matrices, mesh: boxes(scene, matrices, { isStatic: false }) };
    });
    await culledFrame();
    await culledFrame(({ mesh, matrices }) => {
      matrices.set(scatter(COUNT, 2));
      mesh.thinInstanceBufferUpdated('matrix');
    });
    await culledFrame(({ mesh }) => mesh.thinInstanceSetMatrixAt(7, Matrix.Translation(0, 0, 3)));
    await culledFrame(({ mesh }) => mesh.thinInstancePartialBufferUpdate('matrix', scatter(100, 3), 16 * 5));
    for (const count of [90, COUNT]) await culledFrame(({ mesh }) => Object.assign(mesh, { thinInstanceCount: count }));
    await culledFrame(({ mesh }) => mesh.thinInstanceSetBuffer('matrix', scatter(3000, 4, { reach: 55 })));
    await culledFrame(({ mesh }) => mesh.thinInstanceAdd(Matrix.Translation(0.5, 0, 3)));
  });

  test('an array counts as it was uploaded, whether before or after the call', async () => {
    const addFromScratch = (scene, seed) => {
      const scratch = scatter(COUNT, seed);
      const mesh = boxes(scene, scratch);
      scratch.set(scatter(COUNT, 9, { center: [0, 900, 0] }));
      mesh.getVerticesData('position').fill(0);
    };
    const { culledFrame } = await twins(({ scene }) => addFromScratch(scene, 1));
    await culledFrame();
    await culledFrame(({ scene }) => addFromScratch(scene, 2));
  });

  test('an upload after the draws, which still lands before them', async () => {
    const { frame } = await twins(({ scene }) => ({
      mesh: boxes(scene, at([7, 0, -9], [7, 0, 9]), { isStatic: false, updatable: true }),
    }));
    const late = (change) => (world) => world.scene.onAfterRenderObservable.addOnce(() => change(world.mesh));
    const moved = await frame(late((mesh) => mesh.thinInstanceSetMatrixAt(0, Matrix.Translation(-3, 0, 9))));
    const grown = await frame(late((mesh) => mesh.updateVerticesData('position', scaled(mesh, 7))));
    expect([moved.culled.boxes, grown.culled.boxes]).toEqual([1, 2]);
  });

  test('geometry, parents and materials', async () => {
    const { culledFrame } = await twins(({ scene }) => ({
      mesh: boxes(scene, scatter(), { updatable: true }),
      parent: new TransformNode('parent', scene),
    }));
    await culledFrame();
    await culledFrame(({ mesh }) => mesh.updateVerticesData('position', scaled(mesh, 2.5)));
    await culledFrame(({ mesh }) => mesh.geometry.updateVerticesDataDirectly('position', [0, 9, 0], 3));
    await culledFrame(({ mesh, scene }) => {
      const other = boxes(scene, null);
      mesh.setVerticesData('position', scaled(other, 0.7));
      other.dispose();
    });
    await culledFrame(({ mesh, parent }) => {
      mesh.parent = parent;
      parent.position.set(3, 1, -4);
      parent.scaling.set(-1.5, 1, 0.7);
    });
    await culledFrame(({ parent }) => parent.rotation.set(0.1, 2, 0));
    await culledFrame(({ mesh, scene }) => Object.assign(mesh, { material: new StandardMaterial('other', scene) }));
  });

  test('meshes added to an empty scene, hidden, removed, cloned and disposed', async () => {
    const { culledFrame } = await twins(() => {});
    const first = await culledFrame(({ scene }) => boxes(scene));
    const add = (world) => Object.assign(world, { mesh: boxes(world.scene, scatter(COUNT, 2)) });
    const both = await culledFrame(add);
    const changes = [
      ({ mesh }) => mesh.setEnabled(false),
      ({ mesh }) => mesh.setEnabled(true),
      ({ mesh, scene }) => scene.removeMesh(mesh),
      ({ mesh, scene }) => scene.addMesh(mesh),
      ({ mesh }) => mesh.dispose(),
    ];
    for (const [k, change] of changes.entries())
      expect((await culledFrame(change)).culled.boxes).toBe((k % 2 ? both : first).culled.boxes);
    const cloned = await culledFrame(({ scene }) => {
      const clone = scene.meshes[0].clone('clone');
      clone.thinInstanceCount = COUNT;
      clone.rotation.y = 2;
    });
    expect(cloned.plain.boxes).toBe(2 * COUNT);
  });

  test('an old mesh that gets instances is culled once its positions have been read', async () => {
    const { frame, culledFrame } = await twins(({ scene }) => ({ mesh: boxes(scene, null, { updatable: true }) }));
    const grow = ({ mesh }) => mesh.updateVerticesData('position', scaled(mesh, 3));
    await frame((world) => {
      world.mesh.thinInstanceSetBuffer('matrix', scatter());
      // This upload overtakes the read.
      world.engine.onEndFrameObservable.addOnce(() => grow(world));
    });
    await vi.waitUntil(async () => (await frame()).culled.boxes < COUNT, { timeout: 60_000 });
    await culledFrame(turn);
  });
});

describe('overhead', () => {
  test('no more submits, and the same dispatches, whatever the number of meshes', async () => {
    const { culledFrame } = await twins(({ scene }) => void boxes(scene, scatter(20)));
    const one = await culledFrame();
    const many = await culledFrame(({ scene }) => {
      for (let seed = 2; seed <= 40; seed++) boxes(scene, scatter(20, seed), { isStatic: false });
    });
    expect(many.culled.draws).toHaveLength(40);
    expect(many.culled.submits).toBe(many.plain.submits);
    expect(many.culled.dispatches).toBe(one.culled.dispatches);
    expect(one.culled.dispatches).toBeLessThanOrEqual(4);
  });

  test('a mesh wholly out of view costs no draw', async () => {
    const { frame } = await twins(({ scene }) => {
      for (const z of [20, -20, -40]) boxes(scene, scatter(100, 1, { reach: 3, center: [0, 0, z] }));
    });
    const ahead = await frame();
    const behind = await frame(({ camera }) => camera.rotation.set(0, Math.PI, 0));
    const up = await frame(({ camera }) => camera.rotation.set(-1.5, 0, 0), { mayBeBlank: true });
    const drawsOf = ({ draws }) => draws.filter(({ vertices }) => vertices === BOX).length;
    expect([ahead.plain, ahead.culled, behind.culled, up.culled].map(drawsOf)).toEqual([3, 1, 2, 0]);
    expect([up.culled.submits, up.culled.dispatches]).toEqual([up.plain.submits, 0]);
  });
});
