// Each mistake gets a clear error before anything is recorded, and the pass works afterwards.
import { describe, expect, test, vi } from 'vitest';
import {
  createCuller,
  createDrawCuller,
  createFitter,
  createPairFinder,
  createTransformer,
  findPairs,
  frustumFromMatrix,
  StatusFlag,
} from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { device, frame, make, submit, upload } from '../helpers/gpu.js';
import { PASSES, QUERY_PASSES } from '../helpers/passes.js';
import { aabbs, cube, IDENTITY } from '../helpers/shapes.js';

async function expectRefusal(pass, inputs, wrong, message) {
  const encoder = device.createCommandEncoder();
  const spies = [vi.spyOn(encoder, 'beginComputePass'), vi.spyOn(encoder, 'clearBuffer')];
  const before = await frame(pass, inputs);
  expect(() => pass.encode(encoder, { ...inputs, ...wrong })).toThrow(message);
  for (const spy of spies) expect(spy).not.toHaveBeenCalled();
  expect(await pass.read()).toEqual(before);
  expect(await frame(pass, inputs)).toEqual(before);
}

describe.each([...PASSES, ...QUERY_PASSES])('the $name', ({ create, options, inputsFor, main, capacity }) => {
  test.each([
    ['a bare buffer', (span) => span.buffer, /is a GPUBuffer; pass a span/],
    ['no span', () => undefined, /is undefined; pass a span/],
    ['a misaligned offset', (span) => ({ ...span, offset: 2 }), /offset is 2.*multiple of 4/],
    ['a negative offset', (span) => ({ ...span, offset: -4 }), /offset is -4/],
    ['a misaligned stride', (span) => ({ ...span, stride: 26 }), /stride is 26.*multiple of 4/],
    ['a stride in floats', (span) => ({ ...span, stride: 8 }), /stride is 8, but an item takes \d+ bytes/],
    ['a buffer that is too small', () => upload(new Float32Array(2)), /too small.*need \d+ bytes, but it has 8/],
    [
      'a missing usage',
      () => ({ buffer: device.createBuffer({ size: 999, usage: GPUBufferUsage.VERTEX }) }),
      /GPUBufferUsage.STORAGE/,
    ],
    [
      'a mapped buffer',
      () => ({ buffer: device.createBuffer({ size: 256, usage: GPUBufferUsage.STORAGE, mappedAtCreation: true }) }),
      /unmap/,
    ],
  ])('refuses %s', async (_, spoil, message) => {
    const inputs = inputsFor(3);
    await expectRefusal(
      await make(create, options),
      inputs,
      { [main]: spoil(inputs[main]) },
      new RegExp(`^${main}.*${message.source}`),
    );
  });

  test('refuses more than its capacity', async () => {
    await expectRefusal(
      await make(create, options),
      inputsFor(3),
      inputsFor(9),
      new RegExp(`is 9, but ${capacity} is 8`),
    );
  });

  test('refuses bad options, and a capacity over the limits with the way to raise them', async () => {
    await expect(create(device, { ...options, kind: 'AABB' })).rejects.toThrow(/kind is 'AABB'/);
    await expect(create(device, { ...options, [capacity]: 1.5 })).rejects.toThrow(`${capacity} is 1.5`);
    await expect(create(device, { ...options, tuning: 'fast' })).rejects.toThrow(/tuning is 'fast'/);
    await expect(create(undefined, options)).rejects.toThrow(/device is undefined/);
    await expect(create(device, { ...options, [capacity]: 1e8 })).rejects.toThrow(
      new RegExp(`${capacity} 100000000.*maxStorageBufferBindingSize is 134217728.*requiredLimits`),
    );
  });

  test('refuses to be read before a submit, or used after destroy()', async () => {
    const pass = await make(create, options);
    await expect(pass.read()).rejects.toThrow(/nothing to read/);
    const encoder = device.createCommandEncoder();
    pass.encode(encoder, inputsFor(2));
    await expect(pass.read()).rejects.toThrow(/submit its encoder/);
    device.queue.submit([encoder.finish()]);
    const reading = pass.read();
    pass.destroy();
    expect((await reading).invalid).toBe(0);
    expect(() => pass.encode(device.createCommandEncoder(), inputsFor(2))).toThrow(/after destroy/);
    await expect(pass.read()).rejects.toThrow(/after destroy/);
    await expect(pass.readStatus()).rejects.toThrow(/after destroy/);
  });

  test('does not pass off an old answer when a destroyed input voids the commands', async () => {
    const pass = await make(create, options);
    const inputs = inputsFor(3);
    await frame(pass, inputs);
    inputs[main].buffer.destroy();
    device.pushErrorScope('validation');
    submit((encoder) => pass.encode(encoder, inputs));
    expect((await device.popErrorScope()).message).toMatch(/destroyed/);
    await expect(pass.read()).rejects.toThrow(/has not run/);
  });

  test('refuses one encode too many on an encoder, and notices it across encoders', async () => {
    const pass = await make(create, { ...options, maxEncodes: 2 });
    const encoders = [0, 1, 2].map(() => device.createCommandEncoder());
    submit((encoder) => {
      for (const count of [1, 2]) pass.encode(encoder, inputsFor(count));
      expect(() => pass.encode(encoder, inputsFor(3))).toThrow(/raise maxEncodes/);
    });
    const inputs = inputsFor(3);
    for (const encoder of encoders) pass.encode(encoder, inputs);
    device.queue.submit(encoders.map((encoder) => encoder.finish()));
    await expect(pass.read()).rejects.toThrow(/more than maxEncodes/);
    expect((await frame(pass, inputs)).invalid).toBe(0);
  });

  if (create === createFitter) return;
  test('reports a count on the GPU that is past its capacity or its input', async () => {
    const pass = await make(create, options);
    for (const [room, count] of [
      [20, 9],
      [3, 4],
    ]) {
      await expect(frame(pass, { ...inputsFor(room), count: upload(Uint32Array.of(count)) })).rejects.toThrow(
        /count written on the GPU is out of range/,
      );
      expect((await pass.readStatus()).flags).toBe(StatusFlag.BAD_COUNT);
    }
    expect(await frame(pass, { ...inputsFor(5), count: upload(Uint32Array.of(3)) })).toEqual(
      await frame(pass, inputsFor(3)),
    );
  });
});

