// Fits, transforms, pairs and culls a model with every kind of volume, and checks the answers.
import { Matrix4, Vector3 } from 'three/webgpu';
import { cull, type Frustum, frustumFromMatrix, type Kind } from 'webgpu-broadphase';
import { slabDirections, volumeAt } from 'webgpu-broadphase/cpu';
import { collectParts, findOverlappingMeshes, type OverlapOptions, type Overlaps } from 'webgpu-broadphase/three';
import { sphereAround } from '../examples/models/framing.js';
import { type Model, nameOf } from '../examples/models/model.js';
import { dot } from '../src/math/vector.js';
import { checkVisible } from '../verify/checks/cull.js';
import { checkPairs } from '../verify/checks/pairs.js';
import { type UnroundedChecks, unroundedChecks } from '../verify/checks/unrounded.js';
import { checkFit, checkTransform, volumeOf } from '../verify/checks/volumes.js';
import { describeAdapter } from '../verify/device.js';
import { FITTED_KINDS } from '../verify/scenes/standard.js';
import { summariseClashes } from './clashes.js';
import { cameraFor, drawPicture } from './picture.js';
import { disagreementOf, type KindReport, type Report } from './report.js';

/** The camera that culls is zoomed in on the middle of the picture, so that it has something to drop. */
const ZOOM = 5;
/** A model with more of either is a long run: it shows its progress, and its clashes are not found twice. */
const SMALL = { objects: 300, vertices: 20_000 };

export interface PipelineOptions {
  exact: boolean;
  margin: number;
  tolerance?: number;
}

/** Returns the report, and a picture as a PNG in base64. */
export async function runPipeline(
  device: GPUDevice,
  model: Model,
  { exact, margin, tolerance }: PipelineOptions,
  onProgress?: (text: string) => void,
): Promise<{ report: Report; png: string }> {
  const collected = collectParts(model.root, { partOf: model.partOf });
  const objects = collected.parts.length;
  const vertices = collected.boundsIndex.reduce((sum, mesh) => sum + collected.meshes[mesh].length / 3, 0);
  const isLong = objects > SMALL.objects || vertices > SMALL.vertices;
  const show = (text: string) => isLong && onProgress?.(text);
  show('Fitting and pairing volumes');
  const sphere = sphereAround(collected);
  const camera = Object.assign(cameraFor(sphere, new Vector3(...collected.origin)), { zoom: ZOOM });
  camera.updateProjectionMatrix();
  const view = frustumFromMatrix(
    new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse).elements,
  );

  // The first runs compile their kernels side by side, and the second ones are timed.
  await Promise.all(FITTED_KINDS.map((kind) => runKind(device, model, kind, view, margin)));
  const runs = [];
  for (const kind of FITTED_KINDS) runs.push(await runKind(device, model, kind, view, margin));
  const { found } = runs[FITTED_KINDS.indexOf('obb')];
  const names = found.parts.map(nameOf);
  const reference = unroundedChecks(model.root, model.partOf);
  show('Checking the volumes');
  const report: Report = {
    adapter: describeAdapter(device),
    objects,
    vertices,
    margin,
    caveat: model.caveat,
    kinds: Object.fromEntries(
      runs.map((each) => [each.found.volumes.kind, summarise(each, reference, names, view, margin)]),
    ) as Report['kinds'],
  };
  if (!exact) return { report, png: await drawPicture(model, found, sphere) };

  const rules = { margin, tolerance };
  // Again the first run compiles.
  if (!isLong) await runExact(device, model, rules);
  const clashing = await runExact(device, model, {
    ...rules,
    onProgress: (share) => show(`Finding clashes: ${Math.floor(100 * share)}%`),
  });
  show('Checking the clashes');
  report.exact = summariseClashes(clashing.found, reference, names, rules, clashing.times.clashes);
  return { report, png: await drawPicture(model, clashing.found, sphere) };
}

function startClock() {
  const times: Record<string, number> = {};
  let stepStart = performance.now();
  const onStep = (step: string) => {
    times[step] = performance.now() - stepStart;
    stepStart = performance.now();
  };
  return { times, onStep };
}

async function runExact(
  device: GPUDevice,
  { root, partOf }: Model,
  rules: Pick<OverlapOptions, 'margin' | 'tolerance' | 'onProgress'>,
) {
  const { times, onStep } = startClock();
  // Tight boxes, so that the candidates are the pairs in the table.
  const found = await findOverlappingMeshes(device, root, { ...rules, exact: true, partOf, onStep });
  return { found, times };
}

async function runKind(device: GPUDevice, { root, partOf }: Model, kind: Kind, view: Frustum, margin: number) {
  const { times, onStep } = startClock();
  const found = await findOverlappingMeshes(device, root, { kind, margin, partOf, onStep });
  const visible = await cull(device, found.volumes, view);
  onStep('cull');
  return { found, visible, times };
}

function summarise(
  { found, visible, times }: Awaited<ReturnType<typeof runKind>>,
  reference: UnroundedChecks,
  names: string[],
  view: Frustum,
  margin: number,
): KindReport {
  const { volumes, pairs } = found;
  return {
    totalVolume: names.reduce((sum, _, id) => sum + volumeOf(volumes.kind, volumeAt(volumes, id)), 0),
    milliseconds: { fit: times.fit, transform: times.transform, pairs: times.pairs, cull: times.cull },
    disagreement: disagreementOf(() => {
      checkAnswers(found, visible, view, margin);
      reference.checkHeld(found);
    }),
    volumes: names.map((name, id) => ({ name, data: volumeInWorld(found, id) })),
    overlapping: found.overlapping.map((_, k) => [names[pairs[2 * k]], names[pairs[2 * k + 1]]]),
    pairs: found.overlapping.map((_, k) => [pairs[2 * k], pairs[2 * k + 1]]),
    visible: [...visible],
  };
}

/** In the file's own coordinates, and so in float64. */
function volumeInWorld({ volumes, origin }: Overlaps, id: number): number[] {
  const { kind } = volumes;
  const numbers = [...volumeAt(volumes, id)];
  if (kind === 'sphere' || kind === 'obb') return numbers.map((value, k) => value + (origin[k] ?? 0));
  const shifts = slabDirections(kind).map((direction) => dot(direction, origin));
  return numbers.map((value, k) => value + shifts[k % shifts.length]);
}

function checkAnswers(
  { meshes, localVolumes, volumes, matrices, boundsIndex, pairs }: Overlaps,
  visible: Uint32Array,
  view: Frustum,
  margin: number,
): void {
  checkFit(localVolumes, meshes, { kind: volumes.kind });
  checkTransform(volumes, localVolumes, matrices, boundsIndex);
  checkPairs(pairs, volumes, { margin });
  checkVisible(visible, volumes, view);
}
