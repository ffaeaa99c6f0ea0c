// Compiles, along with `compileAsync`, the pipelines that culling a draw would otherwise make in its first frame.
import type { InstancedBufferGeometry, InstancedMesh, Object3D } from 'three/webgpu';
import type { Culler } from '../../engines/culler.js';
import type { TrackedMesh } from '../../engines/mesh.js';
import { depthUseOf } from '../../engines/occlusion/depth-use.js';
import { Variant } from '../../engines/pipeline.js';
import type { Settings } from '../settings.js';
import type { RenderObject } from './backend.js';
import { pipelineOf, planOf } from './describer.js';
import { stateOf } from './mesh-state.js';

export async function warmUp(
  draw: RenderObject,
  mesh: TrackedMesh | undefined,
  culler: Culler<Object3D>,
): Promise<void> {
  const mayOcclude = culler.occlusion !== undefined && !('isShadowPassMaterial' in draw.material);
  const pipeline = (mesh || mayOcclude) && pipelineOf(draw);
  if (!pipeline) return;
  const isCulled = mesh && pipeline.idSlot !== null && typeof planOf(draw, mesh, pipeline) !== 'string';
  const own = isCulled && pipeline.idSlot !== -1 ? Variant.WITH_IDS : 0;
  const variants: number[] = own ? [own] : [];
  if (mayOcclude && depthUseOf(pipeline).isSolid)
    variants.push(own | Variant.INVARIANT, own | Variant.INVARIANT | Variant.DEPTH_ONLY);
  // A pipeline that cannot be made is for three.js to report.
  const compiling = Promise.allSettled(variants.map((variant) => pipeline.compile(variant)));

  const source = isCulled ? (mesh.settings as Settings).own?.source : undefined;
  if (mesh && source?.kernel) {
    // The renderer is in the middle of this object until then.
    await undefined;
    const { isInstancedBufferGeometry, instanceCount } = draw.geometry as InstancedBufferGeometry;
    const count = isInstancedBufferGeometry ? instanceCount : (draw.object as InstancedMesh).count;
    stateOf(mesh).useSource(source);
    if (Number.isFinite(count)) source.items(culler.uploads, count);
    const kernel = source.kernel();
    if (kernel) await Reflect.get(draw.renderer, 'compileComputeAsync')?.call(draw.renderer, kernel);
  }
  await compiling;
}
