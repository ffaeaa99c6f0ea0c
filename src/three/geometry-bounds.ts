import { Box3, Vector3, type WebGPURenderer } from 'three/webgpu';
import { type Attribute, lastUploadOf, uploadedVersionOf, type VertexAttribute } from './backend.js';
import { readPosition } from './read-position.js';

type Obb = Float32Array<ArrayBuffer>;

/**
 * Returns a function that gives the box around the positions that are on the GPU, and remembers it until their next
 * upload. A string says why there is none, with the remedy.
 */
export function geometryBounds(renderer: WebGPURenderer, padding: number) {
  let known: { position: VertexAttribute; upload: number; obb: Obb | string } | undefined;
  return (position: VertexAttribute): Obb | string => {
    const stored: Attribute = 'data' in position ? position.data : position;
    const upload = lastUploadOf(renderer, stored);
    if (known?.position === position && known.upload === upload) return known.obb;
    if (uploadedVersionOf(renderer, stored) !== stored.version)
      return 'its positions have changed, but three.js still draws the old ones. Set static to false for a frame.';
    known = { position, upload, obb: boxAround(position, padding) };
    return known.obb;
  };
}

function boxAround(position: VertexAttribute, padding: number): Obb | string {
  const box = new Box3();
  const point = new Vector3();
  for (let vertex = 0; vertex < position.count; vertex++) box.expandByPoint(readPosition(position, vertex, point));
  const half = box.getSize(new Vector3()).multiplyScalar(0.5);
  const centre = box.getCenter(new Vector3());
  const [x, y, z] = half.addScalar(padding + 2 ** -22 * (half.length() + centre.length()));
  const obb = Float32Array.of(...centre, x, 0, 0, 0, y, 0, 0, 0, z);
  return obb.every(Number.isFinite) ? obb : 'some of its positions are not finite. Remove them from the geometry.';
}
