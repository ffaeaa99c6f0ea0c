// Walks the scene at each call, and notes all that the call needs before anything is awaited.
import {
  BatchedMesh,
  InstancedMesh,
  type Layers,
  Line,
  LOD,
  Mesh,
  Object3D,
  Points,
  SkinnedMesh,
  Sprite,
} from 'three/webgpu';
import { isSkinned, isWithin } from '../objects.js';
import { copyOfPlacement, hasFaces, isSamePlacement, type Placement, placeMesh } from './placements.js';
import type { Basis } from './surface.js';
import { createSurfaceCache } from './surface-cache.js';

export interface Snapshot {
  /** The very list of the last snapshot, if nothing has changed. */
  placements: readonly Placement[];
  forRays: boolean;
  /** What only its own `raycast` can answer for. One that may stop the search of its children takes those too. */
  others: { alone: Object3D[]; withChildren: Object3D[] };
  /** Gives, once, the trees that neither this nor any later snapshot needs. */
  takeDropped(): Basis[];
}

const raycastsOf = (...classes: { prototype: Object3D }[]) =>
  new Set(classes.map(({ prototype }) => prototype.raycast));

export function followScene(root: Object3D) {
  const cache = createSurfaceCache();
  let last: readonly Placement[] = [];

  return (layers: Layers, forRays: boolean): Snapshot => {
    root.updateWorldMatrix(true, false);
    root.updateMatrixWorld(true);
    // A plug-in may have replaced these since the last call.
    const ofSurfaces = raycastsOf(Object3D, Mesh, InstancedMesh, SkinnedMesh, BatchedMesh, LOD);
    const ofOthers = raycastsOf(Line, Points, Sprite);
    const others: Snapshot['others'] = { alone: [], withChildren: [] };
    const placements: Placement[] = [];
    let isStill = true;

    function place(placement: Placement): void {
      if (placement.surface.triangles.length === 0) return;
      const earlier = last[placements.length];
      const isSame = earlier !== undefined && isSamePlacement(earlier, placement);
      placements.push(isSame ? earlier : copyOfPlacement(placement));
      isStill &&= isSame;
    }

    function visit(object: Object3D, isHandedOver: boolean): void {
      let counts = !isHandedOver && object.layers.test(layers);
      let handsOver = isHandedOver;
      if (counts && forRays && (!ofSurfaces.has(object.raycast) || choosesALevel(object, layers))) {
        handsOver = !ofOthers.has(object.raycast);
        counts = false;
        (handsOver ? others.withChildren : others.alone).push(object);
      }
      if (hasFaces(object)) {
        if (counts && isSkinned(object)) updateBonesOutside(root, object);
        if (counts) placeMesh(object, cache, forRays, place);
        else cache.keep(object);
      }
      for (const child of object.children) visit(child, handsOver);
    }

    cache.during(() => visit(root, false));
    if (!isStill || placements.length !== last.length) last = placements;
    return { placements: last, forRays, others, takeDropped: cache.takeDropped };
  };
}

/** A ray meets all levels as the LOD's children. It also meets the one for its distance, even on another layer. */
function choosesALevel(object: Object3D, layers: Layers): boolean {
  const { isLOD, levels } = object as LOD;
  return Boolean(isLOD) && levels.some((level) => !level.object.layers.test(layers));
}

function updateBonesOutside(root: Object3D, { skeleton }: SkinnedMesh): void {
  for (const bone of skeleton.bones) if (bone && !isWithin(bone, root)) bone.updateWorldMatrix(true, false);
}
