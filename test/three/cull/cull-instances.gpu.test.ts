// Each test draws twin scenes, one culled and one not, and compares their pixels.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { cullInstances } from 'webgpu-broadphase/three';
import { buffersLeftBy } from '../../../verify/instruments/profile.js';
import { device } from '../../helpers/gpu.js';
import { at, createStage, differing, field, SIDE, shades } from '../twins.js';
import { both, placing, storageMatrices } from './changes.js';

const { renderer, pixelsOf, twins } = await createStage();

test('the picture stays the same in the very frame of each change', async () => {
  const { culledStep } = await twins();
  const visible = await culledStep();
  expect([...visible]).toEqual(
    [8, 9, 10, 11, 12].flatMap((row) => [8, 9, 10, 11, 12].map((column) => SIDE * row + column)),
  );
  const moved = await culledStep(placing(0, 1, 1, 3));
  expect(moved[0]).toBe(0);
  await culledStep(({ camera }) => camera.position.set(9, -5, 8));
  await culledStep(({ camera }) => Object.assign(camera, { fov: 80 }).updateProjectionMatrix());
  await culledStep(({ parent }) =>
    parent.applyMatrix4(
      at(7, 3, -1)
        .multiply(new THREE.Matrix4().makeRotationZ(1))
        .scale(new THREE.Vector3(-1, 2, 1)),
    ),
  );
  await culledStep(({ mesh }) => Object.assign(mesh, { count: 190.5 }));
  expect(await culledStep(({ mesh }) => Object.assign(mesh, { count: 0 }))).toHaveLength(0);
  await culledStep(({ mesh }) => Object.assign(mesh, { count: 400 }));
  await culledStep(({ mesh }) => Object.assign(mesh, { geometry: new THREE.ConeGeometry(0.4, 9).toNonIndexed() }));
  await culledStep(({ mesh }) => mesh.geometry.translate(12, 0, 0));
  await culledStep(({ mesh }) => mesh.geometry.setDrawRange(6, 30));
  await culledStep(({ mesh }) => Object.assign(mesh.material, { wireframe: true, needsUpdate: true }));
  await culledStep((world) => Object.assign(world, { camera: new THREE.OrthographicCamera(-5, 9, 4, -6, -5, 5) }));
});

test("three.js's stale bounding sphere does not hide an instance that moves into view", async () => {
  const world = field(({ mesh, camera }) => {
    mesh.frustumCulled = true;
    camera.position.x = 500;
  }, renderer);
  const culling = await cullInstances(renderer, world.mesh);
  onTestFinished(culling.dispose);
  const empty = await pixelsOf(world);
  placing(7, 500, 0, 0)(world);
  expect(differing(await pixelsOf(world), empty)).toBeGreaterThan(100);
  expect([...(await culling.read()).visible]).toEqual([7]);
});

test('dynamic positions are followed without needsUpdate', async () => {
  const { culledStep } = await twins(({ mesh }) => {
    mesh.geometry.attributes.position.setUsage(THREE.DynamicDrawUsage);
    mesh.material = Array(6).fill(new THREE.MeshBasicNodeMaterial({ colorNode: TSL.positionWorld.fract() }));
  });
  await culledStep();
  await culledStep(({ mesh }) => {
    const { position } = mesh.geometry.attributes;
    for (let vertex = 0; vertex < position.count; vertex++) position.array[3 * vertex] += 7;
  });
});

