export { cullScene, type CullSceneOptions, type SceneCulling } from './cull-scene.js';
export type { Bypass } from '../engines/bypasses.js';
