import type { InstancedMesh } from 'three/webgpu';
import { isRecordingBundle, type RenderObject } from './backend.js';
import { isOnlyOnGpu } from './read-position.js';

/** What stands in the way of culling a draw, whatever its shaders do, with the remedy; null if nothing does. */
export function obstacleTo(draw: RenderObject, mesh: InstancedMesh): string | null {
  const position = draw.geometry.getAttribute('position');
  const { array, itemSize, count } = mesh.instanceMatrix;
  if (isRecordingBundle(draw.renderer))
    return 'it is in a BundleGroup, whose draws are recorded once. Move it out of the group.';
  if ('isArrayCamera' in draw.camera)
    return 'an ArrayCamera draws all its views with one list of instances. Render each camera in turn.';
  if (Reflect.get(mesh, 'isBatchedMesh'))
    return 'it is also a BatchedMesh, which makes its own draw calls. Use a plain InstancedMesh.';
  if (draw.getIndirect()) return 'its geometry has indirect arguments of its own. Remove them with setIndirect(null).';
  if (!position || isOnlyOnGpu(position)) return 'its positions exist only on the GPU. Use the passes directly.';
  if (array.BYTES_PER_ELEMENT !== 4 || itemSize !== 16)
    return 'its instanceMatrix is not 16 floats an instance. Store it in a Float32Array, with an itemSize of 16.';
  if (mesh.count > count) return 'its count is more than instanceMatrix holds. Lower the count.';
  return null;
}
