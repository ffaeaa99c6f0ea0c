// Which draws are culled and which are left whole. Each test compares the pixels of twin scenes.
import { MeshletDrawingPipeline } from 'three/addons/pipelines/MeshletDrawingPipeline.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cullInstances } from 'webgpu-broadphase/three';
import { at, createStage, createTestStage, field, SIDE, watchWarnings } from '../twins.js';
import {
  both,
  inContext,
  lit,
  manyAttributes,
  morphed,
  pan,
  patched,
  skinned,
  storageMatrices,
  using,
  withRoomFor,
  withVelocity,
} from './changes.js';

const { twins } = await createStage();

const { cameraProjectionMatrix, cameraViewMatrix, modelViewMatrix, positionLocal, positionWorld, vec3, vec4 } = TSL;
const SHIFT = vec3(2.5, 0, 0);
const SWAYED = positionLocal.add(SHIFT);
const bend = (point) => vec4(point.add(vec3(0, point.x.mul(point.x).mul(0.2), 0)), 1);
const BENT = cameraProjectionMatrix.mul(cameraViewMatrix).mul(bend(positionWorld));
const SQUEEZED = cameraProjectionMatrix.mul(TSL.positionView).mul(vec4(0.3, 0.3, 1, 1));

const sway = patched({ positionNode: SWAYED });

/** A material class of its own, since three.js shares shaders by class name. */
function subclass(type, methods) {
  class Custom extends THREE.MeshNormalNodeMaterial {
    static type = type;
  }
  Object.assign(Custom.prototype, methods);
  return using(() => new Custom());
}

/** Stores the positions, moved 6 to the right, in another way. */
const storedAs =
  (makeAttribute) =>
  ({ mesh }) => {
    const { geometry } = mesh;
    const { position } = geometry.translate(6, 0, 0).attributes;
    const points = Array.from({ length: position.count }, (_, k) =>
      new THREE.Vector3().fromBufferAttribute(position, k),
    );
    geometry.computeBoundingSphere();
    geometry.setAttribute('position', makeAttribute(points));
    // r187 would give this shader to meshes with other positions.
    mesh.material.customProgramCacheKey = () => makeAttribute.toString();
  };

