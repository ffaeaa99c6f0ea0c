import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { expect, onTestFinished, test } from 'vitest';
import { createCuller, createDrawCuller, createFitter, frustumFromMatrix } from 'webgpu-broadphase';
import { findPairs } from 'webgpu-broadphase/cpu';
import { indirectOf, nodeOf, spanOf } from 'webgpu-broadphase/three';
import { mat4 } from 'wgpu-matrix';
import { createParticles } from '../../examples/three-particles.js';
import { sceneVolumes } from '../../verify/scenes/standard.js';
import { device, make, submit } from '../helpers/gpu.js';
import { createStage, differing, field } from './twins.js';

const { renderer, pixelsOf, frameOf } = await createStage();

/** A view of all that lies between two values of x. */
const slab = (left, right) => frustumFromMatrix(mat4.ortho(left, right, -100, 100, -50, 50));

test('a vec3 array is read with its padding, before and after three.js has used it, and never as spheres', async () => {
  const points = TSL.instancedArray(Float32Array.of(1, 2, 3, -4, 5, 6, 7, -8, 9), 'vec3');
  const fitter = await make(createFitter, { kind: 'aabb', maxMeshes: 1, maxVertices: 3 });
  const culler = await make(createCuller, { kind: 'sphere', maxObjects: 3 });
  for (const shift of [0, 10]) {
    const span = spanOf(renderer, points);
    submit((encoder) => fitter.encode(encoder, { positions: span, meshes: [{ first: 0, count: 3 }] }));
    expect([...(await fitter.read()).volumes.data]).toEqual([-4, -8, 3, 7, 5, 9].map((end) => end + shift));
    expect(() =>
      culler.encode(device.createCommandEncoder(), { volumes: span, count: 3, views: [slab(0, 1)] }),
    ).toThrow(/'point'/);
    renderer.compute(TSL.Fn(() => void points.element(TSL.instanceIndex).addAssign(10))().compute(3));
  }
});

test("outputs at an offset become nodes and a geometry's indirect arguments", async () => {
  const plain = field(undefined, renderer);
  const spheres = TSL.instancedArray(400, 'vec4');
  for (let id = 0; id < 400; id++)
    spheres.value.setXYZW(id, ...plain.mesh.instanceMatrix.array.subarray(16 * id + 12, 16 * id + 15), 0.9);
  const culler = await make(createDrawCuller, {
    kind: 'sphere',
    maxObjects: 400,
    maxViews: 2,
    draws: [{ indexCount: 36, capacity: 400 }],
  });
  const drawIndex = spanOf(renderer, TSL.instancedArray(400, 'uint'));
  submit((encoder) =>
    culler.encode(encoder, {
      volumes: spanOf(renderer, spheres),
      count: 400,
      drawIndex,
      views: [slab(10, 11), slab(-5, 5)],
    }),
  );

  const id = nodeOf(renderer, culler.drawIds(1, 0), 'uint').element(TSL.instanceIndex);
  const args = culler.drawArgs(1, 0);
  const geometry = new THREE.BoxGeometry().setIndirect(indirectOf(renderer, args), args.offset);
  const material = new THREE.MeshNormalNodeMaterial({ positionNode: TSL.positionLocal.add(spheres.element(id).xyz) });
  const world = field(({ parent }) => parent.clear().add(new THREE.Mesh(geometry, material)), renderer);
  const { pixels, instances } = await frameOf(world);
  expect(instances).toBe(100);
  expect(differing(pixels, await pixelsOf(plain))).toBe(0);
});

test('what is no storage, no known type or no indirect buffer is refused', () => {
  const span = spanOf(renderer, TSL.instancedArray(8, 'float'));
  expect(() => spanOf(renderer, new THREE.BufferAttribute(new Float32Array(3), 3))).toThrow(/storage node/);
  expect(() => spanOf(new THREE.WebGPURenderer(), TSL.instancedArray(1))).toThrow(/await deviceOf/);
  expect(() => nodeOf(renderer, span, 'vec3')).toThrow(/type/);
  expect(() => nodeOf(renderer, { ...span, offset: 4 }, 'vec4')).toThrow(/multiple of 16/);
  expect(() => indirectOf(renderer, span)).toThrow(/lacks the INDIRECT usage/);
});

test('the example pushes its particles apart, by the pairs that the reference finds', async () => {
  const { data } = sceneVolumes('sphere', 'uniform', 2000);
  const { spheres, finder, step, mesh } = await createParticles(renderer, data.slice());
  onTestFinished(finder.destroy);
  const overlapOf = (all) => {
    const pairs = findPairs({ kind: 'sphere', data: all });
    let sum = 0;
    for (let at = 0; at < pairs.length; at += 2) {
      const [a, b] = [pairs[at], pairs[at + 1]].map((id) => all.subarray(4 * id, 4 * id + 4));
      sum += a[3] + b[3] - Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    }
    return sum;
  };
  step();
  expect((await finder.read()).pairs).toHaveLength(findPairs({ kind: 'sphere', data }).length);
  for (let frame = 0; frame < 9; frame++) step();
  expect(overlapOf(new Float32Array(await renderer.getArrayBufferAsync(spheres.value)))).toBeLessThan(
    0.1 * overlapOf(data),
  );
  expect(new Set(await pixelsOf(field(({ parent }) => parent.clear().add(mesh), renderer))).size).toBeGreaterThan(50);
});
