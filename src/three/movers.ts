// The settings with which a material or a context can move vertices. They say who moved a vertex, not that it moved.
import { type Material, MeshPhysicalNodeMaterial, NodeMaterial } from 'three/webgpu';

const PROPERTIES = ['positionNode', 'displacementMap', 'vertexNode', 'geometryNode'];
const METHODS = ['setupPosition', 'setupPositionView', 'setupModelViewProjection', 'setupVertex', 'setup', 'build'];
/** All that three.js reads from a context on its way to a vertex's position. */
const CONTEXT_KEYS = ['overrideNodes', 'getAttribute', 'modelViewMatrix'];

export interface Mover {
  name: string;
  /** The node, texture or method. */
  value: unknown;
}

/** What a material has that may move vertices. The methods of `understood`, a stock class, do not count. */
export function moversIn(material: Material, understood: { prototype: object } = NodeMaterial): Mover[] {
  // A NodeMaterialInstance has its own properties, but is built by the material that it shares.
  const builder = Reflect.get(material, 'nodeMaterial') ?? material;
  const stock = [NodeMaterial, MeshPhysicalNodeMaterial, understood];
  const properties = PROPERTIES.map((name) => ({ name, value: Reflect.get(material, name) }));
  const overrides = METHODS.map((name) => ({ name, value: Reflect.get(builder, name) })).filter(
    ({ name, value }) => !stock.some(({ prototype }) => Reflect.get(prototype, name) === value),
  );
  return [...properties, ...overrides].filter(({ value }) => value);
}

/** The keys of a `contextNode` that may move vertices. */
export function moversInContext(owner: object): string[] {
  const data = Reflect.get(owner, 'contextNode')?.getFlowContextData?.() ?? {};
  return CONTEXT_KEYS.filter((key) => data[key]);
}

/** Whether a material turns its geometry into sprites or wide lines. */
export function facesCamera(material: Material): boolean {
  return ['isSpriteMaterial', 'isSpriteNodeMaterial', 'isLine2NodeMaterial'].some((flag) => flag in material);
}
