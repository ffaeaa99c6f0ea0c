// All that this package knows of PlayCanvas beyond its public API.
//
// The engine records all of a frame's passes and submits them together. Its forward and shadow renderers, which the prepass
// and the picker use too, set up a view, then name each mesh instance and call the device's `draw`. We step in at that last
// call, where everything that the GPU will use is settled, so no mesh instance, material or shader is ever changed.
import { type AppBase, type MeshInstance, type VertexBuffer, version } from 'playcanvas';
import type { CulledCall } from '../engines/job.js';
import { createFormulas, isOperand } from './formulas.js';

const KNOWN_RELEASE = '2.24';

interface Primitive {
  base: number;
  baseVertex?: number;
  count: number;
}

interface Shader {
  ready: boolean;
  failed: boolean;
  /** Its `vshader` has been through the preprocessor. */
  definition: { shaderLanguage: string; vshader: string; attributes?: Record<string, string> };
}

interface BufferImpl {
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
  createVertexBufferImpl(...parts: unknown[]): BufferImpl;
  deferDestroy(resource: { destroy(): void }): void;
}

interface Renderer {
  viewProjId: { value: Float32Array };
  modelMatrixId: { value: Float32Array };
  setupViewUniformBuffers(format: unknown, xrViews: unknown[] | null): void;
  setMeshInstanceMatrices(object: MeshInstance, withNormals?: boolean): void;
}

const DEVICE_METHODS = [
  'draw',
  'submit',
  'bindVertexBuffer',
  'clearVertexBuffer',
  'createVertexBufferImpl',
  'deferDestroy',
] as const;
const RENDERER_METHODS = ['setupViewUniformBuffers', 'setMeshInstanceMatrices'] as const;

const deviceOf = (app: AppBase) => app.graphicsDevice as unknown as Device;
const rendererOf = (app: AppBase) => app.renderer as unknown as Renderer;

/** Why this release cannot be culled, with the remedy. */
export function misfitOf(app: AppBase, release: string = version): string | null {
  const [device, renderer] = [deviceOf(app), rendererOf(app)];
  const fits =
    release.startsWith(`${KNOWN_RELEASE}.`) &&
    DEVICE_METHODS.every((name) => typeof device[name] === 'function') &&
    RENDERER_METHODS.every((name) => typeof renderer?.[name] === 'function') &&
    [device.wgpu, device.buffers, device.vertexBuffers, renderer.viewProjId, renderer.modelMatrixId].every(Boolean);
  if (fits) return null;
  return `the insides of this PlayCanvas ${release} are not those of ${KNOWN_RELEASE}, on which culling relies. Install playcanvas@${KNOWN_RELEASE}, or a webgpu-broadphase that fits.`;
}

/** The engine replaces it after a loss. */
export const gpuDeviceOf = (app: AppBase): GPUDevice => deviceOf(app).wgpu;

/** Null until the first upload. It cannot be copied from. */
export const gpuBufferOf = (buffer: VertexBuffer): GPUBuffer | null => (buffer.impl as BufferImpl).buffer;

export function vertexBuffersOf(app: AppBase): VertexBuffer[] {
  return [...deviceOf(app).buffers].filter((buffer): buffer is VertexBuffer => 'numVertices' in buffer);
}

/** For what recorded draws still use. */
export function destroyAfterSubmit(app: AppBase, resource: { destroy(): void }): void {
  deviceOf(app).deferDestroy(resource);
}

/** Those that some layer holds, and that are neither hidden nor empty. */
export function instancedMeshesOf(app: AppBase): Set<MeshInstance> {
  const all = app.scene?.layers.layerList.flatMap((layer) => [...layer.meshInstances, ...layer.shadowCasters]) ?? [];
  return new Set(all.filter((object) => object.visible && object.instancingData && hasDraws(object)));
}

const hasDraws = (object: MeshInstance) => object.instancingCount > 0 || Boolean(object.drawCommands);

/** Puts a method in front of one object's own, and returns the undoing. */
function intercept<T extends object, K extends keyof T>(target: T, name: K, wrap: (original: T[K]) => T[K]) {
  type Method = (...parts: unknown[]) => unknown;
  const wasOwn = Object.hasOwn(target, name);
  const before = target[name];
  const original = (before as Method).bind(target);
  let current = wrap(original as T[K]) as Method;
  const entry = ((...parts) => current(...parts)) as Method as T[K];
  target[name] = entry;
  return (): void => {
    // If someone has since wrapped ours, it stays in place and passes calls on.
    current = original;
    if (target[name] !== entry) return;
    if (wasOwn) target[name] = before;
    else delete target[name];
  };
}

