// Turns the steps of a traced vertex shader into the view by which its instances are culled.
import { mat4n } from 'wgpu-matrix';
import { type View, viewOf } from '../../engines/view.js';
import { dot, xyz } from '../../math/vector.js';
import { type RenderObject, uniformNamed } from '../backend.js';
import type { Step } from './trace-position.js';

/** Reads a draw's view, which can change until its pass is submitted. */
export type ViewReader = () => View | null;

type Factor = ArrayLike<number> | 'resetW';

const PROJECTION = 'render.cameraProjectionMatrix';
const VIEW = 'render.cameraViewMatrix';

/** For a point displaced in the mesh's space, which must then take the usual way to the screen. */
export function localView(draw: RenderObject, steps: Step[]): ViewReader | undefined {
  // The projection and its `resetW` come first, and then only uniforms.
  const end = steps.findIndex((step, at) => at > 1 && step.kind !== 'uniform');
  const outer = end < 0 ? steps : steps.slice(0, end);
  const way = outer.map((step) => (step.kind === 'uniform' ? step.name.replace(/^object\..*/, 'model') : step.kind));
  // With highPrecision, the view and the model are one uniform.
  const usualWays = [`${PROJECTION} resetW ${VIEW} model`, `${PROJECTION} resetW model`];
  return usualWays.includes(way.join(' ')) ? uniformView(draw, outer) : undefined;
}

/** For a point displaced anywhere before the projection. After it, a distance would mean nothing. */
export function outerView(draw: RenderObject, [last]: Step[], padding: number): ViewReader | undefined {
  const projection = last?.kind === 'uniform' && last.name === PROJECTION && uniformNamed(draw, PROJECTION);
  if (!projection) return undefined;
  const sentView = uniformNamed(draw, VIEW);
  return () => {
    const { matrixWorldInverse } = draw.camera;
    const view = sentView ?? matrixWorldInverse.elements;
    const model = draw.object.matrixWorld.elements;
    // The padding in the mesh's space already covers some of a displacement in the world or the view.
    const covered = leastStretchOf(mat4n.multiply(view, model));
    const needed = Math.max(1, matrixWorldInverse.getMaxScaleOnAxis());
    return composeView(projection, ['resetW', view, model], padding * Math.max(0, needed - covered));
  };
}

/** No vector shrinks to less than this share of its length (Gershgorin's bound, exact without shear). */
function leastStretchOf(matrix: number[]): number {
  const columns = [0, 4, 8].map((at) => xyz(matrix.slice(at)));
  const bounds = columns.map(
    (a, k) => dot(a, a) - Math.abs(dot(a, columns[(k + 1) % 3])) - Math.abs(dot(a, columns[(k + 2) % 3])),
  );
  return Math.sqrt(Math.max(Math.min(...bounds), 0));
}

/** Reads the matrices from the uniforms, since a callback or `static` can leave the objects' own different. */
export function uniformView(draw: RenderObject, steps: Step[]): ViewReader | undefined {
  const factors = steps.map((step) => (step.kind === 'uniform' ? uniformNamed(draw, step.name) : step.kind));
  if (!factors.every((factor) => factor !== undefined && factor !== 'instance' && factor !== 'other')) return undefined;
  const [projection, ...rest] = factors;
  return projection instanceof Float32Array ? () => composeView(projection, rest) : undefined;
}

const toView = /* @__PURE__ */ mat4n.identity();

/** `factors` is a product, as written, that leads to view space. */
export function composeView(projection: ArrayLike<number>, factors: Factor[], viewPadding = 0): View | null {
  let reach = 0;
  if (typeof factors.at(-1) !== 'object') mat4n.identity(toView);
  for (let k = factors.length - 1; k >= 0; k--) {
    const factor = factors[k];
    if (factor === 'resetW') {
      toView[3] = toView[7] = toView[11] = 0;
      toView[15] = 1;
    } else {
      if (k === factors.length - 1) for (let at = 0; at < 16; at++) toView[at] = factor[at];
      else mat4n.multiply(factor as number[], toView, toView);
      reach += Math.abs(factor[12]) + Math.abs(factor[13]) + Math.abs(factor[14]);
    }
  }
  return viewOf({ projection, toView, reach, viewPadding });
}
