// Shows, from the shader that three.js built and the values that it sent, where a draw puts its instances.
import type { InstancedMesh, Material, Mesh } from 'three/webgpu';
import type { Pipeline } from '../../engines/pipeline.js';
import { type Trace, tracePosition } from '../../engines/shader/trace.js';
import { type Step, TEXEL } from '../../engines/shader/values.js';
import type { Placement } from '../../engines/types.js';
import { isStorage, storedOf } from '../attributes.js';
import { facesCamera, type Mover, moversIn, moversInContext } from '../movers.js';
import { isPosed, materialsOf } from '../objects.js';
import type { Settings, Stated } from '../settings.js';
import { attributeNamed, type Binding, bindingNamed, type RenderObject, uniformNamed } from './backend.js';
import { type Factors, localFactors, outerFactors, uniformFactors } from './views.js';

export interface DrawPlacement {
  placement: Placement;
  factors: Factors;
  /** The buffer from which the shader takes `instanceMatrix`, unless that is a vertex buffer. */
  matrixBinding?: Binding;
}

/** What a placement is worked out from. `configureIt` starts a remedy that the caller can follow. */
export interface Drawing {
  draw: RenderObject;
  trace: Trace;
  configureIt: string;
}

interface Found {
  factors: Factors;
  moves: Placement['moves'];
  matrixInputs?: string[];
}

/** Whether a mover acts before the mesh's matrix. */
const isLocal = ({ name }: Mover) => ['positionNode', 'displacementMap', 'setupPosition'].includes(name);
/** Whether shadow and override materials go without a mover of the mesh's own material. */
const isNotBorrowed = ({ name }: Mover) => name === 'vertexNode' || name === 'geometryNode';

/** Draws that place alike share one `Placement`, so that the core keeps what it knows of them once. */
const readings = /* @__PURE__ */ new WeakMap<Pipeline, { trace: Trace; placements: Record<string, Placement> }>();

function readingOf(pipeline: Pipeline) {
  const reading = readings.get(pipeline) ?? { trace: tracePosition(pipeline.vertexCode), placements: {} };
  readings.set(pipeline, reading);
  return reading;
}

/**
 * How the draw of an ordinary mesh gets to the screen from the mesh's space, with the uniform that is its first step.
 * Undefined if its vertices could be anywhere, whatever `maxDisplacement` says.
 */
export function plainPlacementOf(draw: RenderObject, pipeline: Pipeline) {
  const { steps, origin } = readingOf(pipeline).trace;
  const exact = origin === 'position' ? uniformFactors(draw, steps) : undefined;
  const movers = moversIn(draw.material);
  const isOnlyDisplaced = movers.length > 0 && movers.every(isLocal) && !otherCauseIn(draw, movers);
  const factors = exact ?? (isOnlyDisplaced ? localFactors(draw, steps) : undefined);
  const uniforms = steps.flatMap((step) => (step.kind === 'uniform' ? step.name : []));
  const model = uniforms.find((name) => uniformNamed(draw, name) === factors?.model);
  return factors && model ? { way: factors.way, uniforms, model, isDisplaced: !exact } : undefined;
}

/** A string says why a draw's instances could be anywhere, with the remedy. */
export function placementOf(
  draw: RenderObject,
  pipeline: Pipeline,
  settings: Settings,
  configureIt: string,
): DrawPlacement | string {
  const { trace, placements } = readingOf(pipeline);
  const drawing = { draw, trace, configureIt };
  const found = settings.own
    ? statedPlacement(drawing, settings.own, settings.maxDisplacement !== undefined)
    : (obstacleIn(drawing) ??
      exactPlacement(drawing) ??
      displacedPlacement(drawing, settings.maxDisplacement !== undefined));
  if (typeof found === 'string') return found;
  const { factors, moves, matrixInputs = [] } = found;
  const isInInputs = matrixInputs.length === 4 && matrixInputs[0] !== TEXEL;
  const matrix = isInInputs ? matrixInputs : null;
  const key = `${moves} ${matrix}`;
  placements[key] ??= { inputs: trace.inputs, position: 'position', matrix, moves, usesLastRow: false };
  return {
    placement: placements[key],
    factors,
    matrixBinding: matrixInputs.length === 1 ? bindingNamed(draw, matrixInputs[0]) : undefined,
  };
}

function obstacleIn({ draw: { object }, configureIt }: Drawing): string | null {
  const { isInstancedMesh, instanceMatrix } = object as InstancedMesh;
  if ('isBatchedMesh' in object)
    return isInstancedMesh ? 'it is both a BatchedMesh and an InstancedMesh. Make it one of them.' : null;
  if (!isInstancedMesh)
    return `only its shader knows where its instances are. ${configureIt} with centers and a radius, or with matrices.`;
  if (!(instanceMatrix.array instanceof Float32Array) || instanceMatrix.itemSize !== 16)
    return 'its instanceMatrix is not 16 floats an instance. Store it in a Float32Array, with an itemSize of 16.';
  return null;
}