describe('the picture stays the same with', () => {
  const look = ({ camera }) => camera.position.set(-7, 6, 9);
  test.each([
    [
      'instance colours',
      ({ mesh }) =>
        Object.assign(mesh, {
          material: new THREE.MeshBasicMaterial(),
          instanceColor: new THREE.InstancedBufferAttribute(shades(1200), 3),
        }),
    ],
    [
      'custom attributes: plain, byte-sized, interleaved and from a node',
      ({ mesh }) => {
        mesh.geometry.setAttribute('red', new THREE.InstancedBufferAttribute(shades(400), 1));
        mesh.geometry.setAttribute(
          'bytes',
          new THREE.InstancedBufferAttribute(
            Uint8Array.from(shades(1200), (shade) => 255 * shade),
            3,
            true,
          ),
        );
        mesh.geometry.setAttribute(
          'blue',
          new THREE.InterleavedBufferAttribute(new THREE.InstancedInterleavedBuffer(shades(2000), 5), 1, 3),
        );
        const dim = TSL.instancedBufferAttribute(new THREE.InstancedBufferAttribute(shades(800), 2)).y;
        mesh.material = new THREE.MeshBasicNodeMaterial({
          colorNode: TSL.vec3(TSL.attribute('red'), TSL.attribute('bytes').y, TSL.attribute('blue')).mul(dim),
        });
      },
    ],
    [
      'storage matrices and colours',
      both(storageMatrices, ({ mesh }) => {
        mesh.instanceColor = new THREE.StorageInstancedBufferAttribute(shades(1200), 3);
        mesh.material = new THREE.MeshBasicNodeMaterial();
      }),
    ],
    [
      'several materials',
      ({ mesh }) =>
        Object.assign(mesh, {
          material: ['red', 'green', 'blue', 'white', 'orange', 'cyan'].map(
            (color) => new THREE.MeshBasicMaterial({ color }),
          ),
        }),
    ],
    [
      'overlapping, two-sided transparency',
      ({ mesh }) => {
        mesh.geometry.scale(3, 3, 1);
        mesh.instanceColor = new THREE.InstancedBufferAttribute(shades(1200), 3);
        mesh.material = new THREE.MeshBasicMaterial({
          transparent: true,
          opacity: 0.5,
          side: THREE.DoubleSide,
          depthWrite: false,
        });
      },
    ],
    [
      'data in the last row of the matrices',
      ({ mesh }) => mesh.instanceMatrix.set(mesh.instanceMatrix.array.map((value, k) => (k % 4 === 3 ? 7 : value))),
    ],
    [
      'geometry that other meshes share',
      ({ mesh, scene }) => {
        const other = new THREE.InstancedMesh(mesh.geometry, mesh.material, 2);
        for (const id of [0, 1]) other.setMatrixAt(id, at(1 - 8 * id, 1 + 4 * id, 2));
        scene.add(other, new THREE.Mesh(mesh.geometry, mesh.material).translateZ(4));
      },
    ],
    [
      'several cameras in a frame',
      (world) => {
        const second = new THREE.PerspectiveCamera(30, 1, 1, 50).translateX(12).translateY(-11).translateZ(15);
        world.draw = () => {
          renderer.render(world.scene, second);
          renderer.autoClear = false;
          renderer.render(world.scene, world.camera);
          renderer.autoClear = true;
        };
      },
    ],
    [
      'a mirror, which renders inside the main pass',
      ({ scene }) => {
        const mirror = TSL.reflector();
        const glass = new THREE.Mesh(
          new THREE.PlaneGeometry(40, 40),
          new THREE.MeshBasicNodeMaterial({ colorNode: mirror }),
        );
        scene.add(glass.translateZ(-4).rotateY(0.4).add(mirror.target));
      },
    ],
  ])('%s', async (_, customise) => {
    const { culledStep } = await twins(customise);
    await culledStep();
    await culledStep(look);
  });

  test('matrices that change without needsUpdate: dynamic ones, and those that a compute shader writes', async () => {
    const dynamic = await twins(({ mesh }) => mesh.instanceMatrix.setUsage(THREE.DynamicDrawUsage));
    await dynamic.culledStep();
    await dynamic.culledStep(({ mesh }) => mesh.setMatrixAt(0, at(1, 1, 3)));
    const computed = await twins(storageMatrices);
    await computed.culledStep();
    await computed.culledStep(({ mesh }) => {
      const matrix = TSL.storage(mesh.instanceMatrix, 'mat4').element(TSL.instanceIndex);
      renderer.compute(TSL.Fn(() => void matrix.assign(TSL.uniform(at(11, 7, 0)).mul(matrix)))().compute(400));
    });
  });

  test('matrices that three.js uploads late, because the mesh was static', async () => {
    const { culledStep } = await twins(({ mesh }) => Object.assign(mesh, { static: true }));
    await culledStep();
    await culledStep(both(placing(0, 1, 1, 3), ({ camera }) => camera.translateX(1)));
    expect(await culledStep(({ mesh }) => Object.assign(mesh, { static: false }))).toContain(0);
  });

  test('the shadows of instances that are off screen', async () => {
    const { culledStep } = await twins(({ mesh, scene, camera }) => {
      const sun = Object.assign(new THREE.DirectionalLight('white', 3), { castShadow: true });
      sun.position.set(0, 0, 20);
      const wall = Object.assign(new THREE.Mesh(new THREE.PlaneGeometry(60, 60), new THREE.MeshLambertMaterial()), {
        receiveShadow: true,
      });
      Object.assign(mesh, { castShadow: true, material: new THREE.MeshLambertMaterial() });
      scene.add(sun, wall.translateZ(-12));
      camera.position.z = -3;
    });
    expect(await culledStep()).toHaveLength(0);
    await culledStep(({ parent }) => parent.position.set(0.7, 0.4, 0));
    expect((await culledStep(({ camera }) => camera.position.set(4, 4, 4))).length).toBeGreaterThan(0);
  });

  test('an instanceMatrix that grows', async () => {
    const { culledStep } = await twins();
    await culledStep();
    function addInstance({ mesh }) {
      const array = Float32Array.of(...mesh.instanceMatrix.array, ...at(1, 1, 3).elements);
      Object.assign(mesh, { count: 401, instanceMatrix: new THREE.InstancedBufferAttribute(array, 16) });
    }

    expect(await culledStep(addInstance)).toContain(400);
  });
});

