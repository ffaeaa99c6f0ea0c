// Checks that a release of Babylon.js has the internals that this folder relies on.
import type { Scene } from '@babylonjs/core/scene.js';
import { engineOf, meshClassOf } from './engine.js';

const KNOWN_RELEASE = '9.37';

const ENGINE_FIELDS = [
  '_storageBuffers',
  '_bufferManager.setRawData',
  '_cacheRenderPipeline._setVertexState',
  '_cacheRenderPipeline.vertexBuffers',
  '_defaultDrawContext.buffers',
  '_defaultDrawContext._externalIndirectDrawBuffer',
  '_ubInvertY.engineId',
  '_emptyVertexBuffer.effectiveByteStride',
  'createVertexBuffer',
  'flushFramebuffer',
  '_draw',
];

/** The names that these methods must use. Minifiers leave them alone. */
const DRAW_USES = ['_externalIndirectDrawByteOffset', 'fastBundle', 'vertexBuffers', '_validOffsetRange', 'byteOffset'];
const VERTEX_STATE_USES = ['attributeNamesFromEffect', '_overrideVertexBuffers', '_vertexBuffers', 'effectiveBuffer'];

function has(object: unknown, path: string): boolean {
  return path.split('.').reduce((value, name) => Object(value)[name], object) !== undefined;
}

function uses(object: object, method: string, names: string[]): boolean {
  const source = String(Object.getPrototypeOf(object)[method]);
  return names.every((name) => source.includes(name));
}

/** Why this release cannot be culled, with the remedy. The engine must have its device. */
export function misfitOf(scene: Scene): string | null {
  const engine = engineOf(scene);
  const fits =
    ENGINE_FIELDS.every((path) => has(engine, path)) &&
    uses(engine, '_draw', DRAW_USES) &&
    uses(engine._cacheRenderPipeline, '_setVertexState', VERTEX_STATE_USES) &&
    ['_uniformLocations.viewProjection', '_needSync'].every((path) => has(scene.getSceneUniformBuffer(), path)) &&
    scene.meshes.every((mesh) => !mesh.hasThinInstances || meshClassOf(mesh));
  if (fits) return null;
  const { Version } = engine.constructor as { Version?: string };
  return `the insides of Babylon.js ${Version} are not those that it knows. Use Babylon.js ${KNOWN_RELEASE}, or a newer webgpu-broadphase.`;
}
