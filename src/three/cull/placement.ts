// Shows, from the shader that three.js built and the values that it sent, where a draw puts its instances.
import type { InstancedMesh, Material, Mesh } from 'three/webgpu';
import { mat4n } from 'wgpu-matrix';
import { type View, viewOf } from '../../engines/view.js';
import { dot, xyz } from '../../math/vector.js';
import {
  attributeNamed,
  type Binding,
  bindingNamed,
  type RenderObject,
  type Shaders,
  uniformNamed,
} from '../backend.js';
import { facesCamera, type Mover, moversIn, moversInContext } from '../movers.js';
import { isMorphed, isSkinned } from '../overlaps/pose.js';
import type { Settings } from './settings.js';
import { type Step, TEXEL, type Trace, tracePosition } from './trace-position.js';

export interface Placement {
  /** It can change until the draw's pass is submitted. */
  viewNow(): View | null;
  /** How far the material may move a vertex. */
  padding: number;
  /** The buffer from which the shader takes `instanceMatrix`, unless that is a vertex buffer. */
  matrixBinding?: Binding;
}

type Factor = ArrayLike<number> | 'resetW';

const PROJECTION = 'render.cameraProjectionMatrix';
const VIEW = 'render.cameraViewMatrix';
/** These act before the mesh's matrix. */
const LOCAL_MOVERS = ['positionNode', 'displacementMap', 'setupPosition'];

const traces = /* @__PURE__ */ new WeakMap<Shaders, Trace>();

/** A string says why a draw's instances could be anywhere, with the remedy. */
export function placementOf(draw: RenderObject, { maxDisplacement, stated }: Settings): Placement | string {
  const shaders = draw.getNodeBuilderState();
  const trace = traces.get(shaders) ?? tracePosition(shaders.vertexShader);
  traces.set(shaders, trace);
  if (stated) return statedPlacement(draw, trace, stated.radius === undefined ? (maxDisplacement ?? 0) : 0);
  const placement = exactPlacement(draw, trace) ?? displacedPlacement(draw, trace, maxDisplacement);
  if (typeof placement === 'string') return placement;
  const buffer = [...trace.inputs].find((name) => !attributeNamed(draw, name) && holdsMatrices(draw, name));
  return { ...placement, matrixBinding: buffer ? bindingNamed(draw, buffer) : undefined };
}

function exactPlacement(draw: RenderObject, { steps, fromPosition }: Trace): Placement | undefined {
  const mesh = draw.object as Mesh;
  const at = steps.findLastIndex(({ kind }) => kind === 'instance');
  const [afterInstance, instance] = [steps[at - 1], steps[at]];
  // Only three.js's own morphing and skinning come before the instance's matrix, unless something else moves vertices.
  const isPosed = 'isInstancedMesh' in mesh && (isSkinned(mesh) || isMorphed(mesh));
  const isExact =
    ((fromPosition && at === steps.length - 1) ||
      (isPosed && moversIn(draw.material).length === 0 && !otherCauseIn(draw, []))) &&
    attributeNamed(draw, 'position') === draw.geometry.getAttribute('position') &&
    afterInstance?.kind === 'resetW' &&
    instance?.kind === 'instance' &&
    instance.inputs.every((name, column) => holdsMatrices(draw, name, column));
  const viewNow = isExact && uniformView(draw, steps.slice(0, at - 1));
  return viewNow ? { viewNow, padding: 0 } : undefined;
}

/** The shader does something more, so `maxDisplacement` is believed if only the mesh's own material can be the cause. */
function displacedPlacement(draw: RenderObject, trace: Trace, padding: number | undefined): Placement | string {
  const movers = moversIn(draw.material);
  const otherCause = otherCauseIn(draw, movers);
  if (otherCause) return otherCause;
  if (facesCamera(draw.material))
    return `a ${draw.material.type} shapes it to face the camera. Use cullScene, and configure it with centers and a radius.`;
  if (movers.length === 0)
    return 'its vertex shader does more than multiply position by the instance, model and camera matrices. Move vertices only in positionNode, and pass maxDisplacement.';

  const cause = `its vertices are moved by the material's ${namesOf(movers, draw.object as Mesh)}`;
  if (![...trace.inputs].some((name) => holdsMatrices(draw, name)))
    return `${cause}, without regard to instanceMatrix. Start from positionLocal, and pass maxDisplacement.`;
  const isLocal = movers.every(({ name }) => LOCAL_MOVERS.includes(name));
  const viewNow = isLocal ? localView(draw, trace.steps) : outerView(draw, trace.steps, padding ?? 0);
  if (!viewNow)
    return `${cause}, and not simply projected after that. Move them in positionNode alone, and pass maxDisplacement.`;
  return padding === undefined ? `${cause}. Pass maxDisplacement, the farthest that they move.` : { viewNow, padding };
}

