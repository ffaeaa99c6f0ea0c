// The private fields and methods of Babylon.js that culling uses.
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';

export interface DataBuffer {
  underlyingResource: GPUBuffer;
}

export interface UniformBuffer {
  _uniformLocations: Record<string, number | undefined>;
  /** Whether its data has changed since the last upload. */
  _needSync: boolean;
  getData(): Float32Array;
  getBuffer(): DataBuffer | null;
}

export interface Effect {
  _pipelineContext: {
    sources: { vertex: string; fragment: string };
    /** The uniforms that stand in no block. */
    uniformBuffer: UniformBuffer | null;
    shaderProcessingContext: { shaderLanguage: number };
  };
}

export type ComputeBindings = Record<string, { object?: Partial<DataBuffer> }>;

interface PipelineCache {
  /** While this is set, it makes a pipeline without looking for one. */
  disabled: boolean;
  getRenderPipeline(fillMode: number, effect: Effect, sampleCount: number, textureState: number): unknown;
}

export interface Engine {
  scenes: Scene[];
  snapshotRendering: boolean;
  currentSampleCount: number;
  _virtualScenes: Scene[];
  _compatibilityMode: boolean;
  _device: GPUDevice;
  _storageBuffers: { getBuffer(): DataBuffer }[];
  _currentEffect: Effect;
  _currentMaterialContext: { textureState: number };
  /** One for each sub-mesh and pass. Outside compatibility mode, `fastBundle` is the draw as it was first recorded. */
  _currentDrawContext: { buffers: Record<string, DataBuffer | null | undefined>; fastBundle: unknown };
  /** The block that makes a shader turn the picture upside down. */
  _ubInvertY: DataBuffer;
  /** Outside compatibility mode, what the open render pass has yet to be given. */
  _bundleList: { run(pass: GPURenderPassEncoder): void; reset(): void };
  _cacheRenderPipeline: PipelineCache;
  getRenderWidth(): number;
  getRenderHeight(): number;
  enableEffect(effect: unknown): void;
  /** Submits all that has been recorded, and makes the next encoders. Nothing else submits a draw. */
  flushFramebuffer(fromEndFrame?: boolean): void;
  _getCurrentRenderPass(): GPURenderPassEncoder;
  _draw(kind: number, fillMode: number, start: number, count: number, instances: number): void;
  _computeDispatch(effect: unknown, context: unknown, bindings: ComputeBindings, ...rest: unknown[]): void;
}

export const MEMBERS = [
  '_storageBuffers',
  '_virtualScenes',
  '_compatibilityMode',
  '_ubInvertY',
  '_bundleList.run',
  '_cacheRenderPipeline.getRenderPipeline',
  '_getCurrentRenderPass',
  '_draw',
  'flushFramebuffer',
];

export interface MeshClass {
  /** Draws a sub-mesh, with or without instances, in any kind of pass. */
  _processRendering(this: Mesh, mesh: unknown, subMesh: SubMesh, effect: Effect, ...rest: unknown[]): unknown;
}

export const engineOf = (engine: AbstractEngine) => engine as unknown as Engine;

/** The class is taken from a mesh: an import might be another copy of the engine, and would keep all of it in a bundle. */
export function meshClassOf({ scenes, _virtualScenes }: Engine): MeshClass | null {
  const mesh = [...scenes, ..._virtualScenes]
    .flatMap(({ meshes }) => meshes)
    .find((each) => '_processRendering' in each);
  let prototype = mesh && Object.getPrototypeOf(mesh);
  while (prototype && '_processRendering' in Object.getPrototypeOf(prototype))
    prototype = Object.getPrototypeOf(prototype);
  return prototype ?? null;
}