test('the transformer checks boundsIndex, on the host and on the GPU', async () => {
  const pass = await make(createTransformer, { kind: 'aabb', maxObjects: 2 });
  const inputs = {
    volumes: upload(aabbs(cube(0, 1)).data),
    volumeCount: 1,
    matrices: upload(IDENTITY),
    boundsIndex: upload(Uint32Array.of(0)),
    count: 1,
  };
  await expectRefusal(pass, inputs, { volumeCount: undefined }, /without volumeCount/);
  await expectRefusal(pass, inputs, { boundsIndex: undefined, volumeCount: 0 }, /pass a boundsIndex/);
  await expectRefusal(pass, inputs, { volumeCount: 2 }, /volumes.buffer is too small/);
  await expectRefusal(pass, inputs, { output: inputs.volumes }, /volumes and output share a buffer/);
  submit((encoder) => {
    pass.encode(encoder, { ...inputs, boundsIndex: upload(Uint32Array.of(1)) });
    pass.encode(encoder, inputs);
  });
  await expect(pass.read()).rejects.toThrow(/boundsIndex must be below volumeCount/);
  expect([...(await frame(pass, inputs)).volumes.data]).toEqual(cube(0, 1));
});

test('the other passes check their own inputs', async () => {
  const [fit, , pairs, culling] = PASSES;
  const view = frustumFromMatrix(mat4.identity());
  const fitter = await make(createFitter, fit.options);
  await expectRefusal(fitter, fit.inputsFor(2), { meshes: [{ first: 0, count: 99 }] }, /99, but maxVertices is 50/);
  await expectRefusal(fitter, fit.inputsFor(2), { format: 'half' }, /format is 'half'/);
  await expectRefusal(fitter, fit.inputsFor(2), { indices: upload(new Uint32Array(9)) }, /indexFormat is undefined/);
  const finder = await make(createPairFinder, pairs.options);
  await expectRefusal(finder, pairs.inputsFor(2), { against: pairs.inputsFor(2).volumes }, /againstCount is undefined/);
  await expectRefusal(finder, pairs.inputsFor(2), { margin: NaN }, /margin is NaN/);
  const culler = await make(createCuller, culling.options);
  await expectRefusal(culler, culling.inputsFor(2), { views: [view, view] }, /is 2, but maxViews is 1/);
  await expectRefusal(culler, culling.inputsFor(2), { views: [mat4.identity()] }, /views\[0\].*frustumFromMatrix/);
  const drawOptions = { ...culling.options, draws: [{ vertexCount: 3, capacity: 8 }] };
  await expect(createCuller(device, drawOptions)).rejects.toThrow(/use createDrawCuller/);
  const drawInputs = { ...culling.inputsFor(2), drawIndex: upload(new Uint32Array(2)) };
  await expectRefusal(
    await make(createDrawCuller, drawOptions),
    drawInputs,
    { drawIndex: undefined },
    /drawIndex is undefined/,
  );
  await expectRefusal(
    await make(createDrawCuller, drawOptions),
    drawInputs,
    { minSize: [0, 0] },
    /minSize has 2 entries/,
  );
});

test('volumes of another kind, from an earlier pass, are refused', async () => {
  const { volumes } = await make(createTransformer, { kind: 'obb', maxObjects: 8 });
  for (const { create, options, inputsFor } of PASSES.slice(1)) {
    await expectRefusal(
      await make(create, options),
      inputsFor(2),
      { volumes },
      /volumes holds 'obb' volumes.*same kind/,
    );
  }
});

test('a forgotten device, await or wrapper is named as such', async () => {
  const boxes = aabbs(cube(0, 1));
  await expect(findPairs(boxes)).rejects.toThrow(/device is an Object/);
  await expect(findPairs(device, Promise.resolve(boxes))).rejects.toThrow(/volumes is a Promise/);
  await expect(findPairs(device, boxes.data)).rejects.toThrow(/volumes is a Float32Array; pass { kind, data }/);
  for (const { create, options } of PASSES) await expect(create(options)).rejects.toThrow(/device is an Object/);
  await expect(createPairFinder(device, { kind: 'aabb', maxObjects: 1 })).rejects.toThrow(/maxPairs is missing/);
  await expect(createPairFinder(device, { ...PASSES[2].options, margin: 1 })).rejects.toThrow(/pass it to encode/);
});

test('a one-call input past the limits is refused', async () => {
  await expect(findPairs(device, { kind: 'aabb', data: new Float32Array(36e6) })).rejects.toThrow(
    /volumes needs 144000000 bytes/,
  );
});