describe('instances are culled, with no warning, under', () => {
  const stock = ['Basic', 'Lambert', 'Phong', 'Standard', 'Physical', 'Toon', 'Normal', 'Matcap'].map((name) => [
    `Mesh${name}Material, with shadows and fog`,
    both(
      using(() => new THREE[`Mesh${name}Material`]()),
      lit,
      ({ scene }) => Object.assign(scene, { fog: new THREE.Fog('blue', 5, 20) }),
    ),
  ]);
  test.each([
    ...stock,
    [
      'clearcoat, sheen, anisotropy, a normal map and tangents',
      both(lit, ({ mesh }) => {
        const normalMap = Object.assign(new THREE.DataTexture(Uint8Array.of(99, 150, 255, 255)), { needsUpdate: true });
        mesh.geometry.computeTangents();
        mesh.material = new THREE.MeshPhysicalMaterial({ clearcoat: 1, sheen: 1, anisotropy: 1, normalMap });
      }),
    ],
    ['flat shading and alpha hash', using(() => new THREE.MeshNormalMaterial({ flatShading: true, alphaHash: true }))],
    ['a NodeMaterialInstance', using(() => new THREE.NodeMaterialInstance(new THREE.MeshNormalNodeMaterial()))],
    [
      'clipping planes',
      ({ scene, parent }) => {
        const clippingPlanes = [new THREE.Plane(new THREE.Vector3(0, 1, 0), 2.2)];
        scene.add(Object.assign(new THREE.ClippingGroup(), { clippingPlanes }).add(parent));
      },
    ],
    ['an override material', ({ scene }) => Object.assign(scene, { overrideMaterial: new THREE.MeshBasicMaterial() })],
    ['a velocity pass', withVelocity('output')],
    ['skinning', skinned],
    ['morph targets', morphed],
    [
      'the instance index',
      using(() => new THREE.MeshBasicNodeMaterial({ colorNode: vec3(TSL.hash(TSL.instanceIndex)) })),
    ],
    [
      "a shader that reads another instance's matrix",
      both(storageMatrices, ({ mesh }) => {
        const first = TSL.storage(mesh.instanceMatrix, 'mat4').toReadOnly().element(0);
        mesh.material = new THREE.MeshBasicNodeMaterial({ colorNode: first.mul(vec4(0, 0, 0, -0.04)).xyz });
      }),
    ],
    ['seven attributes, colours and room for 1,024', both(withRoomFor(1024), manyAttributes)],
    ['storage matrices in a velocity pass', both(storageMatrices, withVelocity('output'))],
    ['a context that leaves vertices alone', inContext(TSL.overrideNodes([[TSL.materialOpacity, TSL.float(0.5)]]))],
    [
      'a context with another modelViewMatrix',
      inContext(TSL.context({ modelViewMatrix: TSL.uniform(at(9, 9, 0)).mul(cameraViewMatrix) })),
    ],
    [
      'a subclass that moves nothing',
      subclass('Still', { setupPositionView: () => modelViewMatrix.mul(positionLocal).xyz }),
    ],
    ['many attributes, with room for 1,025 instances', both(withRoomFor(1025), manyAttributes)],
    [
      'two-component positions',
      storedAs(
        (points) =>
          new THREE.Float32BufferAttribute(
            points.flatMap(({ x, y }) => [x, y]),
            2,
          ),
      ),
    ],
    [
      'four-component positions',
      storedAs(
        (points) =>
          new THREE.Float32BufferAttribute(
            points.flatMap((point) => [...point, 9]),
            4,
          ),
      ),
    ],
    [
      'integer positions',
      storedAs(
        (points) =>
          new THREE.Int16BufferAttribute(
            points.flatMap((point) => [...point.ceil()]),
            3,
          ),
      ),
    ],
    [
      'an onBeforeRender that moves the mesh',
      ({ mesh }) => Object.assign(mesh, { onBeforeRender: () => mesh.matrixWorld.setPosition(9, 0, 0) }),
    ],
  ])('%s', async (_, customise) => {
    const warnings = watchWarnings();
    const { culledStep } = await twins(customise);
    await culledStep();
    await culledStep(pan);
    expect(warnings()).toEqual([]);
  });

  test.each([
    ['a logarithmic depth buffer', { logarithmicDepthBuffer: true }, false],
    ['a reversed depth buffer', { reversedDepthBuffer: true }, false],
    ['highPrecision', {}, true],
  ])('%s, displaced or not', async (_, parameters, highPrecision) => {
    const warnings = watchWarnings();
    const stage = await createTestStage(parameters);
    stage.renderer.highPrecision = highPrecision;
    await (await stage.twins(lit)).culledStep();
    await (await stage.twins(both(lit, sway), { maxDisplacement: 2.5 })).culledStep();
    expect(warnings()).toEqual([]);
  });

  test('a static mesh, which three.js draws where it was before it moved', async () => {
    const { culledStep } = await twins(({ mesh }) => Object.assign(mesh, { static: true }));
    await culledStep();
    await culledStep(both(pan, ({ mesh }) => mesh.translateY(9)));
  });
});

describe('maxDisplacement lets instances be culled, and keeps those moved into view, under', () => {
  const inWorld = patched({
    vertexNode: cameraProjectionMatrix.mul(cameraViewMatrix).mul(vec4(positionWorld.add(SHIFT), 1)),
  });
  test.each([
    ['positionNode, with shadows', both(sway, lit)],
    [
      'positionNode, on a skinned mesh',
      both(sway, skinned, ({ mesh }) => mesh.skeleton.bones[0].position.set(-0.1, 0, 0)),
    ],
    [
      'a positionNode with a branch',
      patched({
        positionNode: TSL.Fn(() => {
          const moved = positionLocal.toVar();
          TSL.If(positionWorld.x.lessThan(0), () => void moved.x.addAssign(2.5));
          return moved;
        })(),
      }),
    ],
    ['positionNode, in a pass with ambient occlusion', both(sway, inContext(TSL.builtinAOContext(TSL.float(0.5))))],
    ['vertexNode', patched({ vertexNode: cameraProjectionMatrix.mul(modelViewMatrix).mul(vec4(SWAYED, 1)) })],
    [
      'a vertexNode that displaces in the world, where the mesh is scaled down',
      both(inWorld, ({ mesh }) => {
        mesh.scale.setScalar(0.01);
        mesh.geometry.scale(100, 100, 100);
        mesh.instanceMatrix.set(mesh.instanceMatrix.array.map((value, k) => (k % 16 >= 12 ? 100 * value : value)));
      }),
    ],
    ['a subclass that displaces', subclass('Shifted', { setupPositionView: () => modelViewMatrix.mul(SWAYED).xyz })],
    [
      'a displacement map, which the instances scale up',
      ({ mesh }) => {
        const displacementMap = new THREE.DataTexture(Uint8Array.of(255, 255, 255, 255));
        displacementMap.needsUpdate = true;
        mesh.geometry = new THREE.SphereGeometry(0.01);
        mesh.material = new THREE.MeshNormalMaterial({ displacementMap, displacementScale: 0.1 });
        for (let id = 0; id < mesh.count; id++)
          mesh.setMatrixAt(id, mesh.getMatrixAt(id, at(0, 0, 0)).scale(new THREE.Vector3(20, 20, 20)));
      },
      0.1,
    ],
  ])('%s', async (_, customise, maxDisplacement = 2.5) => {
    const warnings = watchWarnings();
    const { culledStep } = await twins(customise, { maxDisplacement });
    expect(await culledStep()).toContain(SIDE * 10 + 7);
    expect(warnings()).toEqual([]);
  });
});

