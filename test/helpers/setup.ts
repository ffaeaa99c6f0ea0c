// Any WebGPU error that a test does not catch fails it.
import { afterEach, beforeEach, expect } from 'vitest';
import { device } from './gpu.js';

beforeEach(() => {
  device.pushErrorScope('validation');
  device.pushErrorScope('internal');
});

afterEach(async () => {
  const errors = await Promise.all([device.popErrorScope(), device.popErrorScope()]);
  expect(errors.map((error) => error?.message)).toEqual([undefined, undefined]);
});
