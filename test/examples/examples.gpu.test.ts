import { expect, test } from 'vitest';
import { findNeighbors, findPairs } from 'webgpu-broadphase/cpu';
import { createBoids, SIGHT, STEP } from '../../examples/boids.js';
import { createClothCollider } from '../../examples/cloth.js';
import { createField } from '../../examples/draw-culled.js';
import { createRows } from '../../examples/occlusion.js';
import { createParticles } from '../../examples/particles.js';
import { download } from '../../verify/device.js';
import { scenePoints, sceneVolumes } from '../../verify/scenes/standard.js';
import { device, submit, upload } from '../helpers/gpu.js';
import { expectClose } from '../helpers/shapes.js';

test('draw-culled draws every triangle in view, and follows the camera', async () => {
  const draw = await createField(device, 'r8unorm');
  const texture = device.createTexture({
    size: [256, 256],
    format: 'r8unorm',
    usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
  });
  // The view is 8 by 8 cells of 32 pixels, with a triangle in the middle of each that the field covers.
  for (const [place, expected] of [
    [50.5, 64],
    [-0.5, 16],
    [-9.5, 0],
  ]) {
    const pixels = upload(new Uint8Array(256 * 256));
    draw(texture, place, place);
    submit((encoder) => encoder.copyTextureToBuffer({ texture }, { ...pixels, bytesPerRow: 256 }, [256, 256]));
    const lit = new Uint8Array(await download(device, pixels)).filter(
      (red, at) => red > 0 && at % 32 === 16 && (at >> 8) % 32 === 16,
    );
    expect(lit).toHaveLength(expected);
  }
});

test('occlusion draws the picture of its first frame again, from the early phase alone', async () => {
  const { culler, draw } = await createRows(device, 'r8unorm', 256, 128);
  const texture = device.createTexture({
    size: [256, 128],
    format: 'r8unorm',
    usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
  });
  const frames = [];
  for (const eye of [...Array(3).fill([-4, 1, 30]), [30, 1, -4]]) {
    const pixels = upload(new Uint8Array(256 * 128));
    draw(texture, eye);
    submit((encoder) => encoder.copyTextureToBuffer({ texture }, { ...pixels, bytesPerRow: 256 }, [256, 128]));
    frames.push({
      late: (await culler.read()).visible[0].length,
      pixels: new Uint8Array(await download(device, pixels)),
    });
  }
  expect(frames[0].pixels.filter(Boolean).length).toBeGreaterThan(5000);
  expect(frames[2].pixels).toEqual(frames[0].pixels);
  expect(frames.map(({ late }) => late > 0)).toEqual([true, false, false, true]);
});

test('particles are pushed apart until none overlaps deeply', async () => {
  const initial = sceneVolumes('sphere', 'uniform', 3000).data;
  const deepPairs = (data) =>
    findPairs({ kind: 'sphere', data: data.map((value, at) => (at % 4 === 3 ? 0.99 * value : value)) }).length / 2;
  const { spheres, finder, step } = await createParticles(device, initial);
  for (let k = 0; k < 30; k++) step();
  expect((await finder.readStatus()).flags).toBe(0);
  expect(deepPairs(initial)).toBeGreaterThan(500);
  expect(deepPairs(new Float32Array(await download(device, spheres)))).toBe(0);
});

test('boids steer by just the birds in sight', async () => {
  const [positions, velocities] = [scenePoints(1000, 14), scenePoints(1000, 1, 2)];
  const of = (data, bird) => [...data.subarray(3 * bird, 3 * bird + 3)];
  const flock = Array.from({ length: 1000 }, (_, bird) => [...of(positions, bird), 0, ...of(velocities, bird), 0]);
  const { birds, step } = await createBoids(device, Float32Array.from(flock.flat()));
  step();
  const moved = new Float32Array(await download(device, birds));
  const { offsets, ids } = findNeighbors({ kind: 'point', data: positions }, { margin: SIGHT });
  expect(ids.length).toBeGreaterThan(5000);
  for (const [id, bird] of flock.entries()) {
    const apart = [...ids.subarray(offsets[id], offsets[id + 1])].map((other) =>
      flock[other].map((part, k) => part - bird[k]),
    );
    const pull = (k, d) => (d[4 + k] + d[k] * (Math.hypot(d[0], d[1], d[2]) / SIGHT - 0.5)) * (STEP / apart.length);
    const velocity = [0, 1, 2].map((k) => apart.reduce((sum, d) => sum + pull(k, d), bird[4 + k]));
    expectClose(moved.subarray(8 * id + 4, 8 * id + 7), velocity, 1e-5);
  }
});

test('cloth finds the vertex that falls through a face, and nothing in a sheet that lies still', async () => {
  const sheet = Float32Array.of(0, 0, 0, 4, 0, 0, 0, 0, 4, 1, 5, 1, 9, 6, 1, 1, 6, 9);
  const cloth = await createClothCollider(device, {
    vertexCount: 6,
    triangles: Uint32Array.of(0, 1, 2, 3, 4, 5),
    maxPairs: 16,
  });
  const candidates = async (next) => {
    submit((encoder) => cloth.encode(encoder, upload(sheet), upload(next)));
    return Promise.all([cloth.vertexFaces, cloth.edgeEdges].map(async (finder) => [...(await finder.read()).pairs]));
  };
  expect(await candidates(sheet)).toEqual([[], []]);
  const [vertexFaces, edgeEdges] = await candidates(sheet.with(10, -1));
  expect([vertexFaces, edgeEdges.length]).toEqual([[3, 0], 4]);
  cloth.destroy();
});