/** Reports the bytes of each upload to a vertex buffer, until the result is called. */
export function watchUploads(app: AppBase, onUpload: (buffer: VertexBuffer, start: number, end: number) => void) {
  const undoings = new WeakMap<BufferImpl, () => void>();
  let isWatching = true;

  function watch(impl: BufferImpl): BufferImpl {
    const undo = intercept(impl, 'unlock', (unlock) => (buffer, offset, length) => {
      const isPartial = impl.buffer !== null && offset !== undefined && length !== undefined;
      unlock(buffer, offset, length);
      if (isWatching) onUpload(buffer, isPartial ? offset : 0, isPartial ? offset + length : buffer.numBytes);
    });
    undoings.set(impl, undo);
    return impl;
  }

  for (const buffer of vertexBuffersOf(app)) watch(buffer.impl);
  const undo = intercept(deviceOf(app), 'createVertexBufferImpl', (create) => {
    return (...parts) => watch(create(...parts));
  });
  return (): void => {
    isWatching = false;
    undo();
    for (const buffer of vertexBuffersOf(app)) undoings.get(buffer.impl)?.();
  };
}

/** A draw whose vertices land at `viewProjection × model × instance × position`. The matrices are soon overwritten. */
export interface InstancedDraw {
  object: MeshInstance;
  /** To depths from 0 to 1, with any flip and jitter. No pass of the engine clamps depth. */
  viewProjection: Float32Array;
  model: Float32Array;
  /** Whether the shader moves vertices from there before it projects them. */
  movesVertices: boolean;
  vertices: VertexBuffer;
  instances: VertexBuffer;
  /** In bytes: from one instance to the next, and to its matrix. */
  stride: number;
  matrixOffset: number;
  count: number;
  vertexCount: number;
  firstVertex: number;
  baseVertex: number;
}

export interface DrawWatcher {
  /** Gives a call with one column to draw in its place, null for no draw at all, or the reason to draw it whole. */
  cull(draw: InstancedDraw): CulledCall | null | string;
  /** Gets the reason for each instanced draw that stays whole, and null for the others. */
  note(object: MeshInstance, frame: number, reason: string | null): void;
  /** All uploads that the recorded draws will see have been made. */
  beforeSubmit(): void;
}

/** With these as its indirect commands, the device's `draw` sets all of its state and draws nothing. */
const NO_COMMANDS = { count: 0, impl: { storage: { impl: {} } }, getPrimitiveCount: () => 0 };

/** Passes each instanced draw to the watcher, until the result is called. */
export function watchDraws(app: AppBase, watcher: DrawWatcher): () => void {
  const [device, renderer] = [deviceOf(app), rendererOf(app)];
  const viewProjection = new Float32Array(16);
  let isXr = false;
  let next: MeshInstance | null = null;

  function describeDraw(object: MeshInstance, primitive: Primitive, isIndexed: boolean): InstancedDraw | string {
    if (isXr)
      return 'it is drawn for XR, where one draw serves several views. Split it, and let the engine cull each part.';
    if (object.skinInstance || object.morphInstance)
      return 'it is skinned or morphed. Give its instances a mesh with no skin and no morph targets.';
    if (object.material && 'shaderDesc' in object.material)
      return 'its ShaderMaterial may put vertices anywhere. Use a StandardMaterial, with chunks for the changes.';
    const [vertices, instances] = device.vertexBuffers;
    if (!instances) return 'it has no instance buffer or no vertex buffer. Pass setInstancing() a buffer of matrices.';
    const placing = placingOf(device.shader);
    if (typeof placing === 'string') return placing;
    const matrixOffset = matrixOffsetIn(instances, placing.columns);
    if (matrixOffset === null) return NO_MATRIX;
    const { elements } = instances.format;
    return {
      object,
      viewProjection,
      model: renderer.modelMatrixId.value,
      movesVertices: placing.movesVertices,
      vertices,
      instances,
      stride: elements[elements.length - 1].stride,
      matrixOffset,
      // WebGPU drops a fraction too.
      count: Math.trunc(object.instancingCount),
      vertexCount: primitive.count,
      firstVertex: primitive.base,
      baseVertex: isIndexed ? (primitive.baseVertex ?? 0) : 0,
    };
  }

  const drawCulled = (draw: Device['draw']): Device['draw'] => {
    return (primitive, indices, count, commands, ...rest) => {
      const object = next;
      next = null;
      if (!object || !device.shader.ready || device.shader.failed)
        return draw(primitive, indices, count, commands, ...rest);
      const described = commands ? OWN_COMMANDS : describeDraw(object, primitive, Boolean(indices));
      const outcome = typeof described === 'string' ? described : watcher.cull(described);
      watcher.note(object, device.renderVersion, typeof outcome === 'string' ? outcome : null);
      if (typeof outcome === 'string') return draw(primitive, indices, count, commands, ...rest);
      if (outcome === null) return device.clearVertexBuffer();

      const { format } = device.vertexBuffers[0];
      draw(primitive, indices, count, NO_COMMANDS, ...rest);
      device.bindVertexBuffer(
        format.interleaved ? 1 : format.elements.length,
        outcome.buffer,
        outcome.columnOffsets[0],
      );
      if (indices) device.passEncoder.drawIndexedIndirect(outcome.buffer, outcome.argsOffset);
      else device.passEncoder.drawIndirect(outcome.buffer, outcome.argsOffset);
    };
  };

  const undoings = [
    intercept(renderer, 'setupViewUniformBuffers', (setUp) => (format, xrViews) => {
      setUp(format, xrViews);
      viewProjection.set(renderer.viewProjId.value);
      isXr = Boolean(xrViews);
    }),
    intercept(renderer, 'setMeshInstanceMatrices', (set) => (object, withNormals) => {
      set(object, withNormals);
      next = object.instancingData ? object : null;
    }),
    intercept(device, 'draw', drawCulled),
    intercept(device, 'submit', (submit) => () => {
      watcher.beforeSubmit();
      submit();
    }),
  ];
  return () => {
    for (const undo of undoings) undo();
  };
}

