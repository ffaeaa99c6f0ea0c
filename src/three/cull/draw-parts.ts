// Splits one of three.js's draw calls into the parts that are culled apart: a batch's geometries, or levels of detail.
import { type InstancedMesh, Vector3 } from 'three/webgpu';
import { type Items, type Job, MATRIX_BYTES } from '../../engines/job.js';
import type { View } from '../../engines/view.js';
import { isStorage } from '../attributes.js';
import { type DrawCall, itemsOf } from '../backend.js';
import { facesCamera } from '../movers.js';
import { isPosed } from '../objects.js';
import { materialObstacle } from './batched.js';
import type { DrawPlan } from './draw-plan.js';
import { type Bounds, uploadedBounds } from './geometry-bounds.js';
import { levelVertices, type Vertices } from './levels.js';
import type { PlaceSource } from './place-sources.js';
import type { InstanceBounds } from './posed-bounds.js';
import type { Settings } from './settings.js';
import type { Tracked } from './tracked.js';

export interface DrawPart extends Pick<Job, 'count' | 'places'> {
  firstId: number;
  /** The sizes that it takes, from `least` up to but not including `limit`. */
  least: number;
  limit: number;
  vertices: Vertices;
}

/** A draw call, with all that is known of it. */
interface Drawing {
  call: DrawCall;
  plan: DrawPlan;
  tracked: Tracked;
  settings: Settings;
  /** Null if the view may yet change, or is of no use. */
  view: View | null;
  frame: number;
}

/** None if every instance is out of view. A string says why the call cannot be culled, with the remedy. */
export function drawPartsOf(drawing: Drawing): DrawPart[] | string {
  const { call, tracked, settings, plan } = drawing;
  const { stated } = settings;
  if (stated?.radius !== undefined) return levelsOf(drawing, spheresOf(call, stated, stated.radius));
  const bounds = instanceBoundsOf(drawing);
  if (typeof bounds === 'string') return bounds;
  if (!stated && isOutOfView(drawing, bounds)) return [];
  if (tracked.grouper) return runsOf(drawing, bounds);
  const matrices = stated?.items(countOf(call)) ?? matricesOf(call, plan);
  return levelsOf(
    drawing,
    typeof matrices === 'string' ? matrices : { matrices, box: bounds.box, boxes: bounds.boxes },
  );
}

/** WebGPU drops a fraction. */
const countOf = ({ range }: DrawCall) => Math.floor(range.instanceCount);

function instanceBoundsOf({ call: { draw }, tracked, settings }: Drawing): InstanceBounds | string {
  const { mesh } = tracked;
  const rest = uploadedBounds(draw.renderer, draw.geometry.attributes.position);
  if (typeof rest === 'string') return rest;
  if (!isPosed(mesh)) return tracked.boundsWithLevels(rest, settings);
  if ('isInstancedMesh' in mesh) return tracked.pose(mesh as InstancedMesh, rest);
  return 'it is morphed or skinned, but not an InstancedMesh. Configure it with centers and a radius.';
}

function isOutOfView({ plan, tracked, settings, view, frame }: Drawing, { box }: Bounds): boolean {
  const isUniform = plan.matrixBinding !== undefined;
  return view !== null && tracked.extent.isUploadOutOfView(view, box, settings.maxDisplacement ?? 0, frame, isUniform);
}

function matricesOf({ draw }: DrawCall, { matrixBinding }: DrawPlan): Items {
  const { instanceMatrix } = draw.object as InstancedMesh;
  if (!matrixBinding || isStorage(instanceMatrix)) return itemsOf(draw.renderer, instanceMatrix);
  // A uniform buffer cannot be copied, but three.js fills it from this array for every draw.
  return { contents: instanceMatrix.array as Float32Array, offset: 0, stride: MATRIX_BYTES, version: () => Number.NaN };
}

function spheresOf(call: DrawCall, source: PlaceSource, given: number | 'w'): Job['places'] | string {
  const { material, object } = call.draw;
  const centers = source.items(countOf(call));
  if (typeof centers === 'string') return centers;
  let radius = given === 'w' ? 1 : given;
  if (facesCamera(material)) {
    // A sprite takes the object's x and y scale with it as it turns.
    const { x, y, z } = new Vector3().setFromMatrixScale(object.matrixWorld);
    radius *= Math.min(Math.max(x, y) / Math.min(x, y, z), 2 ** 24) || 1;
  }
  return { centers, radius, ownRadii: given === 'w' };
}

function levelsOf({ call, plan, settings }: Drawing, places: Job['places'] | string): DrawPart[] | string {
  if (typeof places === 'string') return places;
  const { draw, vertexBuffers } = call;
  const { firstVertex, vertexCount } = call.range;
  const count = countOf(call);
  if (count === 0) return [];
  const { levels, minSize } = settings;
  const parts: DrawPart[] = [];
  // Level -1 is the mesh's own geometry.
  for (let level = -1; level < levels.length; level++) {
    const least = Math.max(minSize, levels[level + 1]?.below ?? 0);
    const limit = level < 0 ? Number.POSITIVE_INFINITY : levels[level].below;
    if (least >= limit) continue;
    const vertices =
      level < 0
        ? { index: draw.getIndex(), vertexBuffers, firstVertex, vertexCount }
        : levelVertices(call, levels[level].geometry, plan.names);
    parts.push({ firstId: 0, count, places, least, limit, vertices });
  }
  return parts;
}

function runsOf(
  { call, tracked: { grouper, ungroupedBecause }, settings }: Drawing,
  whole: Bounds,
): DrawPart[] | string {
  const { draw, vertexBuffers } = call;
  const runs = grouper?.runs();
  if (!grouper || !runs) return materialObstacle(draw.material) ?? (ungroupedBecause as string);
  const parts: DrawPart[] = [];
  for (const run of runs) {
    if (run.geometry.count === 0) continue;
    const places = grouper.placesOf(run, whole);
    if (typeof places === 'string') return places;
    const vertices = {
      index: draw.getIndex(),
      vertexBuffers,
      firstVertex: run.geometry.start,
      vertexCount: run.geometry.count,
    };
    parts.push({
      firstId: run.firstId,
      count: run.count,
      places,
      least: settings.minSize,
      limit: Number.POSITIVE_INFINITY,
      vertices,
    });
  }
  return parts;
}
