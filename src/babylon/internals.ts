// All that is known of Babylon.js's insides, as of 9.37: its private fields, the order in which it records a draw, and the
// statements of its vertex shaders. A draw is judged by what is bound for it, so no kind of pass needs code of its own.
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import type { CulledCall } from '../engines/job.js';
import type { Placement } from '../engines/view.js';
import { wrap } from '../engines/wrap.js';
import { canReadBack } from './read-back.js';
import { compact, type Write, writesIn } from './writes.js';

/** What one slot of a vertex shader's input reads. In bytes. */
export interface Stream {
  buffer: GPUBuffer;
  offset: number;
  stride: number;
}

export interface Positions extends Stream {
  /** The same object while the layout is the same. */
  identity: object;
  count: number;
  /** The components of one position. */
  size: number;
  componentBytes: number;
  read(data: DataView, at: number): number;
}

/** The vertex buffers of a draw. It is the same object for as long as they are the same. */
export interface Inputs {
  positions: Positions;
  matrices: Stream;
  /** All that is read for each instance, the matrices included. */
  streams: Stream[];
  /** Whether the positions or matrices can be uploaded again. */
  areUpdatable: boolean;
}

/** One draw call of a mesh's thin instances. */
export interface Draw {
  mesh: Mesh;
  count: number;
  /** With an index, these count indices. */
  vertexCount: number;
  firstVertex: number;
  inputs: Inputs;
  /** Its arrays hold only until the draw is recorded. */
  placement: Placement;
  padding: number;
  /** Whether what is out of view now is sure to be so when the draw runs. */
  maySkip: boolean;
}

/** Draw from these buffers, with a column for each stream; draw nothing; or draw as the engine would. */
export type Outcome = CulledCall | { skip: true } | null;

export interface Listener {
  /** A vertex buffer was made, and its first upload follows. */
  newBuffer(buffer: GPUBuffer): void;
  upload(buffer: GPUBuffer, offset: number, source: ArrayBufferLike, start: number, length: number): void;
  /** A string says why the draw cannot be culled. */
  draw(mesh: Mesh, draw: Draw | string): Outcome;
  beforeSubmit(): void;
  afterSubmit(): void;
}

// The engine's objects

interface DataBuffer {
  underlyingResource: GPUBuffer;
  /** That of the engine which made it. */
  engineId?: number;
}

/** As much of a vertex buffer as the engine reads to bind it. It binds from `byteOffset` unless the range is valid. */
interface Binding {
  effectiveBuffer: DataBuffer | null;
  byteOffset: number;
  _validOffsetRange?: boolean;
}

interface VertexBuffer extends Binding {
  effectiveByteOffset: number;
  effectiveByteStride: number;
  type: number;
  normalized: boolean;
  getSize(inBytes?: boolean): number;
  getIsInstanced(): boolean;
  isUpdatable(): boolean;
  getData(): unknown;
}

type VertexBuffers = Record<string, VertexBuffer | null | undefined>;

interface UniformBuffer {
  _uniformLocations: Record<string, number | undefined>;
  /** Whether its data has changed since the last upload. */
  _needSync: boolean;
  getData(): Float32Array;
  getBuffer(): DataBuffer | null;
}

interface Effect {
  _pipelineContext: {
    sources: { vertex: string };
    /** The uniforms that stand in no block. */
    uniformBuffer: UniformBuffer | null;
    shaderProcessingContext: { shaderLanguage: number; attributeNamesFromEffect: string[] };
  };
}

/** One for each sub-mesh and pass. */
interface DrawContext {
  buffers: Record<string, DataBuffer | null | undefined>;
  /** Outside compatibility mode, the draw as it was first recorded. */
  fastBundle: GPURenderBundle | undefined;
  indirectDrawBuffer?: GPUBuffer;
  _enableIndirectDrawInCompatMode: boolean;
  _externalIndirectDrawBuffer: DataBuffer | null;
  _externalIndirectDrawByteOffset: number;
}

type ComputeBindings = Record<string, { object?: Partial<DataBuffer> }>;

