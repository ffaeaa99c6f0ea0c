// A draw is judged by what the device has been given for it, so no kind of pass needs code of its own.
import type { AppBase, Camera, MeshInstance } from 'playcanvas';
import { mat4n } from 'wgpu-matrix';
import type { Describer } from '../../engines/culler.js';
import { Pipeline } from '../../engines/pipeline.js';
import { REASONS as SHARED_REASONS } from '../../engines/reasons.js';
import { type StockPlacement, stockPlacementOf } from '../../engines/shader/placement.js';
import { tracePosition } from '../../engines/shader/trace.js';
import { copyMatrix, type View, viewOf } from '../../engines/view.js';
import { deviceOf, rendererOf } from './engine.js';
import { levelsOf } from './levels.js';
import { REASONS } from './reasons.js';

/** What the hooks have seen of the draws under way. */
export interface PassState {
  camera: Camera | null;
  isXr: boolean;
  /** Undefined until a draw has needed it. */
  view: View | null | undefined;
  /** While a shadow is drawn, the camera that it is for. */
  shadowFor: Camera | null | undefined;
  /** With which the engine last looked a pipeline up. */
  pipelineArgs: unknown[];
}

const NAMES = {
  position: 'vertex_position',
  viewProjection: /^ub_\w+\.matrix_viewProjection$/,
  model: /^ub_\w+\.matrix_model$/,
};

const placements = /* @__PURE__ */ new WeakMap<Pipeline, StockPlacement | string>();

/** Reads the finished text, since chunks and defines can come from the material, the device or a callback. */
function placementOf(pipeline: Pipeline): StockPlacement | string {
  let placement = placements.get(pipeline);
  if (!placement) {
    placement = stockPlacementOf(tracePosition(pipeline.vertexCode), NAMES, REASONS.ownProjection);
    if (typeof placement === 'object' && placement.changesDepth) placement = REASONS.ownProjection;
    placements.set(pipeline, placement);
  }
  return placement;
}

export function createDescriber(app: AppBase): Describer<PassState> {
  const [device, renderer] = [deviceOf(app), rendererOf(app)];

  /** The matrix has any flip and jitter. */
  function viewFor({ shadowFor }: PassState): View | null {
    const toClip = copyMatrix(renderer.viewProjId.value);
    const sizeBy = shadowFor ? mat4n.multiply(shadowFor.projectionMatrix.data, shadowFor.viewMatrix.data) : toClip;
    return viewOf({ toClip, sizeBy });
  }

  return {
    pipeline({ pipelineArgs }) {
      const uncached: typeof device.renderPipeline = Object.assign(Object.create(device.renderPipeline), {
        cache: new Map(),
      });
      return Pipeline.from(device.wgpu, { makeAgain: () => uncached.get(...pipelineArgs) });
    },

    instancing(state, mesh, pipeline, draw) {
      const object = mesh.object as MeshInstance;
      if (draw.indirect) return SHARED_REASONS.indirect;
      if (state.isXr) return REASONS.xr;
      if (object.skinInstance || object.morphInstance) return REASONS.deformed;
      if (object.material && 'shaderDesc' in object.material) return REASONS.shaderMaterial;
      if (!object.instancingData?.vertexBuffer) return REASONS.noBuffer;
      if (device.shader.definition.shaderLanguage !== 'wgsl') return REASONS.glsl;
      const placement = placementOf(pipeline);
      if (typeof placement === 'string') return placement;
      const levels = levelsOf(mesh, draw);
      if (typeof levels === 'string') return levels;
      if (state.view === undefined) state.view = viewFor(state);
      const camera = mesh.settings.occlusion && state.shadowFor === undefined && state.camera;
      return {
        mesh,
        placement,
        view: state.view,
        model: mesh.modelOf(renderer.modelMatrixId.value),
        unitInWorld: 1,
        viewer: camera ? { camera, width: device.renderTarget.width, height: device.renderTarget.height } : null,
        vertexCount: object.mesh?.vertexBuffer.numVertices ?? 0,
        levels,
      };
    },
  };
}
