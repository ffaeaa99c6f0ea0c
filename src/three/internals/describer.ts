// Describes one of three.js's draws to the core.
import { type InstancedMesh, type Mesh, Vector3, type WebGPURenderer } from 'three/webgpu';
import type { TrackedMesh } from '../../engines/mesh.js';
import { Pipeline } from '../../engines/pipeline.js';
import { REASONS as SHARED_REASONS } from '../../engines/reasons.js';
import type { RecordedDraw } from '../../engines/recording/pass.js';
import { NO_LEVELS } from '../../engines/settings.js';
import type { Instancing, Places } from '../../engines/types.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { IDENTITY } from '../../engines/view.js';
import { facesCamera } from '../movers.js';
import { isPosed } from '../objects.js';
import type { Settings, Stated } from '../settings.js';
import { insidesOf, itemsOf, type RenderObject, resourceOf } from './backend.js';
import { levelFor, namesOfBuffers } from './levels.js';
import { stateOf } from './mesh-state.js';
import { type DrawPlacement, placementOf } from './placement.js';
import { createPoser } from './posed-bounds.js';
import { REASONS } from './reasons.js';

/** What holds for a draw until three.js changes its shaders or buffers. */
export interface DrawPlan extends DrawPlacement {
  /** For levels of detail: what each vertex buffer holds. */
  names: (string | null)[];
  isPosed: boolean;
}

/** A plan, and what it was made from. */
export interface KeptPlan {
  draw: RenderObject;
  plan: DrawPlan | string;
  settings: Settings;
  pipeline: Pipeline;
  vertexBuffers: unknown;
  matrices: unknown;
}

/** A mesh has one for each material and pass. Old ones hold on to three.js's objects, so their number is bounded. */
const MOST_PLANS = 64;

const pipelines = /* @__PURE__ */ new WeakMap<object, Pipeline | null>();

/** Must be called while the material is as it was for the pipeline. */
export function pipelineOf(draw: RenderObject): Pipeline | null {
  if (!pipelines.has(draw.pipeline)) {
    const { backend } = insidesOf(draw.renderer);
    const { vertexShader: vertexCode, fragmentShader: fragmentCode } = draw.getNodeBuilderState();
    const copy: RenderObject = Object.assign(Object.create(draw), { pipeline: { ...draw.pipeline } });
    const makeAgain = () => backend.createRenderPipeline(copy, null);
    pipelines.set(draw.pipeline, Pipeline.from(backend.device, { makeAgain, vertexCode, fragmentCode }));
  }
  return pipelines.get(draw.pipeline) as Pipeline | null;
}

const configureIt = ({ owner }: TrackedMesh) =>
  owner?.caller === 'cullScene' ? 'Configure it' : 'Use cullScene, and configure it';

function makePlan(draw: RenderObject, mesh: TrackedMesh, pipeline: Pipeline): DrawPlan | string {
  const settings = mesh.settings as Settings;
  const object = draw.object as Mesh;
  const placement = placementOf(draw, pipeline, settings, configureIt(mesh));
  if (typeof placement === 'string') return placement;
  const needsPose = isPosed(object) && settings.own?.radius === undefined;
  if (needsPose && !('isInstancedMesh' in object))
    return `it is morphed or skinned, but not an InstancedMesh. ${configureIt(mesh)} with centers and a radius.`;
  const names = settings.levels.length > 0 ? namesOfBuffers(draw, settings.levels) : [];
  return typeof names === 'string' ? names : { ...placement, names, isPosed: needsPose };
}

/** A string says why the draw cannot be culled, with the remedy. */
export function planOf(draw: RenderObject, mesh: TrackedMesh, pipeline: Pipeline): DrawPlan | string {
  if ('isArrayCamera' in draw.camera) return REASONS.arrayCamera;
  if (draw.geometry.indirect) return REASONS.indirect;
  const settings = mesh.settings as Settings;
  const vertexBuffers = draw.getVertexBuffers();
  const matrices = (draw.object as InstancedMesh).instanceMatrix;
  const state = stateOf(mesh);
  let last: KeptPlan | undefined;
  for (const kept of state.plans) if (kept.draw === draw) last = kept;
  if (
    last?.settings === settings &&
    last.pipeline === pipeline &&
    last.vertexBuffers === vertexBuffers &&
    last.matrices === matrices &&
    (typeof last.plan === 'string' || (last.plan.factors.areCurrent?.() ?? true))
  )
    return last.plan;
  const plan = makePlan(draw, mesh, pipeline);
  const others = state.plans.filter((kept) => kept !== last && kept.matrices === matrices).slice(1 - MOST_PLANS);
  state.plans = [...others, { draw, plan, settings, pipeline, vertexBuffers, matrices }];
  return plan;
}

function statedPlaces(
  { material, object }: RenderObject,
  { source, radius, isInWorld }: Stated,
  uploads: Uploads,
  count: number,
) {
  const items = source.items(uploads, count);
  if (typeof items === 'string') return items;
  if (radius === undefined) return { matrices: items };
  let scale = 1;
  if (facesCamera(material) && !isInWorld) {
    // A sprite takes the object's x and y scale with it as it turns.
    const { x, y, z } = new Vector3().setFromMatrixScale(object.matrixWorld);
    scale = Math.min(Math.max(x, y) / Math.min(x, y, z), 2 ** 24) || 1;
  }
  return { centers: items, radius: scale * (radius === 'w' ? 1 : radius), ownRadii: radius === 'w' };
}

function boundPlaces(
  renderer: WebGPURenderer,
  { matrixBinding }: DrawPlan,
  uploads: Uploads,
): Places | string | undefined {
  if (!matrixBinding) return undefined;
  if (matrixBinding.attribute) return { matrices: itemsOf(renderer, uploads, matrixBinding.attribute) };
  const buffer = resourceOf(renderer, matrixBinding);
  return buffer
    ? { matrices: { contents: uploads.contentsOf(buffer), offset: 0, stride: 16 } }
    : SHARED_REASONS.matrixLayout;
}

/** Its view and model are still to be read. A string says why the draw cannot be culled, with the remedy. */
export function instancingOf(
  draw: RenderObject,
  recorded: RecordedDraw,
  mesh: TrackedMesh,
  plan: DrawPlan,
  uploads: Uploads,
): Instancing | string {
  const { own, levels, occlusion } = mesh.settings as Settings;
  const state = stateOf(mesh);
  const { grouper } = state;
  state.useSource(own?.source);
  let places: Places | string | undefined;
  if (own) places = statedPlaces(draw, own, uploads, Math.trunc(recorded.instances));
  else if (!grouper) places = boundPlaces(draw.renderer, plan, uploads);
  else
    places = grouper.isGrouped()
      ? (grouper.placesOf(draw, uploads) ?? REASONS.staticBatch)
      : (state.ungroupedBecause ?? REASONS.oldBatch);
  if (typeof places === 'string') return places;
  if (plan.isPosed) state.poser ??= createPoser(uploads);
  const { camera, context } = draw;
  const hides = occlusion && !('isShadowPassMaterial' in draw.material);
  return {
    mesh,
    placement: plan.placement,
    view: null,
    model: IDENTITY,
    unitInWorld: 1,
    viewer: hides ? { camera, width: context.width, height: context.height } : null,
    vertexCount: Number.POSITIVE_INFINITY,
    levels:
      levels.length > 0 ? levels.map(({ geometry }) => levelFor(draw, recorded, geometry, plan.names)) : NO_LEVELS,
    places,
    runOf: grouper?.runsNow(),
    pose: plan.isPosed ? state.poser?.(draw) : undefined,
  };
}
