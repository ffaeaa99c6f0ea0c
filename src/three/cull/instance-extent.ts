// Whether all of a mesh's instances are out of view, by its matrices on the CPU.
import { type BatchedMesh, DynamicDrawUsage, type InstancedMesh, type Mesh, type WebGPURenderer } from 'three/webgpu';
import type { Box } from '../../engines/box.js';
import { createExtent } from '../../engines/extent.js';
import type { View } from '../../engines/view.js';
import { isStorage, storedOf } from '../attributes.js';
import { bufferOf, uploadedVersionOf } from '../backend.js';
import { isPosed } from '../objects.js';
import { knownInstancesOf } from './batched.js';

/** Matrices that are uploaded this often in a row, each within this many renders, are not worth gathering in full. */
const BUSY_UPLOADS = 4;
const BUSY_FRAMES = 8;

export function createInstanceExtent(renderer: WebGPURenderer, mesh: Mesh) {
  // The array may be ahead of the GPU, so the two have bounds of their own.
  const [isNextOut, isUploadedOut] = [createExtent(), createExtent()];
  const instanced = mesh as InstancedMesh;
  const { instanceMatrix: firstMatrices, count: firstCount } = instanced;
  const firstPosition = mesh.geometry.attributes.position;
  const watched = firstMatrices && firstPosition ? [firstMatrices, storedOf(firstPosition)] : [];
  const firstVersions = watched.map(({ version }) => version);
  const isPlain = watched.length > 0 && !watched.some(isStorage) && !isPosed(mesh);
  let upload: { buffer: GPUBuffer; version: number; frame: number; inARow: number } | undefined;
  /** An attribute of which only parts were uploaded, so that its array need not be what the GPU has. */
  let patched: object | undefined;

  const isOnCpu = ({ instanceMatrix, count }: InstancedMesh) =>
    instanceMatrix && !isStorage(instanceMatrix) && count <= instanceMatrix.count;

  return {
    /** Must be called before each draw, since an upload clears the ranges. */
    watchRanges(): void {
      const { instanceMatrix } = instanced;
      if (instanceMatrix?.updateRanges.length > 0) patched = instanceMatrix;
    },

    /** Whether nothing that three.js's bounding sphere depends on has changed since the mesh was first seen. */
    isUnchanged(): boolean {
      const { instanceMatrix, count, geometry } = instanced;
      if (
        !isPlain ||
        instanceMatrix !== firstMatrices ||
        count !== firstCount ||
        geometry.attributes.position !== firstPosition
      )
        return false;
      return watched.every(({ version, usage }, k) => version === firstVersions[k] && usage !== DynamicDrawUsage);
    },

    /** For the matrices that a draw would upload. Undefined if the CPU does not have them. */
    isNextUploadOutOfView(view: View, box: Box, padding: number): boolean | undefined {
      if ('isBatchedMesh' in mesh) return isNextOut({ ...knownInstancesOf(mesh as BatchedMesh), box, padding }, view);
      if (!isOnCpu(instanced)) return undefined;
      const { instanceMatrix: holder, count } = instanced;
      const version = holder.usage === DynamicDrawUsage ? Number.NaN : holder.version;
      return isNextOut({ matrices: holder.array, holder, version, count, box, padding }, view);
    },

    /** For the matrices that a draw has. `isUniform` if three.js sends them anew for each. */
    isUploadOutOfView(view: View, box: Box, padding: number, frame: number, isUniform: boolean): boolean {
      if ('isBatchedMesh' in mesh)
        return isUploadedOut({ ...knownInstancesOf(mesh as BatchedMesh), box, padding }, view);
      const { instanceMatrix, count } = instanced;
      if (!isOnCpu(instanced) || instanceMatrix === patched) return false;
      const known = { matrices: instanceMatrix.array, count, box, padding };
      if (isUniform || instanceMatrix.usage === DynamicDrawUsage)
        return isUploadedOut({ ...known, version: Number.NaN }, view);
      const { version } = instanceMatrix;
      if (uploadedVersionOf(renderer, instanceMatrix) !== version) return false;

      // After the frame of an upload, the array may already hold the next one.
      const buffer = bufferOf(renderer, instanceMatrix);
      if (upload?.buffer !== buffer || upload.version !== version) {
        const before = upload && frame - upload.frame <= BUSY_FRAMES ? upload.inARow : 0;
        upload = { buffer, version, frame, inARow: before + 1 };
      }
      const reading = upload.frame !== frame ? 'none' : upload.inARow < BUSY_UPLOADS ? 'all' : 'as needed';
      return isUploadedOut({ ...known, holder: buffer, version }, view, reading);
    },
  };
}
