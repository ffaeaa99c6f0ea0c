// For three.js's WebGPURenderer.
export { cullInstances, type InstanceCulling, type InstanceCullingOptions } from './cull-instances.js';
export { findOverlappingMeshes, type OverlapOptions, type Overlaps } from './overlapping.js';
export { collectParts, type Part, type PartOptions, type Parts } from './parts.js';