/** Undefined unless the shader does nothing but multiply the position by the instance's matrix and by uniforms. */
function exactPlacement({ draw, trace: { steps, origin } }: Drawing): Found | undefined {
  const mesh = draw.object as Mesh;
  const at = steps.findLastIndex(({ kind }) => kind === 'instance');
  const [afterInstance, instance] = [steps[at - 1], steps[at]];
  // Only three.js's own morphing and skinning come before the instance's matrix, unless something else moves vertices.
  const isOnlyPosed =
    'isInstancedMesh' in mesh && isPosed(mesh) && moversIn(draw.material).length === 0 && !otherCauseIn(draw, []);
  const isExact =
    ((origin === 'position' && at === steps.length - 1) || isOnlyPosed) &&
    afterInstance?.kind === 'resetW' &&
    instance?.kind === 'instance' &&
    holdsMatrices(draw, instance.inputs[0]);
  const factors = isExact && uniformFactors(draw, steps.slice(0, at - 1));
  return factors ? { factors, moves: 'never', matrixInputs: instance.inputs } : undefined;
}

/** The shader does something more, so `maxDisplacement` is believed if only the mesh's own material can be the cause. */
function displacedPlacement({ draw, trace, configureIt }: Drawing, isBounded: boolean): Found | string {
  const movers = moversIn(draw.material);
  const otherCause = otherCauseIn(draw, movers);
  if (otherCause) return otherCause;
  if (facesCamera(draw.material))
    return `a ${draw.material.type} shapes it to face the camera. ${configureIt} with centers and a radius.`;
  if (movers.length === 0)
    return 'its vertex shader does more than multiply position by the instance, model and camera matrices. Move vertices only in positionNode, and pass maxDisplacement.';

  const cause = `its vertices are moved by the material's ${namesOf(movers, draw.object as Mesh)}`;
  const matrixInputs = trace.instanceMatrices.find(([name]) => holdsMatrices(draw, name));
  const readsPlaces = [...trace.reads].some((name) => !holdsMatrices(draw, name) && holdsInstanceData(draw, name));
  const byPlaces = `${configureIt} with centers and a radius, or with matrices`;
  if (readsPlaces && !(matrixInputs && isBounded))
    return `${cause}, which reads a buffer. ${byPlaces}${matrixInputs ? '; or, if it only displaces them, pass maxDisplacement' : ''}.`;
  if (!matrixInputs)
    return `${cause}, without regard to instanceMatrix. ${byPlaces}; or start from positionLocal, and pass maxDisplacement.`;
  const moved = movedPlacement(draw, trace.steps, movers);
  if (!moved)
    return `${cause}, and not simply projected after that. Move them in positionNode alone, and pass maxDisplacement.`;
  return isBounded ? { ...moved, matrixInputs } : `${cause}. Pass maxDisplacement, the farthest that they move.`;
}

/** The user's word for where the instances are is believed if the object's own material places them. */
function statedPlacement({ draw, trace: { steps } }: Drawing, stated: Stated, isDisplaced: boolean): Found | string {
  const { material, object } = draw;
  const movers = moversIn(material);
  const otherCause = otherCauseIn(draw, movers);
  if (otherCause) return otherCause;
  const ownMovers = materialsOf(object as Mesh).flatMap((own) => moversIn(own));
  if (ownMovers.some(isNotBorrowed) && !movers.some(isNotBorrowed))
    return "a pass draws it with another material, which lacks the node that places it. Place it in the material's positionNode.";
  const isSizedInPixels = !('isPoints' in object) && Reflect.get(material, 'sizeAttenuation') === false;
  const moved = !isSizedInPixels && movedPlacement(draw, steps, movers, stated.isInWorld);
  if (moved) return { ...moved, moves: isDisplaced && stated.radius === undefined ? moved.moves : 'never' };
  return 'its shader sizes or moves it on the screen, where no radius can hold it. Use a SpriteNodeMaterial with sizeAttenuation, or place it in positionNode.';
}

function movedPlacement(draw: RenderObject, steps: Step[], movers: Mover[], isInWorld = false): Found | undefined {
  const movesLocally = movers.every(isLocal) && !isInWorld;
  const factors = movesLocally ? localFactors(draw, steps) : outerFactors(draw, steps, isInWorld);
  return factors && { factors, moves: movesLocally ? 'locally' : 'anywhere' };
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
  const materials = materialsOf(mesh);
  const has = (material: Material) => moversIn(material).some((own) => own.name === name && own.value === value);
  if (materials.some(has)) return name;
  const shadowName = 'castShadowPositionNode';
  return materials.some((material) => Reflect.get(material, shadowName) === value) ? shadowName : undefined;
}

function namesOf(movers: Mover[], mesh: Mesh): string {
  return movers.map((mover) => nameInOwnMaterial(mover, mesh)).join(' and ');
}

/** Whether a buffer or a vertex input of the shader has the mesh's own instance matrices. */
function holdsMatrices(draw: RenderObject, name: string): boolean {
  if (name === TEXEL) return 'isBatchedMesh' in draw.object;
  const { instanceMatrix } = draw.object as InstancedMesh;
  if (!instanceMatrix) return false;
  const input = attributeNamed(draw, name);
  if (input) return 'data' in input && input.data.array === instanceMatrix.array;
  const binding = bindingNamed(draw, name);
  return binding?.attribute ? binding.attribute === instanceMatrix : binding?.buffer === instanceMatrix.array;
}

/** Whether a buffer or a vertex input of the shader is one that a compute shader may fill. */
function holdsInstanceData(draw: RenderObject, name: string): boolean {
  const input = attributeNamed(draw, name);
  return input ? isStorage(storedOf(input)) : Boolean(bindingNamed(draw, name)?.attribute);
}
