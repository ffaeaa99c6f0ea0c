// TypeScript before 6.0 has no WebGPU types of its own.
/// <reference types="@webgpu/types" />
export * from '../dist/babylon/index.js';
