// Shows, from the shader that three.js built and the values that it sent, where a draw puts its instances.
import type { InstancedMesh, Material, Mesh } from 'three/webgpu';
import { attributeNamed, type Binding, bindingNamed, type RenderObject, type Shaders } from '../backend.js';
import { facesCamera, type Mover, moversIn, moversInContext } from '../movers.js';
import { isPosed, materialsOf } from '../objects.js';
import type { Settings } from './settings.js';
import { type Step, TEXEL, type Trace, tracePosition } from './trace-position.js';
import { localView, outerView, uniformView, type ViewReader } from './views.js';

export interface DrawPlacement {
  viewNow: ViewReader;
  /** How far the material may move a vertex. */
  padding: number;
  /** The buffer from which the shader takes `instanceMatrix`, unless that is a vertex buffer. */
  matrixBinding?: Binding;
}

/** Whether a mover acts before the mesh's matrix. */
const isLocal = ({ name }: Mover) => ['positionNode', 'displacementMap', 'setupPosition'].includes(name);
/** Whether shadow and override materials go without a mover of the mesh's own material. */
const isNotBorrowed = ({ name }: Mover) => name === 'vertexNode' || name === 'geometryNode';

const traces = /* @__PURE__ */ new WeakMap<Shaders, Trace>();

/** A string says why a draw's instances could be anywhere, with the remedy. */
export function placementOf(draw: RenderObject, { maxDisplacement, stated }: Settings): DrawPlacement | string {
  const shaders = draw.getNodeBuilderState();
  const trace = traces.get(shaders) ?? tracePosition(shaders.vertexShader);
  traces.set(shaders, trace);
  if (stated) return statedPlacement(draw, trace, stated.radius === undefined ? (maxDisplacement ?? 0) : 0);
  const placement = exactPlacement(draw, trace) ?? displacedPlacement(draw, trace, maxDisplacement);
  if (typeof placement === 'string') return placement;
  const buffer = [...trace.inputs].find((name) => !attributeNamed(draw, name) && holdsMatrices(draw, name));
  return { ...placement, matrixBinding: buffer ? bindingNamed(draw, buffer) : undefined };
}

/** Undefined unless the shader does nothing but multiply the position by the instance's matrix and by uniforms. */
function exactPlacement(draw: RenderObject, { steps, fromPosition }: Trace): DrawPlacement | undefined {
  const mesh = draw.object as Mesh;
  const at = steps.findLastIndex(({ kind }) => kind === 'instance');
  const [afterInstance, instance] = [steps[at - 1], steps[at]];
  // Only three.js's own morphing and skinning come before the instance's matrix, unless something else moves vertices.
  const isOnlyPosed =
    'isInstancedMesh' in mesh && isPosed(mesh) && moversIn(draw.material).length === 0 && !otherCauseIn(draw, []);
  const isExact =
    ((fromPosition && at === steps.length - 1) || isOnlyPosed) &&
    attributeNamed(draw, 'position') === draw.geometry.getAttribute('position') &&
    afterInstance?.kind === 'resetW' &&
    instance?.kind === 'instance' &&
    instance.inputs.every((name, column) => holdsMatrices(draw, name, column));
  const viewNow = isExact && uniformView(draw, steps.slice(0, at - 1));
  return viewNow ? { viewNow, padding: 0 } : undefined;
}

/** The shader does something more, so `maxDisplacement` is believed if only the mesh's own material can be the cause. */
function displacedPlacement(draw: RenderObject, trace: Trace, padding: number | undefined): DrawPlacement | string {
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
  const viewNow = movedView(draw, trace.steps, movers, padding ?? 0);
  if (!viewNow)
    return `${cause}, and not simply projected after that. Move them in positionNode alone, and pass maxDisplacement.`;
  return padding === undefined ? `${cause}. Pass maxDisplacement, the farthest that they move.` : { viewNow, padding };
}

/** The user's word for where the instances are is believed if the object's own material places them. */
function statedPlacement(draw: RenderObject, { steps }: Trace, padding: number): DrawPlacement | string {
  const { material, object } = draw;
  const movers = moversIn(material);
  const otherCause = otherCauseIn(draw, movers);
  if (otherCause) return otherCause;
  const ownMovers = materialsOf(object as Mesh).flatMap((own) => moversIn(own));
  if (ownMovers.some(isNotBorrowed) && !movers.some(isNotBorrowed))
    return "a pass draws it with another material, which lacks the node that places it. Place it in the material's positionNode.";
  const isSizedInPixels = !('isPoints' in object) && Reflect.get(material, 'sizeAttenuation') === false;
  const viewNow = !isSizedInPixels && movedView(draw, steps, movers, padding);
  return viewNow
    ? { viewNow, padding }
    : 'its shader sizes or moves it on the screen, where no radius can hold it. Use a SpriteNodeMaterial with sizeAttenuation, or place it in positionNode.';
}

function movedView(draw: RenderObject, steps: Step[], movers: Mover[], padding: number): ViewReader | undefined {
  return movers.every(isLocal) ? localView(draw, steps) : outerView(draw, steps, padding);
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
