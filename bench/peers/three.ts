import { Box3, Frustum, Matrix4, Sphere, WebGPUCoordinateSystem } from 'three';
import type { Volumes } from 'webgpu-broadphase';

/** three.js's frustum test over packed volumes, reusing one object, which is its fastest use. */
export function threeCull({ kind, data }: Volumes, viewProjection: Float32Array): Uint32Array {
  const frustum = new Frustum().setFromProjectionMatrix(
    new Matrix4().fromArray(viewProjection),
    WebGPUCoordinateSystem,
  );
  return kind === 'sphere' ? cullSpheres(data, frustum) : cullBoxes(data, frustum);
}

function cullSpheres(data: Float32Array, frustum: Frustum): Uint32Array {
  const [ids, sphere] = [new Uint32Array(data.length / 4), new Sphere()];
  let kept = 0;
  for (let id = 0; id < ids.length; id++) {
    sphere.center.fromArray(data, 4 * id);
    sphere.radius = data[4 * id + 3];
    if (frustum.intersectsSphere(sphere)) ids[kept++] = id;
  }
  return ids.subarray(0, kept);
}

function cullBoxes(data: Float32Array, frustum: Frustum): Uint32Array {
  const [ids, box] = [new Uint32Array(data.length / 6), new Box3()];
  let kept = 0;
  for (let id = 0; id < ids.length; id++) {
    box.min.fromArray(data, 6 * id);
    box.max.fromArray(data, 6 * id + 3);
    if (frustum.intersectsBox(box)) ids[kept++] = id;
  }
  return ids.subarray(0, kept);
}

export function threeTransform({ data }: Volumes, matrices: Float32Array, boundsIndex: Uint32Array): Volumes {
  const [world, box, matrix] = [new Float32Array(6 * boundsIndex.length), new Box3(), new Matrix4()];
  for (let id = 0; id < boundsIndex.length; id++) {
    box.min.fromArray(data, 6 * boundsIndex[id]);
    box.max.fromArray(data, 6 * boundsIndex[id] + 3);
    box.applyMatrix4(matrix.fromArray(matrices, 16 * id));
    box.min.toArray(world, 6 * id);
    box.max.toArray(world, 6 * id + 3);
  }
  return { kind: 'aabb', data: world };
}
