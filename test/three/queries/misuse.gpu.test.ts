import * as THREE from 'three/webgpu';
import { expect, onTestFinished, test, vi } from 'vitest';
import { DeviceLostError } from 'webgpu-broadphase';
import { queryScene } from 'webgpu-broadphase/three';
import { device, freshDevice } from '../../helpers/gpu.js';
import { queriesOf, rectangle } from './oracles.js';

const box = () => new THREE.Mesh(new THREE.BoxGeometry()).translateZ(-5);
const ray = new THREE.Ray();
const point = new THREE.Vector3();
const camera = new THREE.PerspectiveCamera();
const area = rectangle(-1, -1, 1, 1);
const askAll = (queries) => [queries.castRays([ray]), queries.findNearest([point]), queries.select(camera, area)];

test('bad arguments are refused by name, and the queries go on working', async () => {
  const queries = await queriesOf(box());
  const refusals = [
    [() => queryScene({}, box()), /renderer is not a WebGPURenderer/],
    [() => queryScene(device), /scene is undefined/],
    [() => queryScene(device, box(), { layers: 1 }), /'layers' is no option.*each query/],
    [() => queryScene(device, box(), { tuning: 'fast' }), /tuning is 'fast'/],
    [() => queries.castRays(ray), /rays is a.* Ray; pass an array/],
    [() => queries.castRays([ray, new THREE.Raycaster()]), /rays\[1\] is a.* Raycaster.*raycaster.ray/],
    [() => queries.castRays([new THREE.Ray(new THREE.Vector3(0, Number.NaN, 0))]), /rays\[0\].origin is \(0, NaN, 0\)/],
    [() => queries.castRays([{ origin: point }]), /rays\[0\].direction is undefined/],
    [() => queries.castRays([ray], { maxDistance: 1 }), /did you mean far/],
    [() => queries.castRays([ray], { far: Number.NaN }), /far is NaN/],
    [() => queries.castRays([ray], { near: Infinity }), /near is Infinity/],
    [() => queries.castRays([ray], { layers: 2 }), /layers is 2/],
    [() => queries.castRays([ray], { layers: [2] }), /layers is an Array; pass a THREE.Layers/],
    [() => queries.castRays([ray], { camera: box() }), /camera is a.* Mesh/],
    [() => queries.findNearest(new Float32Array(3)), /points is a Float32Array/],
    [() => queries.findNearest([[0, 0, 0]]), /points\[0\] is an Array; pass a THREE.Vector3/],
    [() => queries.findNearest([point, { x: Infinity, y: 0, z: 0 }]), /points\[1\].*finite/],
    [() => queries.findNearest([point], { maxDistance: -1 }), /maxDistance is -1/],
    [() => queries.findNearest([point], { signed: 1 }), /signed is 1/],
    [() => queries.findNearest([point], { k: 2 }), /'k' is no option/],
    [() => queries.select(area, camera), /camera is a.* Box2/],
    [() => queries.select(camera, { x: 0, y: 0, width: 9, height: 9 }), /pass a THREE.Box2 in normalised device/],
    [() => queries.select(camera, rectangle(0, 0, Number.NaN, 1)), /rectangle has a NaN in x/],
    [() => queries.select(new THREE.PerspectiveCamera(50, 0 / 0), area), /camera has a matrix that is not finite/],
    [() => queries.select(camera, area, { layer: 1 }), /did you mean layers/],
  ];
  for (const [call, message] of refusals) await expect(call()).rejects.toThrow(message);
  expect((await queries.castRays([ray]))[0].distance).toBe(4.5);
});

test('an empty scene and an empty list are fine', async () => {
  const scene = new THREE.Scene();
  const queries = await queriesOf(scene);
  expect(await Promise.all(askAll(queries))).toEqual([[null], [null], []]);
  scene.add(box());
  expect(await Promise.all([queries.castRays([]), queries.findNearest([])])).toEqual([[], []]);
});

test('a scene that is too large for the device is refused, and is answered for once it fits again', async () => {
  const scene = new THREE.Group().add(box());
  const queries = await queriesOf(scene);
  const huge = new THREE.Mesh(new THREE.PlaneGeometry());
  huge.geometry.setIndex(
    new THREE.BufferAttribute(
      new Uint16Array(6e6).map((_, k) => k % 3),
      1,
    ),
  );
  scene.add(huge);
  await expect(queries.castRays([ray])).rejects.toThrow(/2000012 triangles.*maxStorageBufferBindingSize/);
  scene.remove(huge);
  expect((await queries.castRays([ray]))[0].distance).toBe(4.5);
});

test('dispose() lets calls finish, frees every buffer, and refuses later calls', async () => {
  const renderer = new THREE.WebGPURenderer({ device });
  const [made, destroyed] = [vi.spyOn(device, 'createBuffer'), vi.spyOn(GPUBuffer.prototype, 'destroy')];
  onTestFinished(() => vi.restoreAllMocks());
  const queries = await queryScene(renderer, box());
  const calls = askAll(queries);
  queries.dispose();
  const [[hit], [closest], selected] = await Promise.all(calls);
  expect([hit.distance, closest.distance, selected.length]).toEqual([4.5, 4.5, 1]);
  const ours = made.mock.results.map(({ value }) => value).filter(({ label }) => label.startsWith('queryScene'));
  expect(ours.length).toBeGreaterThan(10);
  expect(ours.filter((buffer) => !destroyed.mock.contexts.includes(buffer)).map(({ label }) => label)).toEqual([]);
  for (const call of askAll(queries)) await expect(call).rejects.toThrow(/after dispose\(\)/);
  queries.dispose();
});

test('a lost device rejects the calls under way, and later ones', async () => {
  const doomed = await freshDevice();
  const queries = await queryScene(doomed, new THREE.Scene());
  const calls = askAll(queries).slice(0, 2);
  doomed.destroy();
  const reasonsOf = async (promises) => (await Promise.allSettled(promises)).map(({ reason }) => reason?.constructor);
  expect(await reasonsOf(calls)).toEqual([DeviceLostError, DeviceLostError]);
  expect(await reasonsOf(askAll(queries))).toEqual([DeviceLostError, DeviceLostError, DeviceLostError]);
  queries.dispose();
});