/** The user's word for where the instances are is believed if the object's own material places them. */
function statedPlacement(draw: RenderObject, { steps }: Trace, padding: number): Placement | string {
  const { material, object } = draw;
  const movers = moversIn(material);
  const otherCause = otherCauseIn(draw, movers);
  if (otherCause) return otherCause;
  const own = [(object as Mesh).material].flat().flatMap((each) => (each ? moversIn(each) : []));
  const hasOwnPlacing = own.some(({ name }) => name === 'vertexNode' || name === 'geometryNode');
  if (hasOwnPlacing && !movers.some(({ name }) => name === 'vertexNode' || name === 'geometryNode'))
    return "a pass draws it with another material, which lacks the node that places it. Place it in the material's positionNode.";
  const isLocal = movers.every(({ name }) => LOCAL_MOVERS.includes(name));
  const viewNow =
    ('isPoints' in object || Reflect.get(material, 'sizeAttenuation') !== false) &&
    (isLocal ? localView(draw, steps) : outerView(draw, steps, padding));
  return viewNow
    ? { viewNow, padding }
    : 'its shader sizes or moves it on the screen, where no radius can hold it. Use a SpriteNodeMaterial with sizeAttenuation, or place it in positionNode.';
}

/** What may move the vertices, other than a displacement by the mesh's own material. */
function otherCauseIn({ renderer, material, object }: RenderObject, movers: Mover[]): string | undefined {
  const [passKey] = moversInContext(renderer).filter((key) => key !== 'modelViewMatrix' || !renderer.highPrecision);
  if (passKey)
    return `the contextNode of the pass or renderer has ${passKey}, which can move any vertex. Move vertices in the material's positionNode instead, and pass maxDisplacement.`;
  const [materialKey] = moversInContext(material);
  if (materialKey)
    return `its material's contextNode has ${materialKey}, which can move any vertex. Move vertices in positionNode instead, and pass maxDisplacement.`;
  const foreign = movers.find((mover) => !nameInOwnMaterial(mover, object as Mesh));
  if (foreign)
    return `a pass draws it with another material, whose ${foreign.name} moves its vertices. Move them in the mesh's own material instead, and pass maxDisplacement.`;
  return undefined;
}

/** Shadow and override materials borrow nodes from the mesh's own, where one of them goes by another name. */
function nameInOwnMaterial({ name, value }: Mover, mesh: Mesh): string | undefined {
  const materials = [mesh.material].flat().filter(Boolean);
  const has = (material: Material) => moversIn(material).some((own) => own.name === name && own.value === value);
  if (materials.some(has)) return name;
  const shadowName = 'castShadowPositionNode';
  return materials.some((material) => Reflect.get(material, shadowName) === value) ? shadowName : undefined;
}

function namesOf(movers: Mover[], mesh: Mesh): string {
  return movers.map((mover) => nameInOwnMaterial(mover, mesh)).join(' and ');
}

/** For a point displaced in the mesh's space, which must then take the usual way to the screen. */
function localView(draw: RenderObject, steps: Step[]) {
  const end = steps.findIndex((step, at) => at > 1 && step.kind !== 'uniform');
  const outer = end < 0 ? steps : steps.slice(0, end);
  const way = outer.map((step) => (step.kind === 'uniform' ? step.name.replace(/^object\..*/, 'model') : step.kind));
  // With highPrecision, the view and the model are one uniform.
  const usualWays = [`${PROJECTION} resetW ${VIEW} model`, `${PROJECTION} resetW model`];
  return usualWays.includes(way.join(' ')) ? uniformView(draw, outer) : undefined;
}

/** For a point displaced anywhere before the projection. After it, a distance would mean nothing. */
function outerView(draw: RenderObject, [last]: Step[], padding: number) {
  const projection = last?.kind === 'uniform' && last.name === PROJECTION && uniformNamed(draw, PROJECTION);
  if (!projection) return undefined;
  const sentView = uniformNamed(draw, VIEW);
  return () => {
    const { matrixWorldInverse } = draw.camera;
    const factors: Factor[] = ['resetW', sentView ?? matrixWorldInverse.elements, draw.object.matrixWorld.elements];
    // The padding in the mesh's space already covers some of a displacement in the world or the view.
    const covered = leastStretchOf(mat4n.multiply(factors[1] as number[], factors[2] as number[]));
    return compose(
      projection,
      factors,
      padding * Math.max(0, Math.max(1, matrixWorldInverse.getMaxScaleOnAxis()) - covered),
    );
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
function uniformView(draw: RenderObject, steps: Step[]) {
  const factors = steps.map((step) => (step.kind === 'uniform' ? uniformNamed(draw, step.name) : step.kind));
  if (!factors.every((factor) => factor !== undefined && factor !== 'instance' && factor !== 'other')) return undefined;
  const [projection, ...rest] = factors;
  return projection instanceof Float32Array ? () => compose(projection, rest) : undefined;
}

const toView = /* @__PURE__ */ mat4n.identity();

/** `factors` is a product, as written, that leads to view space. */
export function compose(projection: ArrayLike<number>, factors: Factor[], viewPadding = 0): View | null {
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

/** Whether a buffer of the shader is `instanceMatrix`, or a vertex input is a column of it: by default, any column. */
function holdsMatrices(draw: RenderObject, name: string, column?: number): boolean {
  if (name === TEXEL) return 'isBatchedMesh' in draw.object;
  const { instanceMatrix } = draw.object as InstancedMesh;
  if (!instanceMatrix) return false;
  const input = attributeNamed(draw, name);
  if (!input) {
    const binding = bindingNamed(draw, name);
    return binding?.attribute ? binding.attribute === instanceMatrix : binding?.buffer === instanceMatrix.array;
  }
  if (!('data' in input) || (input.data as object) !== instanceMatrix) return false;
  return column === undefined || (input.itemSize === 4 && input.offset === 4 * column);
}
