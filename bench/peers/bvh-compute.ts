// three-mesh-bvh's queries on the GPU, on our device. They write and read back as many words as ours do.
import { instancedArray, instanceIndex } from 'three/tsl';
import { BufferAttribute, BufferGeometry, InstancedMesh, Mesh, type Node, WebGPURenderer } from 'three/webgpu';
import { MeshBVH, SAH } from 'three-mesh-bvh';
import * as peer from 'three-mesh-bvh/webgpu';
import type { Model, TriangleMesh } from 'webgpu-broadphase';
import type { Bench } from '../benchmark.js';

export const BVH_COMPUTE = 'three-mesh-bvh/webgpu';

export function geometryOf({ positions, indices }: TriangleMesh): BufferGeometry {
  const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(positions.slice(), 3));
  return indices ? geometry.setIndex(new BufferAttribute(indices.slice(), 1)) : geometry;
}

/** With the tree that `BVHComputeData` would build by itself. */
export function withTree(geometry: BufferGeometry): BufferGeometry {
  return Object.assign(geometry, { boundsTree: new MeshBVH(geometry, { strategy: SAH }) });
}

/** A mesh for a lone part, and otherwise an instanced one for each of the model's. */
export function objectsOf({ meshes, matrices, meshIndex }: Model): Mesh[] {
  if (!meshIndex) return meshes.map((mesh) => new Mesh(withTree(geometryOf(mesh))));
  return meshes.map((mesh, index) => {
    const parts = [...meshIndex.keys()].filter((part) => meshIndex[part] === index);
    const object = new InstancedMesh(withTree(geometryOf(mesh)), undefined, parts.length);
    for (const [instance, part] of parts.entries())
      object.instanceMatrix.array.set(matrices.subarray(16 * part, 16 * part + 16), 16 * instance);
    return object;
  });
}

export async function createBvhCompute({ device, keep }: Bench, objects: Mesh[]) {
  const renderer = await new WebGPURenderer({ device }).init();
  const data = new peer.BVHComputeData(objects);
  await data.update();
  keep({ destroy: () => data.dispose() });

  /** `kernel` has an `index` into its input, and writes a distance at the start of `quads` quads. */
  function queryOf(count: number, quads: number, kernel: (output: Node) => unknown) {
    const output = instancedArray(quads * count, 'vec4');
    const call = kernel(output) as (args: { index: Node }) => Node;
    const compute = call({ index: instanceIndex }).compute(count);
    return async () => {
      renderer.compute(compute);
      return new Float32Array(await renderer.getArrayBufferAsync(output.value));
    };
  }

  /** For unit rays that start at 0 and never end. A miss has a distance of -1. */
  function rays(given: Float32Array) {
    const input = instancedArray(given, 'vec4');
    const run = queryOf(
      given.length / 8,
      2,
      (output) => peer.wgslTagFn`
        fn castRay( index: u32 ) -> void {
          var hit: ${peer.rayIntersectionResultStruct};
          let ray = ${peer.rayStruct}( ${input}[ 2u * index ].xyz, ${input}[ 2u * index + 1u ].xyz, 0.0 );
          let found = ${data.fns.raycastFirstHit}( ray, &hit );
          ${output}[ 2u * index ] = vec4f( select( -1.0, hit.dist, found ), hit.normal );
          ${output}[ 2u * index + 1u ] = vec4f( f32( hit.objectIndex ), f32( hit.indices.w ), hit.barycoord.yz );
        }`,
    );
    return {
      run,
      distanceIn: (answer: Float32Array, ray: number) => (answer[8 * ray] < 0 ? Infinity : answer[8 * ray]),
    };
  }

  function nearest(given: Float32Array) {
    const input = instancedArray(given, 'float');
    const run = queryOf(
      given.length / 3,
      3,
      (output) => peer.wgslTagFn`
        fn findNearest( index: u32 ) -> void {
          var hit: ${peer.pointQueryResultStruct};
          let point = vec3f( ${input}[ 3u * index ], ${input}[ 3u * index + 1u ], ${input}[ 3u * index + 2u ] );
          let found = ${data.fns.closestPointToPoint}( point, &hit );
          ${output}[ 3u * index ] = vec4f( sqrt( hit.distanceSq ), hit.faceNormal );
          ${output}[ 3u * index + 1u ] = vec4f( f32( hit.objectIndex ), f32( hit.faceIndices.w ), hit.barycoord.yz );
          ${output}[ 3u * index + 2u ] = vec4f( hit.closestPoint, 0.0 );
        }`,
    );
    return { run, distanceIn: (answer: Float32Array, point: number) => answer[12 * point] };
  }

  return { data, rays, nearest };
}