interface Engine {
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

interface MeshClass {
  _renderWithThinInstances(this: Mesh, subMesh: unknown, fillMode: number, effect: Effect, engine: Engine): void;
}

const engineOf = (scene: Scene) => scene.getEngine() as unknown as Engine;

export function deviceOf(scene: Scene): GPUDevice {
  const device = engineOf(scene)._device;
  if (device) return device;
  throw new Error('The engine has no device yet; await engine.initAsync() first.');
}

// Whether a release fits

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

/** Why this release of the engine cannot be culled, if it cannot. */
export function misfitOf(scene: Scene): string | undefined {
  const engine = engineOf(scene);
  deviceOf(scene);
  const has = (object: unknown, path: string) =>
    path.split('.').reduce((value, name) => Object(value)[name], object) !== undefined;
  const uses = (object: object, method: string, names: string[]) =>
    names.every((name) => String(Object.getPrototypeOf(object)[method]).includes(name));
  const fits =
    ENGINE_FIELDS.every((path) => has(engine, path)) &&
    uses(engine, '_draw', DRAW_USES) &&
    uses(engine._cacheRenderPipeline, '_setVertexState', VERTEX_STATE_USES) &&
    ['_uniformLocations.viewProjection', '_needSync'].every((path) => has(scene.getSceneUniformBuffer(), path)) &&
    scene.meshes.every((mesh) => !mesh.hasThinInstances || meshClassOf(mesh));
  if (fits) return undefined;
  const { Version } = engine.constructor as { Version?: string };
  return `the insides of Babylon.js ${Version} are not those that it knows. Use Babylon.js 9.37, or a newer webgpu-broadphase.`;
}

function meshClassOf(mesh: object): MeshClass | null {
  let prototype = Object.getPrototypeOf(mesh);
  while (prototype && !Object.hasOwn(prototype, '_renderWithThinInstances'))
    prototype = Object.getPrototypeOf(prototype);
  return prototype;
}

// Its vertex shaders

const REASONS = {
  glsl: 'its shader is written in GLSL. Use a stock material without forceGLSL.',
  instanceId: 'its shader reads the instance index, which culling changes. Put the data in an instanced attribute.',
  skinning: 'a skeleton moves its vertices in the shader. Set computeBonesUsingShaders to false, or bake the pose.',
  morphs: 'morph targets move its vertices. Bake the shape into the geometry.',
  baked: 'a baked animation moves its vertices. Split the mesh into tiles, which the engine culls by their bounds.',
  outline: 'the pass of its outline or overlay moves its vertices. Its other passes are culled; use a HighlightLayer.',
  multiview: 'one draw serves two views. Render each eye in turn.',
  displaced: 'a material plugin moves its vertices. Pass maxDisplacement.',
  foreign:
    'its shader does not place vertices as the stock materials do. Use one of those, and move vertices in a plugin with maxDisplacement.',
  snapshot: 'snapshot rendering replays its draws. Turn engine.snapshotRendering off.',
  indirect: 'it has indirect draw arguments of its own. Remove them, or cull it with the passes.',
  gpuData:
    'the GPU may write its positions or instance data during the frame. Upload them from an array, or cull it with the passes.',
  tooLarge:
    "one of its buffers is empty or larger than the device's maxStorageBufferBindingSize. Ask for a higher limit, or split the mesh.",
  matrixLayout: 'its instance matrices are not packed in one buffer. Set them with thinInstanceSetBuffer.',
  positionLayout: 'its positions are missing, instanced or of an unusual type. Give it float positions.',
  uniforms: 'its pass binds matrices of its own. Draw it through a camera or a render target.',
};

/** Words that show why a shader cannot be culled. */
const TELLTALES: [RegExp, string][] = [
  [/\binstanceIndex\b(?!:)/, REASONS.instanceId],
  [/\bVATInfluence\b/, REASONS.baked],
  [/\bfinalWorld=finalWorld\*influence\b/, REASONS.skinning],
  [/\bpositionUpdated=[^;]*\bmorphTargetInfluences\b/, REASONS.morphs],
  [/\boffsetPosition:vec3f=positionUpdated\+/, REASONS.outline],
  [/\bviewProjectionR\*/, REASONS.multiview],
];

/** The copying of inputs at the top of `main`, where integer attributes also become floats. */
const COPIED_INPUT =
  /(?<=[;{])(?:vertexInputs_?=input|vertexInputs\.(\w+)=(?:vertexInputs_\.\1|[\w<>]+\(vertexInputs_\._int_\1_\)));/g;
/** Glow layers go through a varying. */
const BY_VARYING = /vertexOutputs\.vPosition=([^;]*);vertexOutputs\.position=vertexOutputs\.vPosition;/;

const VERTEX = 'finalWorld*vec4f(positionUpdated,1.0)';
const RAW_VERTEX = 'finalWorld*vec4f(vertexInputs.position,1.0)';
const BLOCKS = ['scene', 'uniforms'] as const;

/** The statements by which stock shaders place a vertex, in their order. Each step has its spellings. */
const STEPS = {
  position: ['var positionUpdated:vec3f=vertexInputs.position'],
  instance: [
    'var finalWorld=mat4x4<f32>(vertexInputs.world0,vertexInputs.world1,vertexInputs.world2,vertexInputs.world3)',
  ],
  world: ['finalWorld=mesh.world*finalWorld', 'finalWorld=uniforms.world*finalWorld'],
  worldPosition: [VERTEX, `vec4f(${VERTEX})`, RAW_VERTEX].map((value) => `var worldPos:vec4f=${value}`),
  normalBias: ['worldPos=vec4f(worldPos.xyz-vNormalW*normalBiasSM,worldPos.w)'],
  projection: BLOCKS.flatMap((block) =>
    ['worldPos', VERTEX, RAW_VERTEX].map((value) => `vertexOutputs.position=${block}.viewProjection*${value}`),
  ),
  jitter: ['vertexOutputs.position+=vec4f(scene.taaJitter*vertexOutputs.position.w,0.0,0.0)'],
  flip: ['vertexOutputs.position.y=vertexOutputs.position.y*internals.yFactor_'],
  end: ['return vertexOutputs'],
};
type Step = keyof typeof STEPS;
const STEP_ORDER = Object.keys(STEPS) as Step[];

/** What decides where a vertex goes: in every function, in `main`, and in `main` until the projection. */
const GLOBALS = /^(?:vertexInputs_?(?:$|\.position|\.world\d)|vertexOutputs(?:$|\.position\b))/;
const ALL_THROUGH_MAIN = /^(?:return|scene|mesh|uniforms|internals)$/;
const UNTIL_PROJECTION = /^(?:positionUpdated|finalWorld|worldPos)\b/;

interface Shader {
  /** Whether these matrices are loose uniforms, and not in the blocks of the mesh and the scene. */
  hasLooseWorld: boolean;
  hasLooseViewProjection: boolean;
  hasNormalBias: boolean;
  hasJitter: boolean;
  /** As for cascades, which clamp it, shadow bias and logarithmic depth. */
  changesDepth: boolean;
  /** Whether a plugin moves the vertex before the instance's matrix, and after the mesh's. */
  movesLocally: boolean;
  movesInWorld: boolean;
}

const shaders = new WeakMap<object, Shader | string>();

function shaderOf({ _pipelineContext: { sources, shaderProcessingContext } }: Effect): Shader | string {
  const WGSL = 1;
  let shader = shaders.get(sources);
  if (!shader) {
    shader = shaderProcessingContext.shaderLanguage === WGSL ? readShader(sources.vertex) : REASONS.glsl;
    shaders.set(sources, shader);
  }
  return shader;
}

/** Accepts a shader only if each statement that can affect a vertex's place is one that is understood. */
function readShader(source: string): Shader | string {
  const code = compact(source).replace(COPIED_INPUT, '').replace(BY_VARYING, 'vertexOutputs.position=$1;');
  for (const [telltale, reason] of TELLTALES) if (telltale.test(code)) return reason;

  const found: Partial<Record<Step, string>> = {};
  const changes = { changesDepth: false, movesLocally: false, movesInWorld: false };
  const matters = ({ target, isInMain }: Write) =>
    GLOBALS.test(target) ||
    (isInMain && (ALL_THROUGH_MAIN.test(target) || (!found.projection && UNTIL_PROJECTION.test(target))));
  let stepsTaken = 0;
  for (const write of writesIn(code)) {
    if (!matters(write)) continue;
    const { text, target, isCertain } = write;
    const index = STEP_ORDER.findIndex((step) => STEPS[step].includes(text));
    if (index >= stepsTaken && isCertain) {
      found[STEP_ORDER[index]] = text;
      stepsTaken = index + 1;
    } else if (target === 'vertexOutputs.position.z') changes.changesDepth = true;
    else if (found.position && /^positionUpdated\b/.test(target)) changes.movesLocally = true;
    else if (found.worldPosition && /^worldPos\b/.test(target)) changes.movesInWorld = true;
    else return REASONS.foreign;
  }
  if (!found.instance || !found.world || !found.projection) return REASONS.foreign;
  // A name that no step declared could be anything.
  const placing = `${found.worldPosition};${found.projection}`;
  if (placing.includes('positionUpdated') && !found.position) return REASONS.foreign;
  if (placing.includes('worldPos') && !found.worldPosition) return REASONS.foreign;
  return {
    ...changes,
    hasLooseWorld: found.world.includes('uniforms.'),
    hasLooseViewProjection: found.projection.includes('uniforms.'),
    hasNormalBias: code.includes('normalBiasSM'),
    hasJitter: found.jitter !== undefined,
  };
}

// What is bound for a draw

const FLOAT = 5126;
const MATRIX_COLUMNS = ['world0', 'world1', 'world2', 'world3'];

type Reader = Positions['read'];
const integers = (componentBytes: number, largest: number, plain: Reader) => ({
  componentBytes,
  plain,
  normalized: (data: DataView, at: number) => Math.max(plain(data, at) / largest, -1),
});
const readFloat: Reader = (data, at) => data.getFloat32(at, true);

/** By WebGL's numbers for them. */
const COMPONENT_TYPES: Record<number, { componentBytes: number; plain: Reader; normalized: Reader } | undefined> = {
  5120: integers(1, 0x7f, (data, at) => data.getInt8(at)),
  5121: integers(1, 0xff, (data, at) => data.getUint8(at)),
  5122: integers(2, 0x7fff, (data, at) => data.getInt16(at, true)),
  5123: integers(2, 0xffff, (data, at) => data.getUint16(at, true)),
  [FLOAT]: { componentBytes: 4, plain: readFloat, normalized: readFloat },
};

function uniformIn(block: UniformBuffer | null, name: string, floats: number): Float32Array | undefined {
  const at = block?._uniformLocations[name];
  return at === undefined ? undefined : block?.getData().subarray(at, at + floats);
}

/** The very numbers that the shader will get, so that a floating origin or a light's own matrices need no more work. */
function placementOf(engine: Engine, mesh: Mesh, shader: Shader, displacement: number): Placement | null {
  const { buffers } = engine._currentDrawContext;
  const ifBound = (name: string, candidate: unknown) => {
    const block = candidate as UniformBuffer;
    return block.getBuffer() === buffers[name] && !block._needSync ? block : null;
  };
  const loose = engine._currentEffect._pipelineContext.uniformBuffer;
  const ofScene = ifBound('Scene', mesh.getScene().getSceneUniformBuffer());
  const world = uniformIn(shader.hasLooseWorld ? loose : ifBound('Mesh', mesh.getMeshUniformBuffer()), 'world', 16);
  const projection = uniformIn(shader.hasLooseViewProjection ? loose : ofScene, 'viewProjection', 16);
  const jitter = shader.hasJitter ? uniformIn(ofScene, 'taaJitter', 2) : null;
  const biases = shader.hasNormalBias ? uniformIn(loose, 'biasAndScaleSM', 2) : null;
  if (!world || !projection || jitter === undefined || biases === undefined) return null;
  return {
    projection: jitter
      ? Array.from(projection, (value, k) => value + (jitter[k % 4] ?? 0) * projection[k | 3])
      : projection,
    toView: world,
    reach: Math.abs(world[12]) + Math.abs(world[13]) + Math.abs(world[14]),
    viewPadding: (biases ? Math.abs(biases[1]) : 0) + (shader.movesInWorld ? displacement : 0),
    clampsDepth: shader.changesDepth,
  };
}

/** Attributes that lie within the first stride of a buffer share a slot. Any other has its own. */
function streamOf(attribute: VertexBuffer, { underlyingResource: buffer }: DataBuffer): Stream {
  const { effectiveByteOffset: offset, effectiveByteStride: stride } = attribute;
  return { buffer, offset: offset + attribute.getSize(true) <= stride ? 0 : offset, stride };
}

const indexOfStream = (streams: Stream[], { buffer, offset, stride }: Stream) =>
  streams.findIndex((known) => known.buffer === buffer && known.offset === offset && known.stride === stride);

function positionsOf(mesh: Mesh, attribute: VertexBuffer | null | undefined): Positions | null {
  const type = attribute && COMPONENT_TYPES[attribute.type];
  if (!type || !attribute.effectiveBuffer || attribute.getIsInstanced()) return null;
  return {
    buffer: attribute.effectiveBuffer.underlyingResource,
    offset: attribute.effectiveByteOffset,
    stride: attribute.effectiveByteStride,
    identity: attribute,
    // The models of a file may share a buffer. Those in a plain array do not, and the engine can miscount them.
    count: (!Array.isArray(attribute.getData()) && mesh.getTotalVertices()) || Infinity,
    size: attribute.getSize(),
    componentBytes: type.componentBytes,
    read: attribute.normalized ? type.normalized : type.plain,
  };
}

function matricesOf(attributes: VertexBuffers): Stream | null {
  const buffer = attributes.world0?.effectiveBuffer;
  const isPacked = MATRIX_COLUMNS.every((name, k) => {
    const column = attributes[name];
    if (!column?.getIsInstanced() || column.effectiveBuffer !== buffer || column.type !== FLOAT) return false;
    return column.getSize() === 4 && column.effectiveByteOffset === 16 * k && column.effectiveByteStride === 64;
  });
  return buffer && isPacked ? { buffer: buffer.underlyingResource, offset: 0, stride: 64 } : null;
}

/** Reads a draw's vertex buffers, if they change only through uploads and so can be copied on the CPU. */
function createInputReader(engine: Engine) {
  const faults = new WeakMap<GPUBuffer, string | null>();
  /** What each draw context last had bound, and what came of it. */
  let latest = new WeakMap<DrawContext, { bound: unknown[]; inputs: Inputs | string }>();

  function faultOf(data: DataBuffer): string | null {
    let fault = faults.get(data.underlyingResource);
    if (fault !== undefined) return fault;
    const isStorage = engine._storageBuffers.some((storage) => storage.getBuffer() === data);
    if (isStorage || data.engineId !== engine.uniqueId) fault = REASONS.gpuData;
    else fault = canReadBack(engine._device, data.underlyingResource) ? null : REASONS.tooLarge;
    faults.set(data.underlyingResource, fault);
    return fault;
  }

  /** A compute shader runs among the engine's draws, and so after the culling. */
  function noteDispatch(bindings: ComputeBindings): void {
    for (const { object } of Object.values(bindings)) {
      const buffer = object?.underlyingResource;
      if (!(buffer instanceof GPUBuffer) || faults.get(buffer)) continue;
      faults.set(buffer, REASONS.gpuData);
      latest = new WeakMap();
    }
  }

  function read(mesh: Mesh, names: string[], attributes: VertexBuffers): Inputs | string {
    const streams: Stream[] = [];
    for (const name of names) {
      const attribute = attributes[name];
      const data = attribute?.effectiveBuffer;
      if (!data || !(name === 'position' || attribute.getIsInstanced())) continue;
      const fault = faultOf(data);
      if (fault) return fault;
      const stream = streamOf(attribute, data);
      if (attribute.getIsInstanced() && indexOfStream(streams, stream) < 0) streams.push(stream);
    }
    const positions = positionsOf(mesh, attributes.position);
    if (!positions) return REASONS.positionLayout;
    const matrices = matricesOf(attributes);
    if (!matrices) return REASONS.matrixLayout;
    const areUpdatable = [attributes.position, attributes.world0].some((attribute) => attribute?.isUpdatable());
    return { positions, matrices, streams, areUpdatable };
  }

  function inputsOf(mesh: Mesh): Inputs | string {
    const { _vertexBuffers: attributes, _overrideVertexBuffers: overrides } = engine._cacheRenderPipeline;
    if (overrides) return REASONS.matrixLayout;
    const names = engine._currentEffect._pipelineContext.shaderProcessingContext.attributeNamesFromEffect;
    const bound: unknown[] = [names, mesh.getTotalVertices()];
    for (const name of names) {
      const attribute = attributes[name];
      bound.push(attribute, attribute?.effectiveBuffer, attribute?.getIsInstanced());
    }
    const known = latest.get(engine._currentDrawContext);
    if (known?.bound.every((value, k) => value === bound[k])) return known.inputs;
    const inputs = read(mesh, names, attributes);
    latest.set(engine._currentDrawContext, { bound, inputs });
    return inputs;
  }

  return { faultOf, noteDispatch, inputsOf };
}

type Range = Pick<Draw, 'count' | 'vertexCount' | 'firstVertex'>;

function describeDraw(
  engine: Engine,
  mesh: Mesh,
  { count, vertexCount, firstVertex }: Range,
  maxDisplacement: number | undefined,
  inputsOf: (mesh: Mesh) => Inputs | string,
): Draw | string {
  const { _currentDrawContext: context, _currentEffect: effect } = engine;
  if (engine.snapshotRendering) return REASONS.snapshot;
  if (context._externalIndirectDrawBuffer) return REASONS.indirect;
  if (context._enableIndirectDrawInCompatMode && context.indirectDrawBuffer) return REASONS.indirect;
  const shader = shaderOf(effect);
  if (typeof shader === 'string') return shader;
  if ((shader.movesLocally || shader.movesInWorld) && maxDisplacement === undefined) return REASONS.displaced;
  const inputs = inputsOf(mesh);
  if (typeof inputs === 'string') return inputs;
  const placement = placementOf(engine, mesh, shader, maxDisplacement ?? 0);
  if (!placement) return REASONS.uniforms;

  const padding = shader.movesLocally ? (maxDisplacement ?? 0) : 0;
  // An upload later in the frame lands before this draw runs. And a pipeline that is made in the background must be asked
  // for as early as ever, or the mesh would be missing when it comes into view.
  const maySkip = !inputs.areUpdatable && !engine.asynchronousPipelineCreation;
  return { mesh, count, vertexCount, firstVertex, inputs, placement, padding, maySkip };
}

// The hooks

/** Outside compatibility mode a draw is recorded once, so its bundle must go when it is to read from elsewhere. */
function createBundleWatch(engine: Engine) {
  const recorded = new Map<DrawContext, { culled: CulledCall; frame: number }>();

  function forget(context: DrawContext): void {
    if (recorded.delete(context)) context.fastBundle = undefined;
  }

  return {
    prepare(context: DrawContext, culled: CulledCall | null): void {
      if (!culled || engine.compatibilityMode) {
        forget(context);
        return;
      }
      const last = recorded.get(context)?.culled;
      const isSame =
        last?.buffer === culled.buffer &&
        last.argsOffset === culled.argsOffset &&
        culled.columnOffsets.every((offset, k) => offset === last.columnOffsets[k]);
      if (!isSame) context.fastBundle = undefined;
      recorded.set(context, { culled, frame: engine.frameId });
    },
    forgetBefore(frame: number): void {
      for (const [context, last] of recorded) if (last.frame < frame) forget(context);
    },
  };
}

/** Tells the listener of each upload, submit and draw of the scene's thin instances, and draws as it says. */
export function hookInto(scene: Scene, maxDisplacement: number | undefined, listener: Listener) {
  const engine = engineOf(scene);
  const { _device: device, _cacheRenderPipeline: bound } = engine;
  const { faultOf, noteDispatch, inputsOf } = createInputReader(engine);
  const bundles = createBundleWatch(engine);
  let isMakingBuffer = false;
  let inHand: { mesh: Mesh; effect: Effect } | null = null;
  let redirect: { streams: Stream[]; culled: CulledCall } | null = null;

  const removers = [
    wrap(engine, 'createVertexBuffer', (inner) => (...args) => {
      isMakingBuffer = true;
      try {
        return inner.apply(engine, args);
      } finally {
        isMakingBuffer = false;
      }
    }),

    wrap(engine._bufferManager, 'setRawData', (inner) => (buffer, offset, source, start, length) => {
      inner.call(engine._bufferManager, buffer, offset, source, start, length);
      if (isMakingBuffer) listener.newBuffer(buffer);
      listener.upload(buffer, offset, source.buffer, source.byteOffset + start, length);
    }),

    wrap(engine, '_computeDispatch', (inner) => (effect, context, bindings, ...rest) => {
      noteDispatch(bindings);
      inner.call(engine, effect, context, bindings, ...rest);
    }),

    wrap(engine, '_draw', (inner) => (kind, fillMode, firstVertex, vertexCount, instances) => {
      const context = engine._currentDrawContext;
      // An observer of the mesh may draw something else first.
      const mesh = inHand?.effect === engine._currentEffect ? inHand.mesh : null;
      const range = { count: Math.floor(instances) || 1, vertexCount, firstVertex };
      const draw = mesh && describeDraw(engine, mesh, range, maxDisplacement, inputsOf);
      const outcome = mesh && draw ? listener.draw(mesh, draw) : null;
      if (outcome && 'skip' in outcome) return;
      bundles.prepare(context, outcome);
      if (!outcome || !draw || typeof draw === 'string') {
        inner.call(engine, kind, fillMode, firstVertex, vertexCount, instances);
        return;
      }
      // The engine's own setter would have it look up the bind groups again, and drop the bundle.
      context._externalIndirectDrawBuffer = { underlyingResource: outcome.buffer };
      context._externalIndirectDrawByteOffset = outcome.argsOffset;
      redirect = { streams: draw.inputs.streams, culled: outcome };
      try {
        inner.call(engine, kind, fillMode, firstVertex, vertexCount, instances);
      } finally {
        redirect = null;
        context._externalIndirectDrawBuffer = null;
        context._externalIndirectDrawByteOffset = 0;
      }
    }),

    // The slots are swapped once their layout is settled, so that the draw keeps its pipeline.
    wrap(bound, '_setVertexState', (inner) => (effect) => {
      inner.call(bound, effect);
      if (redirect) swapSlots(bound.vertexBuffers, redirect.streams, redirect.culled);
    }),

    wrap(engine, 'flushFramebuffer', (inner) => (...args) => {
      listener.beforeSubmit();
      inner.apply(engine, args);
      bundles.forgetBefore(engine.frameId - 1);
      listener.afterSubmit();
    }),
  ];

  // The class is taken from a mesh, since an import might be another copy of the engine, and would keep it all in a bundle.
  let meshClass: MeshClass | null = null;
  function hookMeshes(): void {
    if (meshClass) return;
    for (const mesh of scene.meshes) meshClass ??= meshClassOf(mesh);
    if (!meshClass) return;
    const around = (inner: MeshClass['_renderWithThinInstances']): typeof inner =>
      function (subMesh, fillMode, effect, itsEngine) {
        const outer = inHand;
        inHand = this.getScene() === scene ? { mesh: this, effect } : null;
        try {
          inner.call(this, subMesh, fillMode, effect, itsEngine);
        } finally {
          inHand = outer;
        }
      };
    removers.push(wrap(meshClass as MeshClass, '_renderWithThinInstances', around));
  }
  hookMeshes();
  const observer = scene.onBeforeRenderTargetsRenderObservable.add(hookMeshes);

  return {
    /** The positions and instance data of the scene's thin instances. */
    *buffersInUse(): Iterable<GPUBuffer> {
      for (const mesh of scene.meshes) {
        const attributes = mesh.geometry?.getVertexBuffers() as VertexBuffers | null | undefined;
        // A count of zero may rise again. Ordinary instances use the same attributes.
        if (!attributes?.world0 || (mesh.hasInstances && !mesh.hasThinInstances)) continue;
        for (const [name, attribute] of Object.entries(attributes)) {
          const data = attribute?.effectiveBuffer;
          const isRead = data && (name === 'position' || attribute.getIsInstanced());
          if (isRead && !faultOf(data)) yield data.underlyingResource;
        }
      }
    },
    willSubmit: () => !engine.isDisposed && !engine._contextWasLost && engine._device === device,
    submit: () => engine.flushFramebuffer(),
    remove(): void {
      for (const remove of removers.splice(0)) remove();
      observer.remove(true);
      bundles.forgetBefore(Infinity);
    },
  };
}

function swapSlots(slots: Binding[], streams: Stream[], { buffer, columnOffsets }: CulledCall): void {
  for (let slot = 0; slot < slots.length; slot++) {
    const attribute = slots[slot] as VertexBuffer;
    if (!attribute.getIsInstanced() || !attribute.effectiveBuffer) continue;
    const byteOffset = columnOffsets[indexOfStream(streams, streamOf(attribute, attribute.effectiveBuffer))];
    slots[slot] = { effectiveBuffer: { underlyingResource: buffer }, byteOffset, _validOffsetRange: false };
  }
}
