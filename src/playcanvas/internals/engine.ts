// The private fields and methods of PlayCanvas that culling uses. `release.ts` checks that an app has them.
import type { AppBase, EventHandler, MeshInstance, VertexBuffer } from 'playcanvas';

export interface Primitive {
  base: number;
  baseVertex?: number;
  count: number;
}

export interface Shader {
  ready: boolean;
  failed: boolean;
  /** Its `vshader` has been through the preprocessor. */
  definition: { shaderLanguage: string; vshader: string; attributes?: Record<string, string> };
}

export interface BufferImpl {
  buffer: GPUBuffer | null;
  unlock(owner: VertexBuffer, offset?: number, length?: number): void;
}

interface Device {
  wgpu: GPUDevice;
  shader: Shader;
  passEncoder: GPURenderPassEncoder;
  renderVersion: number;
  /** Every buffer that is alive, of any kind. */
  buffers: Set<object>;
  /** Those of the next draw. */
  vertexBuffers: VertexBuffer[];
  draw(primitive: Primitive, indices?: object | null, count?: number, commands?: object, ...rest: unknown[]): void;
  submit(): void;
  bindVertexBuffer(slot: number, buffer: GPUBuffer, offset: number): void;
  clearVertexBuffer(): void;
  createVertexBufferImpl(...args: unknown[]): BufferImpl;
  deferDestroy(resource: { destroy(): void }): void;
}

interface Renderer {
  viewProjId: { value: Float32Array };
  modelMatrixId: { value: Float32Array };
  setupViewUniformBuffers(format: unknown, xrViews: unknown[] | null): void;
  setMeshInstanceMatrices(object: MeshInstance, withNormals?: boolean): void;
}

interface Emitter {
  _callbacks: Map<string, { scope: unknown }[]>;
}

export const deviceOf = (app: AppBase) => app.graphicsDevice as unknown as Device;
export const rendererOf = (app: AppBase) => app.renderer as unknown as Renderer;

/** The engine replaces it after a loss. */
export const gpuDeviceOf = (app: AppBase): GPUDevice => deviceOf(app).wgpu;

/** For a resource that recorded draws still use. */
export function destroyAfterSubmit(app: AppBase, resource: { destroy(): void }): void {
  deviceOf(app).deferDestroy(resource);
}

/** The mesh instances that use instancing, once for each layer that holds them. */
export function instancedMeshesOf(app: AppBase): MeshInstance[] {
  const all = app.scene?.layers.layerList.flatMap((layer) => [...layer.meshInstances, ...layer.shadowCasters]) ?? [];
  return all.filter((object) => object.instancingData);
}

export function listenersOf(source: EventHandler, name: string): { scope: unknown }[] {
  return (source as unknown as Emitter)._callbacks.get(name) ?? [];
}
