// The private fields and methods of Babylon.js that culling uses. `release.ts` checks that an engine has them.
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';

export interface DataBuffer {
  underlyingResource: GPUBuffer;
  /** The `uniqueId` of the engine that made it. */
  engineId?: number;
}

/** As much of a vertex buffer as the engine reads to bind it. It binds from `byteOffset` unless the range is valid. */
export interface Binding {
  effectiveBuffer: DataBuffer | null;
  byteOffset: number;
  _validOffsetRange?: boolean;
}

export interface VertexBuffer extends Binding {
  effectiveByteOffset: number;
  effectiveByteStride: number;
  type: number;
  normalized: boolean;
  getSize(inBytes?: boolean): number;
  getIsInstanced(): boolean;
  isUpdatable(): boolean;
  getData(): unknown;
}

export type VertexBuffers = Record<string, VertexBuffer | null | undefined>;

export interface UniformBuffer {
  _uniformLocations: Record<string, number | undefined>;
  /** Whether its data has changed since the last upload. */
  _needSync: boolean;
  getData(): Float32Array;
  getBuffer(): DataBuffer | null;
}

export interface Effect {
  _pipelineContext: {
    sources: { vertex: string };
    /** The uniforms that stand in no block. */
    uniformBuffer: UniformBuffer | null;
    shaderProcessingContext: { shaderLanguage: number; attributeNamesFromEffect: string[] };
  };
}

/** One for each sub-mesh and pass. */
export interface DrawContext {
  buffers: Record<string, DataBuffer | null | undefined>;
  /** Outside compatibility mode, the draw as it was first recorded. */
  fastBundle: GPURenderBundle | undefined;
  indirectDrawBuffer?: GPUBuffer;
  _enableIndirectDrawInCompatMode: boolean;
  _externalIndirectDrawBuffer: DataBuffer | null;
  _externalIndirectDrawByteOffset: number;
}

export type ComputeBindings = Record<string, { object?: Partial<DataBuffer> }>;

export interface Engine {
  uniqueId: number;
  frameId: number;
  isDisposed: boolean;
  compatibilityMode: boolean;
  snapshotRendering: boolean;
  asynchronousPipelineCreation: boolean;
  _device: GPUDevice;
  _contextWasLost: boolean;
  _storageBuffers: { getBuffer(): DataBuffer }[];
  _currentEffect: Effect;
  _currentDrawContext: DrawContext;
  _bufferManager: {
    setRawData(buffer: GPUBuffer, offset: number, source: ArrayBufferView, start: number, length: number): void;
  };
  _cacheRenderPipeline: {
    _vertexBuffers: VertexBuffers;
    _overrideVertexBuffers: VertexBuffers | null;
    /** The first attribute of each slot. `_setVertexState` fills it while the pipeline is looked up. */
    vertexBuffers: Binding[];
    _setVertexState(effect: Effect): void;
  };
  createVertexBuffer(...args: unknown[]): DataBuffer;
  /** Submits all that has been recorded. Nothing else submits a draw. */
  flushFramebuffer(...args: unknown[]): void;
  _draw(kind: number, fillMode: number, start: number, count: number, instances: number): void;
  _computeDispatch(effect: unknown, context: unknown, bindings: ComputeBindings, ...rest: unknown[]): void;
}

export interface MeshClass {
  _renderWithThinInstances(this: Mesh, subMesh: unknown, fillMode: number, effect: Effect, engine: Engine): void;
}

export const engineOf = (scene: Scene) => scene.getEngine() as unknown as Engine;

/** The engine replaces it after a loss. */
export const deviceOf = (scene: Scene): GPUDevice => engineOf(scene)._device;

/** The class is taken from a mesh: an import might be another copy of the engine, and would keep all of it in a bundle. */
export function meshClassOf(mesh: object): MeshClass | null {
  let prototype = Object.getPrototypeOf(mesh);
  while (prototype && !Object.hasOwn(prototype, '_renderWithThinInstances'))
    prototype = Object.getPrototypeOf(prototype);
  return prototype;
}
