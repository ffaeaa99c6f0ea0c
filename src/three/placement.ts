// Shows, from the shader that three.js built and the values that it sent, where a draw puts its instances.
import type { InstancedMesh, Material } from 'three/webgpu';
import { mat4d } from 'wgpu-matrix';
import { attributeNamed, type RenderObject, type Shaders, uniformNamed } from './backend.js';
import { bindingNamed } from './instance-data.js';
import { facesCamera, type Mover, moversIn, moversInContext } from './movers.js';
import { type Step, type Trace, tracePosition } from './trace-position.js';

/** A vertex is drawn at `projection × toView × instance × position`, give or take the material's displacement. */
export interface Placement {
  projection: ArrayLike<number>;
  toView: ArrayLike<number>;
  /** The lengths of the translations that went into `toView`, added. Rounding errors grow with it. */
  reach: number;
  /** How long a displacement of 1 can be in view space, if the material displaces outside the mesh's space; else 0. */
  outerScale: number;
}

const PROJECTION = 'render.cameraProjectionMatrix';
const VIEW = 'render.cameraViewMatrix';
/** These act before the mesh's matrix. */
const LOCAL_MOVERS = ['positionNode', 'displacementMap', 'setupPosition'];

const traces = /* @__PURE__ */ new WeakMap<Shaders, Trace>();

/**
 * Returns a function that gives the placement, which can change until the draw's pass is submitted.
 * A string says why there is none, with the remedy.
 */
export function placementOf(
  draw: RenderObject,
  mesh: InstancedMesh,
  displacementIsStated: boolean,
): (() => Placement) | string {
  const shaders = draw.getNodeBuilderState();
  const trace = traces.get(shaders) ?? tracePosition(shaders.vertexShader);
  traces.set(shaders, trace);
  return exactPlacement(draw, mesh, trace) ?? displacedPlacement(draw, mesh, trace, displacementIsStated);
}

function exactPlacement(draw: RenderObject, mesh: InstancedMesh, { steps, fromPosition }: Trace) {
  const [afterInstance, instance] = steps.slice(-2);
  const isExact =
    fromPosition &&
    attributeNamed(draw, 'position') === draw.geometry.getAttribute('position') &&
    afterInstance?.kind === 'resetW' &&
    instance?.kind === 'instance' &&
    instance.inputs.every((name, column) => holdsMatrices(draw, mesh, name, column));
  return isExact ? uniformPlacement(draw, steps.slice(0, -2)) : undefined;
}

/** The shader does something more, so `maxDisplacement` is believed if only the mesh's own material can be the cause. */
function displacedPlacement(draw: RenderObject, mesh: InstancedMesh, trace: Trace, displacementIsStated: boolean) {
  const movers = moversIn(draw.material);
  const otherCause = otherCauseIn(draw, mesh, movers);
  if (otherCause) return otherCause;
  if (movers.length === 0)
    return 'its vertex shader does more than multiply position by the instance, model and camera matrices. Move vertices only in positionNode, and pass maxDisplacement.';

  const cause = `its vertices are moved by the material's ${namesOf(movers, mesh)}`;
  if (![...trace.inputs].some((name) => holdsMatrices(draw, mesh, name)))
    return `${cause}, without regard to instanceMatrix. Start from positionLocal, and pass maxDisplacement.`;
  const isLocal = movers.every(({ name }) => LOCAL_MOVERS.includes(name));
  const placement = isLocal ? localPlacement(draw, trace.steps) : outerPlacement(draw, mesh, trace.steps);
  if (!placement)
    return `${cause}, and not simply projected after that. Move them in positionNode alone, and pass maxDisplacement.`;
  return displacementIsStated ? placement : `${cause}. Pass maxDisplacement, the farthest that they move.`;
}

