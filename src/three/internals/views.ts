// Turns the steps of a traced vertex shader into the view and the model by which its instances are culled.
import type { Camera } from 'three/webgpu';
import { mat4n } from 'wgpu-matrix';
import type { Step } from '../../engines/shader/values.js';
import type { Instancing } from '../../engines/types.js';
import {
  copyMatrix,
  IDENTITY,
  isSameMatrix,
  leastStretchOf,
  ROUNDING,
  translationOf,
  type View,
  viewOf,
} from '../../engines/view.js';
import { type RenderObject, uniformNamed } from './backend.js';

type Matrix = ArrayLike<number>;
type Factor = Matrix | 'resetW';

/** A product, as written, of live matrices. They can change until the draw's pass is submitted. */
export interface Factors {
  way: Way;
  model: Matrix;
  /** For those that are not uniforms: whether the draw still has the same camera, and its object the same matrix. */
  areCurrent?(): boolean;
}

/** All but the model. Draws that read the same uniforms share one. */
export interface Way {
  projection: Matrix;
  toView: Factor[];
}

const ways = /* @__PURE__ */ new WeakMap<Matrix, Way>();

function wayOf(projection: Matrix, toView: Factor[]): Way {
  const known = ways.get(projection);
  if (known?.toView.length === toView.length && toView.every((factor, k) => factor === known.toView[k])) return known;
  ways.set(projection, { projection, toView });
  return ways.get(projection) as Way;
}

const PROJECTION = 'render.cameraProjectionMatrix';
const VIEW = 'render.cameraViewMatrix';

/** Reads the matrices from the uniforms, since a callback or `static` can leave the objects' own different. */
export function uniformFactors(draw: RenderObject, steps: Step[]): Factors | undefined {
  const factors = steps.map((step) => (step.kind === 'uniform' ? uniformNamed(draw, step.name) : step.kind));
  if (!factors.every((factor) => typeof factor === 'object' || factor === 'resetW')) return undefined;
  const [projection, ...toView] = factors;
  const model = typeof toView.at(-1) === 'object' ? (toView.pop() as Matrix) : IDENTITY.matrix;
  return typeof projection === 'object' ? { way: wayOf(projection, toView), model } : undefined;
}

/** For a point displaced in the mesh's space, which must then take the usual way to the screen. */
export function localFactors(draw: RenderObject, steps: Step[]): Factors | undefined {
  // The projection and its `resetW` come first, and then only uniforms.
  const end = steps.findIndex((step, at) => at > 1 && step.kind !== 'uniform');
  const outer = end < 0 ? steps : steps.slice(0, end);
  const way = outer.map((step) => (step.kind === 'uniform' ? step.name.replace(/^object\..*/, 'model') : step.kind));
  // With highPrecision, the view and the model are one uniform.
  const usualWays = [`${PROJECTION} resetW ${VIEW} model`, `${PROJECTION} resetW model`];
  return usualWays.includes(way.join(' ')) ? uniformFactors(draw, outer) : undefined;
}

/** For a point displaced anywhere before the projection. After it, a distance would mean nothing. */
export function outerFactors(draw: RenderObject, [last]: Step[], isInWorld: boolean): Factors | undefined {
  const projection = last?.kind === 'uniform' && last.name === PROJECTION && uniformNamed(draw, PROJECTION);
  if (!projection) return undefined;
  const view = uniformNamed(draw, VIEW);
  const viewNow = () => view ?? draw.camera.matrixWorldInverse.elements;
  const modelNow = () => (isInWorld ? IDENTITY.matrix : draw.object.matrixWorld.elements);
  const [toView, model] = [viewNow(), modelNow()];
  return {
    way: wayOf(projection, ['resetW', toView]),
    model,
    areCurrent: () => toView === viewNow() && model === modelNow(),
  };
}

function productOf(factors: Factor[]): number[] {
  let product = IDENTITY.matrix;
  for (let k = factors.length - 1; k >= 0; k--) {
    const factor = factors[k];
    if (factor !== 'resetW')
      product = product === IDENTITY.matrix ? copyMatrix(factor) : mat4n.multiply(factor as number[], product);
    else if (product !== IDENTITY.matrix) [product[3], product[7], product[11], product[15]] = [0, 0, 0, 1];
  }
  return product;
}

export const matrixOf = ({ projectionMatrix, matrixWorldInverse }: Camera) =>
  mat4n.multiply(projectionMatrix.elements, matrixWorldInverse.elements);

function isSameFactor(a: Factor, b: Factor): boolean {
  return a === b || (a !== 'resetW' && b !== 'resetW' && isSameMatrix(a, b));
}

/**
 * Reads the views of a pass's draws, and the models of those with instances, once nothing more is written to their uniforms.
 * A shadow has a `sizeCamera`: that of the render which needs it, so that it matches what is drawn.
 */
export function createViewReader(camera: Camera, sizeCamera: Camera | undefined) {
  let last: { way: Way; view: View | null; unitInWorld: number } | undefined;

  function compose(projection: Matrix, factors: Factor[], toWorld: Matrix | undefined) {
    const toView = productOf(factors);
    let reach = 0;
    for (const factor of factors) if (factor !== 'resetW') reach += translationOf(factor);
    const toClip = mat4n.multiply(projection as number[], toView);
    const sizeBy =
      sizeCamera && (toWorld ? mat4n.multiply(matrixOf(sizeCamera), toWorld as number[]) : matrixOf(sizeCamera));
    const unitInWorld = Math.min(Math.max(1, 1 / leastStretchOf(toView)), 2 ** 24);
    return { view: viewOf({ toClip, padding: ROUNDING * reach * unitInWorld, sizeBy }), unitInWorld };
  }

  function readWay(way: Way) {
    if (last && isSameWay(last.way, way)) return last;
    const { projection, toView } = way;
    // With highPrecision, the model's matrix leads to the view's space.
    const isInView = toView.every((factor) => factor === 'resetW');
    last = { way, ...compose(projection, toView, isInView ? camera.matrixWorld.elements : undefined) };
    return last;
  }

  const readInstances = (instancing: Instancing, factors: Factors, object: RenderObject['object']): void => {
    const { way } = factors;
    const { projection, toView } = way;
    instancing.model = instancing.mesh.modelOf(factors.model);
    const { isAffine } = instancing.model;
    const own = isAffine ? readWay(way) : compose(projection, [...toView, factors.model], object.matrixWorld.elements);
    if (!isAffine) instancing.model = IDENTITY;
    instancing.view = own.view;
    instancing.unitInWorld = own.unitInWorld;
  };
  return { readWay, readInstances };
}

function isSameWay(a: Way, b: Way): boolean {
  if (a === b) return true;
  if (a.toView.length !== b.toView.length || !isSameFactor(a.projection, b.projection)) return false;
  for (let k = 0; k < a.toView.length; k++) if (!isSameFactor(a.toView[k], b.toView[k])) return false;
  return true;
}
