// Compiles, along with one `compileAsync`, the pipelines that its meshes' batches would otherwise make in their first frame.
import type { Mesh } from 'three/webgpu';
import { depthUseOf } from '../../engines/occlusion/depth-use.js';
import { type Pipeline, Variant } from '../../engines/pipeline.js';
import { needsGpu } from '../../engines/settings.js';
import type { RenderObject } from '../internals/backend.js';
import { pipelineOf } from '../internals/describer.js';
import { materialsOf } from '../objects.js';
import type { Batcher } from './batcher.js';
import { BATCH_COST, PASS_COST } from './costs.js';
import { obstacleInMaterial } from './looks.js';
import { obstacleInClass, obstacleInObject } from './members.js';
import { type RowPlan, rowPlanOf } from './uniforms.js';

interface Wanted {
  pipeline: Pipeline;
  plan: RowPlan;
  meshCount: number;
  needsGpu: boolean;
  mayOcclude: boolean;
}

export class BatchWarmUp {
  private readonly wanted = new Map<Pipeline, Wanted[]>();

  constructor(private readonly batcher: Batcher) {
    batcher.check++;
  }

  /** For each draw that three.js compiles, while its material is as it is for that. */
  note(draw: RenderObject): void {
    const { object, material } = draw;
    const { culler, looks, check } = this.batcher;
    const owner = culler.host.ownerOf(object);
    if (!owner?.batches || obstacleInClass(object) || obstacleInObject(object) || obstacleInMaterial(material)) return;
    const look = materialsOf(object as Mesh).includes(material) ? looks.of(material) : undefined;
    if (look) looks.update(look, check, culler.frame);
    const plan = rowPlanOf(draw, Boolean(look?.family?.isShared));
    const pipeline = typeof plan !== 'string' && pipelineOf(draw);
    if (!pipeline || pipeline.buffers.length >= culler.device.limits.maxVertexBuffers) return;
    const all = this.wanted.get(pipeline) ?? [];
    this.wanted.set(pipeline, all);
    const wanted =
      all.find((each) => each.plan === plan) ??
      all[all.push({ pipeline, plan, meshCount: 0, needsGpu: false, mayOcclude: false }) - 1];
    const settings = owner.settingsOf(object);
    wanted.meshCount++;
    wanted.needsGpu ||= needsGpu(settings);
    wanted.mayOcclude ||= settings.occlusion && !('isShadowPassMaterial' in material);
  }

  /** Leaves out those whose meshes are too few for a batch. A pipeline that cannot be made is for three.js to report. */
  compile(): Promise<unknown> {
    const all = [...this.wanted.values()].flat();
    const pays = all.reduce((sum, { meshCount }) => sum + meshCount, 0) > PASS_COST;
    const compiling = all.flatMap(({ pipeline, plan, meshCount, needsGpu, mayOcclude }) => {
      if (!needsGpu && !(pays && meshCount > BATCH_COST)) return [];
      const own = pipeline.withRow(plan.layout);
      const occluding =
        mayOcclude && depthUseOf(own).isSolid ? [Variant.INVARIANT, Variant.INVARIANT | Variant.DEPTH_ONLY] : [];
      return [0, ...occluding].map((variant) => own.compile(variant));
    });
    return Promise.allSettled(compiling);
  }
}
