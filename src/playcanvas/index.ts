// For PlayCanvas on WebGPU.
export { cullScene, type SceneCulling, type SceneCullingOptions } from './cull-scene.js';
export type { Bypass } from '../engines/bypasses.js';
