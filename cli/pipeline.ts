// Fits, transforms, pairs and culls a model with every kind of volume, and checks the answers.
import { Matrix4 } from 'three/webgpu';
import { cull, type Frustum, frustumFromMatrix, type Kind } from 'webgpu-broadphase';
import { volumeAt } from 'webgpu-broadphase/cpu';
import { findOverlappingMeshes, type Overlaps } from 'webgpu-broadphase/three';
import { type Model, nameOf } from '../examples/models/model.js';
import { checkVisible } from '../verify/checks/cull.js';
import { checkPairs } from '../verify/checks/pairs.js';
import { checkFit, checkTransform, volumeOf } from '../verify/checks/volumes.js';
import { describeAdapter } from '../verify/device.js';
import { FITTED_KINDS } from '../verify/scenes/standard.js';
import { summariseClashes } from './clashes.js';
import { cameraFor, drawPicture } from './picture.js';
import { disagreementOf, type KindReport, type Report } from './report.js';

/** The camera that culls is zoomed in on the middle of the picture, so that it has something to drop. */
const ZOOM = 5;

export interface PipelineOptions {
  exact: boolean;
  margin: number;
}

/** Returns the report, and a picture as a PNG in base64. */
export async function runPipeline(
  device: GPUDevice,
  model: Model,
  { exact, margin }: PipelineOptions,
): Promise<{ report: Report; png: string }> {
  const camera = Object.assign(cameraFor(model), { zoom: ZOOM });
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
  const report: Report = {
    adapter: describeAdapter(device),
    objects: found.parts.length,
    vertices: found.boundsIndex.reduce((sum, mesh) => sum + found.meshes[mesh].length / 3, 0),
    margin,
    kinds: Object.fromEntries(
      runs.map((each) => [each.found.volumes.kind, summarise(each, names, view, margin)]),
    ) as Report['kinds'],
  };
  if (!exact) return { report, png: await drawPicture(model, found) };

  // Again the first run compiles.
  await runExact(device, model, margin);
  const clashing = await runExact(device, model, margin);
  report.exact = summariseClashes(clashing.found, names, margin, clashing.times.clashes);
  return { report, png: await drawPicture(model, clashing.found) };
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

async function runExact(device: GPUDevice, { root, partOf }: Model, margin: number) {
  const { times, onStep } = startClock();
  // Tight boxes, so that the candidates are the pairs in the table.
  const found = await findOverlappingMeshes(device, root, { exact: true, margin, partOf, onStep });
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
  names: string[],
  view: Frustum,
  margin: number,
): KindReport {
  const { volumes, pairs } = found;
  const each = names.map((name, id) => ({ name, data: [...volumeAt(volumes, id)] }));
  return {
    totalVolume: each.reduce((sum, { data }) => sum + volumeOf(volumes.kind, data), 0),
    milliseconds: { fit: times.fit, transform: times.transform, pairs: times.pairs, cull: times.cull },
    disagreement: disagreementOf(() => checkAnswers(found, visible, view, margin)),
    volumes: each,
    overlapping: found.overlapping.map((_, k) => [names[pairs[2 * k]], names[pairs[2 * k + 1]]]),
    pairs: found.overlapping.map((_, k) => [pairs[2 * k], pairs[2 * k + 1]]),
    visible: [...visible],
  };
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
