// Splits one of three.js's draw calls into the parts that are culled apart: a batch's geometries, or levels of detail.
import { type InstancedMesh, Vector3 } from 'three/webgpu';
import type { Items, Job } from '../../engines/job.js';
import type { View } from '../../engines/view.js';
import { type DrawArguments, isStorage, itemsOf } from '../backend.js';
import { facesCamera } from '../movers.js';
import { isMorphed, isSkinned } from '../overlaps/pose.js';
import { materialObstacle } from './batched.js';
import type { DrawPlan } from './draw-plan.js';
import { type Bounds, uploadedBounds } from './geometry-bounds.js';
import { type Vertices, verticesOf } from './levels.js';
import type { Shape } from './posed-bounds.js';
import type { Settings } from './settings.js';
import type { Subject } from './tracked.js';

export interface DrawPart extends Pick<Job, 'count' | 'places'> {
  firstId: number;
  /** The sizes that it takes. */
  least: number;
  limit: number;
  vertices: Vertices;
}

export interface Drawing {
  call: DrawArguments;
  plan: DrawPlan;
  subject: Subject;
  settings: Settings;
  /** Null if the view may yet change, or is of no use. */
  view: View | null;
  frame: number;
}

/** None if every instance is out of view. A string says why the call cannot be culled, with the remedy. */
export function partsOf(drawing: Drawing): DrawPart[] | string {
  const { call, subject, settings, plan } = drawing;
  if (settings.stated?.radius !== undefined) return levelsOf(drawing, spheresOf(drawing, settings.stated.radius));
  const shape = shapeOf(drawing);
  if (typeof shape === 'string') return shape;
  if (!settings.stated && isOutOfView(drawing, shape)) return [];
  if (subject.grouper) return runsOf(drawing, shape);
  const matrices = settings.stated?.items(call[6].instanceCount) ?? matricesOf(call, plan);
  return levelsOf(drawing, typeof matrices === 'string' ? matrices : { matrices, box: shape.box, boxes: shape.boxes });
}

function shapeOf({ call: [draw], subject, settings }: Drawing): Shape | string {
  const { mesh } = subject;
  const rest = uploadedBounds(draw.renderer, draw.geometry.attributes.position);
  if (typeof rest === 'string') return rest;
  if (!isMorphed(mesh) && !isSkinned(mesh)) return subject.withLevels(rest, settings);
  if ('isInstancedMesh' in mesh) return subject.pose(mesh as InstancedMesh, rest);
  return 'it is morphed or skinned, but not an InstancedMesh. Configure it with centers and a radius.';
}

function isOutOfView({ plan, subject, settings, view, frame }: Drawing, { box }: Bounds): boolean {
  const isUniform = plan.matrixBinding !== undefined;
  return view !== null && subject.extents.isUploadOut(view, box, settings.maxDisplacement ?? 0, frame, isUniform);
}

function matricesOf([draw]: DrawArguments, { matrixBinding }: DrawPlan): Items {
  const { instanceMatrix } = draw.object as InstancedMesh;
  if (!matrixBinding || isStorage(instanceMatrix)) return itemsOf(draw.renderer, instanceMatrix);
  // A uniform buffer cannot be copied, but three.js fills it from this array for every draw.
  return { contents: instanceMatrix.array as Float32Array, offset: 0, stride: 64, version: () => Number.NaN };
}

function spheresOf({ call, settings }: Drawing, given: number | 'w'): Job['places'] | string {
  const [{ material, object }, , , , , , { instanceCount }] = call;
  const centres = settings.stated?.items(instanceCount) as Items | string;
  if (typeof centres === 'string') return centres;
  let radius = given === 'w' ? 1 : given;
  if (facesCamera(material)) {
    // A sprite takes the object's x and y scale with it as it turns.
    const { x, y, z } = new Vector3().setFromMatrixScale(object.matrixWorld);
    radius *= Math.min(Math.max(x, y) / Math.min(x, y, z), 2 ** 24) || 1;
  }
  return { centres, radius, ownRadii: given === 'w' };
}

function levelsOf({ call, plan, settings }: Drawing, places: Job['places'] | string): DrawPart[] | string {
  if (typeof places === 'string') return places;
  const [draw, , , , , vertexBuffers, { firstVertex, vertexCount, instanceCount }] = call;
  // WebGPU drops a fraction.
  const count = Math.floor(instanceCount);
  if (count === 0) return [];
  const { levels, minSize } = settings;
  const parts: DrawPart[] = [];
  for (let level = -1; level < levels.length; level++) {
    const least = Math.max(minSize, levels[level + 1]?.below ?? 0);
    const limit = level < 0 ? Number.POSITIVE_INFINITY : levels[level].below;
    if (least >= limit) continue;
    const vertices =
      level < 0
        ? { index: draw.getIndex(), vertexBuffers, firstVertex, vertexCount }
        : verticesOf(call, levels[level].geometry, plan.names);
    parts.push({ firstId: 0, count, places, least, limit, vertices });
  }
  return parts;
}

function runsOf({ call, subject: { grouper, leftBecause }, settings }: Drawing, whole: Bounds): DrawPart[] | string {
  const [draw, , , , , vertexBuffers] = call;
  const runs = grouper?.runs();
  if (!grouper || !runs) return materialObstacle(draw.material) ?? (leftBecause as string);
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