async function expectWhole(customise, reason, options) {
  const warnings = watchWarnings();
  const { step, culling } = await twins(customise, options);
  await step();
  expect(await step(pan)).toHaveLength(400);
  expect(culling.bypassed).toMatch(reason);
  expect(warnings()).toEqual([expect.stringContaining(culling.bypassed)]);
}

describe('every instance is drawn, with the reason, until maxDisplacement is given, under', () => {
  test.each([
    ['positionNode', sway, /positionNode. Pass maxDisplacement/],
    [
      'a subclass',
      subclass('Shifted', { setupPositionView: () => modelViewMatrix.mul(SWAYED).xyz }),
      /setupPositionView. Pass maxDisplacement/,
    ],
    [
      'a subclass that sets its node while it is built',
      subclass('Late', {
        setup(builder) {
          this.positionNode = SWAYED;
          THREE.NodeMaterial.prototype.setup.call(this, builder);
          this.positionNode = null;
        },
      }),
      /setup. Pass maxDisplacement/,
    ],
    [
      'the second of several materials',
      ({ mesh }) => {
        mesh.material = Array(6).fill(mesh.material);
        mesh.material[1] = new THREE.MeshNormalNodeMaterial({ positionNode: SWAYED });
      },
      /positionNode. Pass maxDisplacement/,
    ],
  ])('%s', (_, customise, reason) => expectWhole(customise, reason));

  test('castShadowPositionNode, in the shadow pass alone', async () => {
    const warnings = watchWarnings();
    const { culledStep } = await twins(both(lit, patched({ castShadowPositionNode: SWAYED })));
    await culledStep();
    expect(warnings()).toEqual([expect.stringMatching(/castShadowPositionNode. Pass maxDisplacement/)]);
  });
});

describe('every instance is drawn, with the reason, whatever maxDisplacement says, under', () => {
  const bentPass = inContext(TSL.overrideNodes([[TSL.modelViewProjection, BENT]]));
  const movedPosition = TSL.attribute('position', 'vec3').add(vec3(7, 0, 0));
  test.each([
    ['a pass that bends the world', bentPass, /contextNode of the pass/],
    ['a pass that bends the world, and a positionNode', both(bentPass, sway), /contextNode of the pass/],
    [
      'a pass that replaces the position attribute, and a positionNode',
      both(sway, inContext(TSL.overrideNodes([[TSL.positionGeometry, movedPosition]]))),
      /contextNode of the pass/,
    ],
    [
      "a material's context that bends the world",
      patched({ contextNode: TSL.overrideNodes([[TSL.modelViewProjection, BENT]]) }),
      /material's contextNode/,
    ],
    [
      'an override material that bends the world',
      ({ scene }) => Object.assign(scene, { overrideMaterial: new THREE.MeshNormalNodeMaterial({ vertexNode: BENT }) }),
      /another material, whose vertexNode/,
    ],
    [
      'a vertexNode that works in clip space',
      patched({ vertexNode: SQUEEZED }),
      /vertexNode, and not simply projected/,
    ],
    [
      'a positionNode that ignores the matrices',
      patched({ positionNode: TSL.positionGeometry }),
      /without regard to instanceMatrix/,
    ],
    [
      'a colorNode that moves the vertex on the side',
      using(() => {
        const moveAndShade = TSL.Fn(() => {
          positionLocal.x.addAssign(7);
          return TSL.uv();
        });
        return new THREE.MeshBasicNodeMaterial({ colorNode: vec3(TSL.varying(moveAndShade()), 1) });
      }),
      /does more than multiply/,
    ],
    ['a sprite material', using(() => new THREE.SpriteNodeMaterial()), /SpriteNodeMaterial shapes it/],
    ['a points material', using(() => new THREE.PointsNodeMaterial({ size: 1 })), /PointsNodeMaterial shapes it/],
    [
      'a position that is not finite',
      ({ mesh }) => {
        mesh.geometry.computeBoundingSphere();
        mesh.geometry.attributes.position.setX(0, Number.NaN);
      },
      /not finite/,
    ],
  ])('%s', (_, customise, reason) => expectWhole(customise, reason, { maxDisplacement: 0.1 }));
});