const OWN_COMMANDS = 'it has indirect or multi-draw commands of its own. Remove them, or cull them with the passes.';
const NO_MATRIX =
  'its instances are not placed by a matrix in their buffer. Interleave four float32 vec4 columns in a row, and multiply matrix_model by them in getModelMatrix().';

/** How a vertex shader places an instance: by a matrix whose columns have these semantics. */
interface Placing {
  columns: string[];
  movesVertices: boolean;
}

const placings = /* @__PURE__ */ new WeakMap<Shader, Placing | string>();

function placingOf(shader: Shader): Placing | string {
  const placing = placings.get(shader) ?? readPlacing(shader.definition);
  placings.set(shader, placing);
  return placing;
}

/** Reads the finished text, since chunks and defines can come from the material, the device or a callback. */
function readPlacing({ shaderLanguage, vshader, attributes = {} }: Shader['definition']): Placing | string {
  if (shaderLanguage !== 'wgsl') return 'its material has only GLSL chunks. Give it their WGSL versions.';
  if (/\b(pcInstanceIndex|instanceIndex|instance_index)\b/.test(vshader))
    return 'its shader reads the instance index, which culling changes. Put the data in the instance buffer.';
  const formulas = createFormulas(vshader);
  const matrix = formulas.resultOf('getModelMatrix');
  const names = /^uniform\.matrix_model\*mat4x4(?:f|<f32>)\((\w+),(\w+),(\w+),(\w+)\)$/.exec(matrix)?.slice(1);
  if (!names) return NO_MATRIX;

  const projection = 'uniform.matrix_viewProjection*';
  const position = formulas.memberOf('vertexMain', 'position');
  const inWorld = position.slice(projection.length);
  const isProjected = position.startsWith(projection) && isOperand(inWorld);
  if (!isProjected || !['uniform.matrix_model', ...names].every((name) => inWorld.includes(name)))
    return 'its shader places vertices on the screen in a way of its own. Return matrix_viewProjection times a world position from getPosition().';
  const isPlain =
    inWorld === `((${matrix})*vec4f(vertex_position.xyz,1.0))` && attributes.vertex_position === 'POSITION';
  return { columns: names.map((name) => attributes[name]), movesVertices: !isPlain };
}

function matrixOffsetIn({ format }: VertexBuffer, columns: string[]): number | null {
  if (!format.interleaved) return null;
  const offset = format.elements.find(({ name }) => name === columns[0])?.offset;
  for (let k = 0; k < 4; k++) {
    const element = format.elements.find(({ name }) => name === columns[k]);
    if (!element || !isColumn(element) || element.offset !== offset + 16 * k) return null;
  }
  return offset;
}

type Element = VertexBuffer['format']['elements'][number];

/** The engine's `TYPE_` constants, in order. */
const NUMBER_TYPES = ['int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32', 'float32', 'float16'] as const;

const isColumn = ({ dataType, numComponents }: Element) => NUMBER_TYPES[dataType] === 'float32' && numComponents === 4;

/** Whether a buffer could be given to `setInstancing` to place instances by matrices. */
export function mayHoldMatrices({ format }: VertexBuffer): boolean {
  return format.interleaved && format.elements.filter(isColumn).length >= 4;
}

/** Where a buffer's positions lie, in bytes. */
export interface PositionLayout {
  type: (typeof NUMBER_TYPES)[number];
  isNormalized: boolean;
  components: number;
  offset: number;
  stride: number;
  count: number;
}

export function positionLayoutOf({ format, numVertices: count }: VertexBuffer): PositionLayout | null {
  const position = format.elements.find(({ name }) => name === 'POSITION');
  if (!position) return null;
  const { stride } = format.interleaved ? format.elements[format.elements.length - 1] : position;
  const { dataType, normalize, numComponents, offset } = position;
  return { type: NUMBER_TYPES[dataType], isNormalized: normalize, components: numComponents, offset, stride, count };
}
