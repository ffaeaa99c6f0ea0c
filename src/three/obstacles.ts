import type { InstancedMesh, Material } from 'three/webgpu';
import type { RenderObject } from './backend.js';

const MOVING_PROPERTIES = ['positionNode', 'vertexNode', 'geometryNode', 'displacementMap'];
const MOVING_METHODS = ['setupPosition', 'setupPositionView', 'setupVertex', 'setupModelViewProjection'];

export const READS_INSTANCE_INDEX =
  'its shader reads the instance index, which culling would renumber. Put per-instance data in an InstancedBufferAttribute.';

/** Why culling this draw call could change the picture, with the remedy; null if it could not. */
export function obstacleTo(draw: RenderObject, mesh: InstancedMesh, displacementIsKnown: boolean): string | null {
  const { geometry, material, camera } = draw;
  const position = geometry.getAttribute('position');
  if (draw.bundle) return 'it is in a BundleGroup, whose draws are recorded once. Move it out of the group.';
  if ('isArrayCamera' in camera)
    return 'an ArrayCamera draws all its views with one list of instances. Render each camera in turn.';
  if (draw.getIndirect()) return 'its geometry has indirect arguments of its own. Remove them with setIndirect(null).';
  if (!position || 'isStorageBufferAttribute' in position)
    return 'its positions exist only on the GPU. Use the passes directly.';
  if (mesh.count > mesh.instanceMatrix.count) return 'its count is more than instanceMatrix holds. Lower the count.';
  if (geometry.morphAttributes.position)
    return 'three.js looks up the weights of its morph targets by instance index. Blend them in positionNode from an InstancedBufferAttribute, and pass maxDisplacement.';
  const mover = moverIn(material);
  if (mover && !displacementIsKnown)
    return `its vertices are moved by ${mover}. Pass maxDisplacement, the farthest that they move.`;
  return null;
}

function moverIn(material: Material): string | undefined {
  const definitions = (object: object | null, method: string): number =>
    object ? Number(Object.hasOwn(object, method)) + definitions(Object.getPrototypeOf(object), method) : 0;
  // NodeMaterial defines each method once, so a second definition is an override.
  const name =
    MOVING_PROPERTIES.find((key) => Reflect.get(material, key)) ??
    MOVING_METHODS.find((key) => definitions(material, key) > 1);
  return name && `the material's ${name}`;
}
