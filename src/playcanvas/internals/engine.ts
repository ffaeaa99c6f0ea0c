// The private fields and methods of PlayCanvas that culling uses.
import type { AppBase, Camera, MeshInstance, RenderTarget } from 'playcanvas';

interface PipelineCache {
  cache: Map<unknown, unknown>;
  get(...args: unknown[]): unknown;
}

interface Device {
  wgpu: GPUDevice;
  shader: { definition: { shaderLanguage: string } };
  renderTarget: RenderTarget;
  renderPipeline: PipelineCache;
  commandEncoder: GPUCommandEncoder | null;
  draw(
    primitive: unknown,
    indices: unknown,
    count: unknown,
    commands: unknown,
    first: unknown,
    last: unknown,
    firstInstance: unknown,
  ): void;
  getCommandEncoder(): GPUCommandEncoder;
  submit(): void;
  frameEnd(): void;
}

interface Renderer {
  viewProjId: { value: Float32Array };
  modelMatrixId: { value: Float32Array };
  shadowRenderer: { renderFace(light: unknown, camera: Camera | null, ...rest: unknown[]): void };
  /** Gives the views of an XR camera. */
  setCameraUniforms(camera: Camera, target: unknown): unknown[] | null;
  setMeshInstanceMatrices(object: MeshInstance, withNormals?: boolean): void;
}

export const MEMBERS = [
  ...['draw', 'submit', 'frameEnd', 'getCommandEncoder', 'renderPipeline.get', 'renderPipeline.cache'].map(
    (path) => `graphicsDevice.${path}`,
  ),
  ...['viewProjId', 'modelMatrixId', 'shadowRenderer.renderFace', 'setCameraUniforms', 'setMeshInstanceMatrices'].map(
    (path) => `renderer.${path}`,
  ),
];

export const deviceOf = (app: AppBase) => app.graphicsDevice as unknown as Device;
export const rendererOf = (app: AppBase) => app.renderer as unknown as Renderer;

/** Null until the first upload. */
export const gpuBufferOf = (buffer: { impl: unknown } | null | undefined) =>
  (buffer?.impl as { buffer: GPUBuffer | null } | undefined)?.buffer ?? null;
