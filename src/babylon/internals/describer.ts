// A draw is judged by the very uniforms that its shader gets, so that a floating origin or a light's own matrices need no
// code of their own.
import type { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import type { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { mat4n } from 'wgpu-matrix';
import type { Describer } from '../../engines/culler.js';
import { Pipeline } from '../../engines/pipeline.js';
import type { RecordedDraw } from '../../engines/recording/pass.js';
import { copyMatrix, isSameMatrix, type View, viewOf } from '../../engines/view.js';
import type { Engine, UniformBuffer } from './engine.js';
import { levelsOf } from './levels.js';
import { REASONS } from './reasons.js';
import { type VertexShader, vertexShaderOf } from './vertex-shader.js';

export interface DrawCall {
  subMesh: SubMesh;
  fillMode: number;
}

/** The engine's `ShaderLanguage.WGSL`. */
const WGSL = 1;

const vertexCounts = /* @__PURE__ */ new WeakMap<object, { total: number; positions: unknown; count: number }>();

/** The models of a file may share a buffer, so the count matters. The engine's own can be too low. */
function vertexCountOf(mesh: Mesh, { index }: RecordedDraw): number {
  const [total, positions] = [mesh.getTotalVertices(), mesh.geometry?.getVertexBuffer('position')];
  if (!index?.buffer) return total;
  const known = vertexCounts.get(index.buffer);
  if (known?.total === total && known.positions === positions) return known.count;
  const indices = mesh.getIndices() ?? [];
  // A plain array is never shared.
  const isUnknown =
    indices.length === 0 ||
    Reflect.get(mesh.geometry ?? {}, '_indexBufferIsUpdatable') ||
    Array.isArray(positions?.getData());
  let count = isUnknown ? Number.POSITIVE_INFINITY : total;
  for (let k = 0; k < indices.length && !isUnknown; k++) count = Math.max(count, indices[k] + 1);
  vertexCounts.set(index.buffer, { total, positions, count });
  return count;
}

function floatIn(block: UniformBuffer | null, name: string, component: number): number {
  return block?.getData()[(block._uniformLocations[name] as number) + component] ?? Number.NaN;
}

/** The matrix of the camera that a shadow is drawn for, from the world that the uniforms are in. */
function cameraMatrixOf({ activeCamera, floatingOriginOffset }: Scene): number[] | undefined {
  if (!activeCamera) return undefined;
  return mat4n.translate(
    copyMatrix(activeCamera.getTransformationMatrix().m),
    floatingOriginOffset?.asArray() ?? [0, 0, 0],
  );
}

export function createDescriber(engine: Engine): Describer<DrawCall> & { forgetView(): void } {
  let last: { matrix: number[]; shape: number[]; view: View | null } | undefined;

  /** Null if the draw binds another block, or this one is not up to date. */
  function ifBound(name: string, candidate: unknown): UniformBuffer | null {
    const block = candidate as UniformBuffer;
    return block.getBuffer() === engine._currentDrawContext.buffers[name] && !block._needSync ? block : null;
  }

  /** Undefined if its uniforms cannot be found. */
  function viewFor(scene: Scene, shader: VertexShader, loose: UniformBuffer | null): View | null | undefined {
    const ofScene =
      shader.hasLooseViewProjection && !shader.hasJitter ? null : ifBound('Scene', scene.getSceneUniformBuffer());
    const block = shader.hasLooseViewProjection ? loose : ofScene;
    const at = block?._uniformLocations.viewProjection;
    if (!block || at === undefined) return undefined;
    const flip = shader.hasFlip && engine._currentDrawContext.buffers.Internals === engine._ubInvertY ? -1 : 1;
    const jitterX = shader.hasJitter ? floatIn(ofScene, 'taaJitter', 0) : 0;
    const jitterY = shader.hasJitter ? floatIn(ofScene, 'taaJitter', 1) : 0;
    const padding = shader.hasNormalBias ? Math.abs(floatIn(loose, 'biasAndScaleSM', 1)) : 0;
    if (Number.isNaN(jitterX + padding)) return undefined;
    const shape = [flip, jitterX, jitterY, padding, Number(shader.changesDepth), Number(shader.isShadow)];
    const known = last;
    if (known && isSameMatrix(known.matrix, block.getData(), at) && shape.every((value, k) => value === known.shape[k]))
      return known.view;

    const matrix = copyMatrix(block.getData(), at);
    // The shader adds `jitter × w` to x and y, and then may flip y.
    const toClip = mat4n.multiply([1, 0, 0, 0, 0, flip, 0, 0, 0, 0, 1, 0, jitterX, flip * jitterY, 0, 1], matrix);
    const sizeBy = (shader.isShadow && cameraMatrixOf(scene)) || matrix;
    last = { matrix, shape, view: viewOf({ toClip, padding, changesDepth: shader.changesDepth, sizeBy }) };
    return last.view;
  }

  return {
    /** For the end of a submit. A shadow's view depends on the camera too, which may then move. */
    forgetView() {
      last = undefined;
    },

    pipeline({ fillMode }) {
      const { _cacheRenderPipeline: cache, _currentEffect: effect, _currentMaterialContext: material } = engine;
      const { sources, shaderProcessingContext } = effect._pipelineContext;
      if (shaderProcessingContext.shaderLanguage !== WGSL) return null;
      const uncached: typeof cache = Object.assign(Object.create(cache), { disabled: true, _parameter: {} });
      return Pipeline.from(engine._device, {
        makeAgain: () => uncached.getRenderPipeline(fillMode, effect, engine.currentSampleCount, material.textureState),
        vertexCode: sources.vertex,
        fragmentCode: sources.fragment,
      });
    },

    instancing(call, tracked, pipeline, draw) {
      const mesh = tracked.object as Mesh;
      const shader = vertexShaderOf(pipeline);
      if (typeof shader === 'string') return shader;
      const scene = mesh.getScene();
      const loose = engine._currentEffect._pipelineContext.uniformBuffer;
      const ofMesh = shader.hasLooseWorld ? loose : ifBound('Mesh', mesh.getMeshUniformBuffer());
      const at = ofMesh?._uniformLocations.world;
      const view = viewFor(scene, shader, loose);
      if (!ofMesh || at === undefined || view === undefined) return REASONS.uniforms;
      const levels = levelsOf(tracked, call, shader, pipeline, draw);
      if (typeof levels === 'string') return levels;
      const camera = tracked.settings.occlusion && !shader.isShadow && scene.activeCamera;
      return {
        mesh: tracked,
        placement: shader,
        view,
        model: tracked.modelOf(ofMesh.getData(), at),
        unitInWorld: 1,
        viewer: camera ? { camera, width: engine.getRenderWidth(), height: engine.getRenderHeight() } : null,
        vertexCount: vertexCountOf(mesh, draw),
        levels,
      };
    },

    unknownPipeline: REASONS.glsl,
  };
}