/** What may move the vertices, other than a displacement by the mesh's own material. */
function otherCauseIn({ renderer, material }: RenderObject, mesh: InstancedMesh, movers: Mover[]): string | undefined {
  if (Reflect.get(mesh, 'isSkinnedMesh'))
    return 'it is skinned, and its bones can take it anywhere. Animate a plain InstancedMesh in positionNode instead, and pass maxDisplacement.';
  const [passKey] = moversInContext(renderer).filter((key) => key !== 'modelViewMatrix' || !renderer.highPrecision);
  if (passKey)
    return `the contextNode of the pass or renderer has ${passKey}, which can move any vertex. Move vertices in the material's positionNode instead, and pass maxDisplacement.`;
  const [materialKey] = moversInContext(material);
  if (materialKey)
    return `its material's contextNode has ${materialKey}, which can move any vertex. Move vertices in positionNode instead, and pass maxDisplacement.`;
  if (facesCamera(material))
    return `a ${material.type} shapes it to face the camera. Use a mesh material, turn the vertices in positionNode, and pass maxDisplacement.`;
  const foreign = movers.find((mover) => !nameInOwnMaterial(mover, mesh));
  if (foreign)
    return `a pass draws it with another material, whose ${foreign.name} moves its vertices. Move them in the mesh's own material instead, and pass maxDisplacement.`;
  return undefined;
}

/** Shadow and override materials borrow nodes from the mesh's own, where one of them goes by another name. */
function nameInOwnMaterial({ name, value }: Mover, mesh: InstancedMesh): string | undefined {
  const materials = [mesh.material].flat().filter(Boolean);
  const has = (material: Material) => moversIn(material).some((own) => own.name === name && own.value === value);
  if (materials.some(has)) return name;
  const shadowName = 'castShadowPositionNode';
  return materials.some((material) => Reflect.get(material, shadowName) === value) ? shadowName : undefined;
}

function namesOf(movers: Mover[], mesh: InstancedMesh): string {
  return movers.map((mover) => nameInOwnMaterial(mover, mesh)).join(' and ');
}

/** For a point displaced in the mesh's space, which must then take the usual way to the screen. */
function localPlacement(draw: RenderObject, steps: Step[]) {
  const end = steps.findIndex((step, at) => at > 1 && step.kind !== 'uniform');
  const outer = end < 0 ? steps : steps.slice(0, end);
  const way = outer.map((step) => (step.kind === 'uniform' ? step.name.replace(/^object\..*/, 'model') : step.kind));
  // With highPrecision, the view and the model are one uniform.
  const usualWays = [`${PROJECTION} resetW ${VIEW} model`, `${PROJECTION} resetW model`];
  return usualWays.includes(way.join(' ')) ? uniformPlacement(draw, outer) : undefined;
}

/** For a point displaced anywhere before the projection. After it, a distance would mean nothing. */
function outerPlacement(draw: RenderObject, mesh: InstancedMesh, [last]: Step[]) {
  const projection = last?.kind === 'uniform' && last.name === PROJECTION && uniformNamed(draw, PROJECTION);
  if (!projection) return undefined;
  const { matrixWorldInverse } = draw.camera;
  const view = uniformNamed(draw, VIEW) ?? [...matrixWorldInverse.elements];
  const model = [...mesh.matrixWorld.elements];
  const outerScale = Math.max(1, matrixWorldInverse.getMaxScaleOnAxis());
  return () => ({ ...compose(projection, ['resetW', view, model]), outerScale });
}

/** Reads the matrices from the uniforms, since a callback or `static` can leave the objects' own different. */
function uniformPlacement(draw: RenderObject, steps: Step[]) {
  const factors = steps.map((step) => (step.kind === 'uniform' ? uniformNamed(draw, step.name) : step.kind));
  if (!factors.every((factor) => factor !== undefined && factor !== 'instance')) return undefined;
  const [projection, ...rest] = factors;
  return projection instanceof Float32Array ? () => compose(projection, rest) : undefined;
}

function compose(projection: Float32Array, factors: (Float32Array | number[] | 'resetW')[]): Placement {
  const toView = mat4d.identity();
  let reach = 0;
  for (const factor of factors.toReversed()) {
    if (factor === 'resetW') [toView[3], toView[7], toView[11], toView[15]] = [0, 0, 0, 1];
    else {
      mat4d.multiply(factor, toView, toView);
      reach += Math.hypot(factor[12], factor[13], factor[14]);
    }
  }
  return { projection, toView, reach, outerScale: 0 };
}

/** Whether a buffer of the shader is `instanceMatrix`, or a vertex input is a column of it: by default, any column. */
function holdsMatrices(draw: RenderObject, mesh: InstancedMesh, name: string, column?: number): boolean {
  const input = attributeNamed(draw, name);
  if (!input) return bindingNamed(draw, name)?.attribute === mesh.instanceMatrix;
  if (!('data' in input) || (input.data as object) !== mesh.instanceMatrix) return false;
  return column === undefined || (input.itemSize === 4 && input.offset === 4 * column);
}