test('an unchanged frame reads nothing back, uploads nothing per instance, and never looks at the matrices', async () => {
  const { culledStep, culled } = await twins();
  await culledStep();
  const { instanceMatrix } = culled.mesh;
  const touched = vi.fn();
  instanceMatrix.array = new Proxy(instanceMatrix.array, {
    get: (array, key) => (['BYTES_PER_ELEMENT', 'constructor'].includes(key) ? array[key] : touched(key)),
  });
  const spies = [
    vi.spyOn(GPUBuffer.prototype, 'mapAsync'),
    vi.spyOn(device, 'createBuffer'),
    vi.spyOn(culled.mesh.geometry.attributes.position, 'getX'),
    touched,
  ];
  onTestFinished(() => vi.restoreAllMocks());
  const draws = vi.spyOn(GPURenderPassEncoder.prototype, 'drawIndexedIndirect');
  culled.draw();
  expect([...spies, draws].map((spy) => spy.mock.calls.length)).toEqual([0, 0, 0, 0, 1]);
});

test('dispose() leaves the mesh as it was, and frees every buffer', async () => {
  const world = field(({ mesh }) => Object.assign(mesh, { frustumCulled: true }), renderer);
  const before = await pixelsOf(world);
  const properties = { ...world.mesh };
  const { buffers, result: culling } = await buffersLeftBy(device, async () => {
    const made = await cullInstances(renderer, world.mesh);
    await expect(made.read()).rejects.toThrow(/render a frame/);
    world.draw();
    await made.read();
    made.dispose();
    return made;
  });
  expect(buffers.map((buffer) => buffer.label)).toEqual([]);
  expect(Object.keys(world.mesh).filter((key) => world.mesh[key] !== properties[key])).toEqual([]);
  expect(differing(await pixelsOf(world), before)).toBe(0);
  await expect(culling.read()).rejects.toThrow(/after dispose/);
});

test('a WebGL back end and a plain mesh are refused', async () => {
  const webgl = new THREE.WebGPURenderer({ forceWebGL: true });
  await expect(cullInstances(webgl, field().mesh)).rejects.toThrow(/WebGL back end/);
  await expect(cullInstances(renderer, new THREE.Mesh())).rejects.toThrow(/not an InstancedMesh/);
  await expect(cullInstances(field().mesh, renderer)).rejects.toThrow(/not a WebGPURenderer/);
  webgl.dispose();
});

test('a misspelt option, and a camera that is none, are refused', async () => {
  const { mesh, scene } = field();
  await expect(cullInstances(renderer, mesh, { maxDisplacment: 1 })).rejects.toThrow(/'maxDisplacment' is no option/);
  await expect(cullInstances(renderer, mesh, { camera: scene })).rejects.toThrow(/camera is a Scene; pass a Camera/);
});

test('read() reports on the camera that is named, not on the last to draw', async () => {
  const world = field(undefined, renderer);
  const culling = await cullInstances(renderer, world.mesh, { camera: world.camera });
  onTestFinished(culling.dispose);
  await pixelsOf(world);
  world.camera = world.camera.clone().translateZ(20);
  await pixelsOf(world);
  expect((await culling.read()).visible).toHaveLength(25);
});