test('a BundleGroup is drawn whole, and the mesh is culled once it has moved out', async () => {
  const warnings = watchWarnings();
  const { step, culledStep } = await twins(({ scene, parent }) => scene.add(new THREE.BundleGroup().add(parent)));
  await step();
  expect(await step(pan)).toHaveLength(400);
  expect(warnings()).toEqual([expect.stringMatching(/BundleGroup/)]);
  await culledStep(both(pan, ({ scene, parent }) => scene.clear().add(parent)));
});

describe('a mesh that moves between its own draw calls loses no instance, when the callback is', () => {
  // Every call is drawn where the last one is, though all the others saw the mesh out of view.
  function onBeforeRender(...[, , , , , group]) {
    this.matrixWorld.setPosition(group.materialIndex < 5 ? 900 : 0, 0, 0);
  }
  test.each([
    ['its own', (mesh) => Object.assign(mesh, { onBeforeRender })],
    [
      "its class's",
      (mesh) => Object.setPrototypeOf(mesh, { __proto__: THREE.InstancedMesh.prototype, onBeforeRender }),
    ],
  ])('%s', async (_, addCallback) => {
    const warnings = watchWarnings();
    const { culledStep } = await twins(({ mesh }) => {
      mesh.material = Array(6).fill(mesh.material);
      addCallback(mesh);
    });
    await culledStep();
    expect(warnings()).toEqual([]);
  });
});

test('new positions that three.js has not uploaded do not replace those that it draws', async () => {
  const { culledStep } = await twins(({ mesh }) => Object.assign(mesh, { static: true }));
  await culledStep();
  await culledStep(both(pan, ({ mesh }) => mesh.geometry.translate(0, 9, 0)));
});

test('the velocities of moving instances stay the same', async () => {
  const { culledStep, step } = await twins(withVelocity('velocity'));
  await step();
  await culledStep(({ mesh }) => {
    for (let id = 0; id < mesh.count; id++)
      mesh.setMatrixAt(id, mesh.getMatrixAt(id, at(0, 0, 0)).premultiply(at((id % 7) / 9, 0, 0)));
    mesh.instanceMatrix.needsUpdate = true;
  });
});

test('under MeshletDrawingPipeline, a mesh that it takes says so, and one that it leaves is culled', async () => {
  const warnings = watchWarnings();
  const stage = await createTestStage();
  const world = field(
    using(() => new THREE.MeshBasicMaterial()),
    stage.renderer,
  );
  const culling = await cullInstances(stage.renderer, world.mesh);
  onTestFinished(culling.dispose);
  await stage.pixelsOf(world);
  expect(culling.bypassed).toBeNull();

  stage.renderer.drawingPipeline = new MeshletDrawingPipeline();
  await stage.renderer.compileAsync(world.scene, world.camera);
  await stage.pixelsOf(world);
  const { visible, bypassed } = await culling.read();
  expect([visible.length, bypassed]).toEqual([400, expect.stringMatching(/MeshletDrawingPipeline/)]);
  expect(culling.bypassed).toBe(bypassed);
  expect(warnings()).toEqual([expect.stringContaining(bypassed)]);

  world.mesh.material = new THREE.MeshBasicMaterial({ transparent: true });
  await stage.pixelsOf(world);
  expect(culling.bypassed).toBeNull();
  expect((await culling.read()).visible).toHaveLength(25);
});

test('a singular matrix needs no warning, and loses nothing', async () => {
  const warnings = watchWarnings();
  const { culledStep } = await twins(
    both(
      using(() => new THREE.MeshBasicMaterial()),
      ({ mesh }) => mesh.scale.set(1, 1, 0),
    ),
  );
  await culledStep();
  expect(warnings()).toEqual([]);
});
