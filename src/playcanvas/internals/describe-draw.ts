// A draw is judged by what the device has been given for it, so no kind of pass needs code of its own.
import type { AppBase, MeshInstance, VertexBuffer } from 'playcanvas';
import { REASONS } from '../reasons.js';
import { deviceOf, type Primitive, rendererOf } from './engine.js';
import { matrixOffsetIn, strideOf } from './vertex-formats.js';
import { vertexShaderOf } from './vertex-shader.js';

/** A draw whose vertices land at `viewProjection × model × instance × position`. The matrices are soon overwritten. */
export interface Draw {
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
  /** Whether no upload is to be expected between this draw and its submit. */
  maySkip: boolean;
}

/** What holds for all the draws of one camera or shadow map. */
export interface ViewState {
  viewProjection: Float32Array;
  isXr: boolean;
  maySkip: boolean;
}

/** One call of the device's `draw`. */
interface DrawCall {
  object: MeshInstance;
  primitive: Primitive;
  isIndexed: boolean;
  hasCommands: boolean;
}

/** Describes the draw that the engine is about to record. A string says why it cannot be culled. */
export function describeDraw(app: AppBase, view: ViewState, call: DrawCall): Draw | string {
  const { object, primitive, isIndexed, hasCommands } = call;
  const device = deviceOf(app);
  if (hasCommands) return REASONS.ownCommands;
  if (view.isXr) return REASONS.xr;
  if (object.skinInstance || object.morphInstance) return REASONS.deformed;
  if (object.material && 'shaderDesc' in object.material) return REASONS.shaderMaterial;
  const [vertices, instances] = device.vertexBuffers;
  if (!instances) return REASONS.noBuffer;
  const shader = vertexShaderOf(device.shader);
  if (typeof shader === 'string') return shader;
  const matrixOffset = matrixOffsetIn(instances, shader.columns);
  if (matrixOffset === null) return REASONS.noMatrix;
  return {
    object,
    viewProjection: view.viewProjection,
    model: rendererOf(app).modelMatrixId.value,
    movesVertices: shader.movesVertices,
    vertices,
    instances,
    stride: strideOf(instances),
    matrixOffset,
    // WebGPU drops a fraction too.
    count: Math.trunc(object.instancingCount),
    vertexCount: primitive.count,
    firstVertex: primitive.base,
    baseVertex: isIndexed ? (primitive.baseVertex ?? 0) : 0,
    maySkip: view.maySkip,
  };
}
