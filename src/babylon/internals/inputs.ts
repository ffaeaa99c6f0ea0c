// Finds the vertex buffers that a draw reads, and their layout.
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { MATRIX_BYTES } from '../../engines/job.js';
import type { NumberType, PositionLayout } from '../../engines/stored-positions.js';
import { canReadBack } from '../read-back.js';
import { REASONS } from '../reasons.js';
import type { ComputeBindings, DataBuffer, DrawContext, Engine, VertexBuffer, VertexBuffers } from './engine.js';

/** What one slot of a vertex shader's input reads. In bytes. */
export interface Stream {
  buffer: GPUBuffer;
  offset: number;
  stride: number;
}

export interface Positions extends Stream, PositionLayout {
  /** The same object while the layout is the same. */
  identity: object;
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

const FLOAT = 5126;
const MATRIX_COLUMNS = ['world0', 'world1', 'world2', 'world3'];

/** By the engine's numbers for them, which are WebGL's. */
const NUMBER_TYPES: Record<number, NumberType | undefined> = {
  5120: 'int8',
  5121: 'uint8',
  5122: 'int16',
  5123: 'uint16',
  [FLOAT]: 'float32',
  5131: 'float16',
};

/** Attributes that lie within the first stride of a buffer share a slot. Any other has its own. */
export function streamOf(attribute: VertexBuffer, { underlyingResource: buffer }: DataBuffer): Stream {
  const { effectiveByteOffset: offset, effectiveByteStride: stride } = attribute;
  return { buffer, offset: offset + attribute.getSize(true) <= stride ? 0 : offset, stride };
}

export const indexOfStream = (streams: Stream[], { buffer, offset, stride }: Stream) =>
  streams.findIndex((known) => known.buffer === buffer && known.offset === offset && known.stride === stride);

function positionsOf(mesh: Mesh, attribute: VertexBuffer | null | undefined): Positions | null {
  const type = attribute && NUMBER_TYPES[attribute.type];
  if (!type || !attribute.effectiveBuffer || attribute.getIsInstanced()) return null;
  return {
    buffer: attribute.effectiveBuffer.underlyingResource,
    offset: attribute.effectiveByteOffset,
    stride: attribute.effectiveByteStride,
    identity: attribute,
    // The models of a file may share a buffer, so the count matters. A plain array is never shared, and the engine can
    // miscount its vertices, so all of it is read.
    count: (!Array.isArray(attribute.getData()) && mesh.getTotalVertices()) || Infinity,
    type,
    isNormalized: attribute.normalized,
    components: attribute.getSize(),
  };
}

function matricesOf(attributes: VertexBuffers): Stream | null {
  const buffer = attributes.world0?.effectiveBuffer;
  const isPacked = MATRIX_COLUMNS.every((name, k) => {
    const column = attributes[name];
    if (!column?.getIsInstanced() || column.effectiveBuffer !== buffer || column.type !== FLOAT) return false;
    return (
      column.getSize() === 4 && column.effectiveByteOffset === 16 * k && column.effectiveByteStride === MATRIX_BYTES
    );
  });
  return buffer && isPacked ? { buffer: buffer.underlyingResource, offset: 0, stride: MATRIX_BYTES } : null;
}

/** Culling reads the positions, and all per-instance data. */
const isNeeded = (name: string, attribute: VertexBuffer) => name === 'position' || attribute.getIsInstanced();

/** Culling works from copies on the CPU, so it refuses a buffer that can change other than by an upload. */
export function createInputReader(engine: Engine) {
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
      if (!data || !isNeeded(name, attribute)) continue;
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

  /** Of the draw that the engine is about to record. */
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

  /** The positions and instance data of a scene's thin instances. */
  function* buffersOf(scene: Scene): Iterable<GPUBuffer> {
    for (const mesh of scene.meshes) {
      const attributes = mesh.geometry?.getVertexBuffers() as VertexBuffers | null | undefined;
      // `hasThinInstances` is false at a count of zero, which may rise again. Ordinary instances also have a `world0`.
      if (!attributes?.world0 || (mesh.hasInstances && !mesh.hasThinInstances)) continue;
      for (const [name, attribute] of Object.entries(attributes)) {
        const data = attribute?.effectiveBuffer;
        if (data && isNeeded(name, attribute) && !faultOf(data)) yield data.underlyingResource;
      }
    }
  }

  return { noteDispatch, inputsOf, buffersOf };
}
