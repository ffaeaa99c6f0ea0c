// The calls of `cullInstances` that want to know which instances a camera drew.
import type { Camera, Object3D, WebGPURenderer } from 'three/webgpu';
import type { DrawnIds } from '../../engines/drawn-ids.js';
import type { Watch } from '../../engines/types.js';

interface Watcher {
  renderer: WebGPURenderer;
  /** Undefined for any but a shadow's. */
  camera: Camera | undefined;
  drawn: DrawnIds;
}

const watched = /* @__PURE__ */ new WeakMap<Object3D, { watchers: Set<Watcher>; frustumCulled: boolean }>();

/** Until the result is called, three.js does not judge the mesh by its bounding sphere, which it does not keep up to date. */
export function watchMesh(mesh: Object3D, watcher: Watcher): () => void {
  const known = watched.get(mesh) ?? { watchers: new Set(), frustumCulled: mesh.frustumCulled };
  watched.set(mesh, known);
  known.watchers.add(watcher);
  mesh.frustumCulled = false;
  return () => {
    known.watchers.delete(watcher);
    if (known.watchers.size > 0) return;
    watched.delete(mesh);
    mesh.frustumCulled = known.frustumCulled;
  };
}

/** For a render that may draw the mesh. Undefined if no one wants to know. */
export function beginWatch(
  mesh: Object3D,
  renderer: WebGPURenderer,
  camera: Camera,
  isShadow: boolean,
): Watch | undefined {
  const watchers = watched.get(mesh)?.watchers;
  if (!watchers) return undefined;
  const watches = [...watchers]
    .filter((watcher) => watcher.renderer === renderer && (watcher.camera ? watcher.camera === camera : !isShadow))
    .map(({ drawn }) => drawn.begin());
  return (outcome, reason) => {
    for (const watch of watches) watch(outcome, reason);
  };
}
