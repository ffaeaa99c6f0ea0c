// For three.js's WebGPURenderer.

// Culling.
export { cullScene, type SceneCulling, type SceneCullingOptions } from './cull-scene.js';
export { cullInstances, type InstanceCulling, type InstanceCullingOptions } from './cull-instances.js';
export type { Level } from './levels.js';
export type { ObjectOptions } from './settings.js';

// The passes, with TSL.
export { deviceOf } from './backend.js';
export { indirectOf, nodeOf, spanOf } from './bridge.js';
export { type TreeNodes, treeNodes } from './tree-nodes.js';

// Overlaps.
export { type ExactOverlaps, findOverlappingMeshes, type OverlapOptions, type Overlaps } from './overlapping.js';
export { collectParts, type Part, type PartOptions, type Parts } from './parts.js';
export type { ClashTriangle } from './triangles.js';
