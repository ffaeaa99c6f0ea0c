import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test } from 'vitest';
import { cullScene } from 'webgpu-broadphase/three';
import { buffersLeftBy } from '../../../verify/instruments/profile.js';
import { device } from '../../helpers/gpu.js';
import { watchGpuUse } from '../../helpers/gpu-use.js';
import { reasonsOf } from '../../helpers/reasons.js';
import { at, createStage, field, SIDE, watchWarnings } from '../twins.js';
import { both, pan } from './changes.js';

const { renderer, frameOf, sceneTwins } = await createStage();

const { instanceIndex, vec3, vec4 } = TSL;

describe('instances that a shader places are culled, given', () => {
  const grid = (itemSize, w) =>
    Float32Array.from({ length: itemSize * SIDE * SIDE }, (_, k) => {
      const id = Math.floor(k / itemSize);
      return [2 * (id % SIDE) - SIDE, 2 * Math.floor(id / SIDE) - SIDE, 0, w?.(id)][k % itemSize];
    });
  const counted = (world, object, options) => {
    world.parent.clear().add(Object.assign(object, { count: SIDE * SIDE, frustumCulled: false }));
    Object.assign(world, { mesh: object, options });
  };
  const boxes = (positionNode) =>
    new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshNormalNodeMaterial({ positionNode }));
  function particles(world) {
    world.centers = TSL.instancedArray(grid(3), 'vec3');
    counted(world, boxes(TSL.positionLocal.add(world.centers.element(instanceIndex))), {
      centers: world.centers,
      radius: 0.87,
    });
  }

  test.each([
    ['a padded vec3 buffer', particles],
    [
      'a node',
      (world) => {
        const centers = vec3(instanceIndex.mod(SIDE), instanceIndex.div(SIDE), 0)
          .mul(2)
          .sub(vec3(SIDE, SIDE, 0));
        counted(world, boxes(TSL.positionLocal.add(centers)), { centers, radius: 0.87 });
      },
    ],
    [
      'spheres in an attribute, for a Sprite',
      (world) => {
        const spheres = new THREE.InstancedBufferAttribute(
          grid(4, (id) => (id === 205 ? 9 : 0.5)),
          4,
        );
        const sphere = TSL.instancedBufferAttribute(spheres);
        const material = new THREE.SpriteNodeMaterial({
          positionNode: sphere.xyz,
          scaleNode: sphere.w.mul(1.4),
          colorNode: vec3(TSL.hash(instanceIndex)),
        });
        counted(world, new THREE.Sprite(material), { centers: spheres, radius: 'w' });
      },
    ],
    [
      'a part of an attribute node, for billboards',
      (world) => {
        const centers = TSL.instancedArray(
          grid(4, () => 0),
          'vec4',
        ).toAttribute().xyz;
        const material = new THREE.MeshBasicNodeMaterial({ vertexNode: TSL.billboarding({ position: centers }) });
        counted(world, new THREE.Mesh(new THREE.PlaneGeometry(), material), { centers, radius: 0.71 });
      },
    ],
    [
      'a node that reads an instanced attribute by its name',
      (world) => {
        const centers = TSL.attribute('center', 'vec3');
        const mesh = boxes(TSL.positionLocal.add(centers));
        mesh.geometry.setAttribute('center', new THREE.InstancedBufferAttribute(grid(3), 3));
        counted(world, mesh, { centers, radius: 0.87 });
      },
    ],
    [
      'centres in the world, for an object that stands elsewhere',
      (world) => {
        const centers = TSL.instancedArray(grid(3), 'vec3');
        const inWorld = vec4(TSL.positionGeometry.add(centers.element(instanceIndex)), 1);
        const mesh = boxes().translateX(30).rotateY(1);
        mesh.material.vertexNode = TSL.cameraProjectionMatrix.mul(TSL.cameraViewMatrix).mul(inWorld);
        counted(world, mesh, { centers, radius: 0.87, space: 'world' });
      },
    ],
    [
      'matrices',
      (world) => {
        const matrices = TSL.instancedArray(world.mesh.instanceMatrix.array, 'mat4');
        counted(world, boxes(matrices.element(instanceIndex).mul(TSL.positionLocal).xyz), { matrices });
      },
    ],
  ])('%s', async (_, customise) => {
    const { culledStep } = await sceneTwins(customise);
    expect((await culledStep()).culled.instances).toBeLessThan(60);
    await culledStep(pan);
  });

  test('a buffer that a compute shader moves', async () => {
    const { culledStep } = await sceneTwins(particles);
    await culledStep();
    await culledStep(({ centers }) =>
      renderer.compute(TSL.Fn(() => void centers.element(instanceIndex).addAssign(vec3(9, 13, 0)))().compute(400)),
    );
  });

  test.each([
    ['nothing', () => undefined, /Configure it with centers/],
    [
      'range()',
      () => ({ centers: TSL.range(new THREE.Vector3(), new THREE.Vector3(1, 1, 1)), radius: 1 }),
      /compute shader lacks/,
    ],
    [
      'a node of an attribute',
      () => ({ centers: TSL.attribute('position', 'vec3').mul(2), radius: 1 }),
      /compute shader lacks/,
    ],
    ['a node of the object', () => ({ centers: TSL.modelPosition.mul(2), radius: 1 }), /compute shader lacks/],
    ['a node of the camera', () => ({ centers: TSL.cameraPosition.mul(2), radius: 1 }), /compute shader lacks/],
    ['a node of the wrong type', () => ({ centers: vec3(0), radius: 'w' }), /is a vec3/],
  ])('but not given %s', async (_, options, reason) => {
    const warnings = watchWarnings();
    const { step, culling } = await sceneTwins(
      both(particles, (world) => Object.assign(world, { options: options() })),
    );
    expect((await step()).culled.instances).toBe(400);
    expect(reasonsOf(culling)).toEqual([expect.stringMatching(reason)]);
    expect(warnings()).toHaveLength(1);
  });

  test('and an InstancedMesh that a compute shader places is told to pass its centres', async () => {
    const warnings = watchWarnings();
    const { step, culledStep, culling, culled } = await sceneTwins((world) => {
      world.centers = TSL.instancedArray(grid(3), 'vec3');
      world.mesh.material.positionNode = TSL.positionLocal.add(world.centers.element(instanceIndex));
      for (let id = 0; id < world.mesh.count; id++) world.mesh.setMatrixAt(id, at(0, 0, 0));
    });
    await step();
    expect(warnings()).toEqual([expect.stringMatching(/reads a buffer\. Configure it with centers and a radius/)]);
    culling.configure(culled.mesh, { centers: culled.centers, radius: 0.87 });
    await culledStep(pan);
  });

  test('and what was made for a node is freed with its mesh, while an attribute costs nothing in a still frame', async () => {
    const world = field(({ parent }) => parent.clear(), renderer);
    const culling = await cullScene(renderer, world.scene);
    onTestFinished(culling.dispose);
    const draw = (frames) => Array.from({ length: frames }, world.draw);
    const { buffers } = await buffersLeftBy(device, async () => {
      const centers = vec3(instanceIndex.toFloat().mul(2), 0, 0);
      const mesh = Object.assign(boxes(TSL.positionLocal.add(centers)), { count: 50_000 });
      world.parent.add(mesh);
      culling.configure(mesh, { centers, radius: 0.87 });
      expect((await frameOf(world)).instances).toBeLessThan(9);
      mesh.removeFromParent();
      draw(70);
    });
    expect(buffers.filter(({ size }) => size > 200_000).map(({ label }) => label)).toEqual([]);

    const centers = new THREE.InstancedBufferAttribute(grid(3), 3);
    const mesh = boxes(TSL.positionLocal.add(TSL.instancedBufferAttribute(centers)));
    counted(world, mesh);
    culling.configure(mesh, { centers, radius: 0.87 });
    expect((await frameOf(world)).instances).toBeLessThan(60);
    expect(await watchGpuUse().during(() => draw(300))).toEqual({ made: 0, uploaded: 0 });
  });

  test('and a padded vec3 is never taken for a sphere', async () => {
    const { step, culling, culled } = await sceneTwins(particles);
    await step();
    expect(() => culling.configure(culled.mesh, { centers: culled.centers, radius: 'w' })).toThrow(
      /has 3 numbers.*pass 4/,
    );
    expect(() => culling.configure(culled.mesh, { centers: culled.centers })).toThrow(/with a radius/);
    expect(() => culling.configure(culled.mesh, { radius: 1 })).toThrow(/without centers/);
    expect(() => culling.configure(culled.mesh, { ...culled.options, matrices: culled.centers })).toThrow(/only one/);
    expect(() => culling.configure(culled.mesh, { centres: culled.centers })).toThrow(/centres.* is no option/);
  });
});
