// WGSL for your own shaders: the very functions that the engine's kernels use.
import store from '../../shaders/kinds/store.wgsl';
import cubic from '../../shaders/lib/cubic.wgsl';
import eigen from '../../shaders/lib/eigen.wgsl';
import frustum from '../../shaders/lib/frustum.wgsl';
import lines from '../../shaders/lib/lines.wgsl';
import octant from '../../shaders/lib/octant.wgsl';
import outputs from '../../shaders/lib/outputs.wgsl';
import overlap from '../../shaders/lib/overlap.wgsl';
import transform from '../../shaders/lib/transform.wgsl';
import { compose, filesOf } from '../core/compose.js';
import { SHARED_DEFINES } from '../core/constants.js';

const geometry = [store, overlap, transform, octant, eigen, cubic, lines];

/** Every kind's struct, load and store; overlap and plane tests; transforms; lines, planes, cubics and eigenvectors. */
export const geometryWgsl: string = /* @__PURE__ */ compose(geometry, SHARED_DEFINES);

/** The frustum tests. Add it after `geometryWgsl`, and bind `frusta: array<Frustum>`, filled by `packFrusta`. */
export const frustumWgsl: string = /* @__PURE__ */ (() =>
  compose(
    filesOf(frustum).filter((file) => !filesOf(geometry).includes(file)),
    SHARED_DEFINES,
  ))();

/** The structs of what the passes write: `PassStatus`, `Pair`, `DispatchArgs`, `DrawArgs` and `DrawIndexedArgs`. */
export const outputsWgsl: string = /* @__PURE__ */ compose(outputs, SHARED_DEFINES);

export { packFrusta } from '../core/pack-frusta.js';
