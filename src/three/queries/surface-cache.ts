// Keeps each surface for as long as its mesh is in the scene, and reads it again only when it has changed.
import type { Mesh } from 'three/webgpu';
import { isBatched, isInstanced, isPosed } from '../objects.js';
import { createStamper, type Stamps } from './stamps.js';
import { type Basis, type FaceRange, readFaces, readSurface, type Surface, standInFor } from './surface.js';

/** What is known of a geometry, or of a mesh that has a pose. */
interface Source {
  stamps: Stamps;
  /** The last walks of the scene that met it, and that stamped it. */
  met: number;
  stamped: number;
  entries: Map<string | number, { stamps: Stamps; surface: Surface }>;
}

/** `Raycaster` takes instances without their morphs. */
const hasOwnPose = (mesh: Mesh) => isPosed(mesh) && !isInstanced(mesh) && !isBatched(mesh);

export type SurfaceCache = ReturnType<typeof createSurfaceCache>;

export function createSurfaceCache() {
  const sources = new Map<object, Source>();
  const stampsOf = createStamper();
  const dropped: Basis[] = [];
  let walk = 0;

  function stampedSourceOf(mesh: Mesh): Source {
    const posed = hasOwnPose(mesh);
    const owner = posed ? mesh : mesh.geometry;
    const known = sources.get(owner);
    if (known?.stamped === walk) return known;
    const source = known ?? { stamps: stampsOf(mesh, posed), met: 0, stamped: 0, entries: new Map() };
    if (known) known.stamps = stampsOf(mesh, posed, known.stamps);
    else sources.set(owner, source);
    source.met = source.stamped = walk;
    return source;
  }

  /** `key` tells apart the surfaces that one geometry has at a time. */
  function surfaceOf(mesh: Mesh, key: string | number, rangesOf: () => FaceRange[]): Surface {
    const { stamps, entries } = stampedSourceOf(mesh);
    const known = entries.get(key);
    const hasLayout = known?.stamps.layout === stamps.layout;
    const isEdited = !hasLayout || known.stamps.vertices !== stamps.vertices;
    if (!isEdited && known.stamps.pose === stamps.pose) return known.surface;
    const posed = standInFor(mesh, hasOwnPose(mesh));
    const faces = hasLayout ? known.surface.faces : readFaces(posed, rangesOf());
    const surface = readSurface(posed, faces, known?.surface, isEdited);
    if (known && known.surface.basis !== surface.basis) dropped.push(known.surface.basis);
    entries.set(key, { stamps, surface });
    return surface;
  }

  /** For a mesh that is in the scene, but that this call leaves out. */
  function keep(mesh: Mesh): void {
    const source = sources.get(hasOwnPose(mesh) ? mesh : mesh.geometry);
    if (source) source.met = walk;
  }

  /** Runs one walk of the whole scene, and drops what that shows to be gone. */
  function during(walkScene: () => void): void {
    walk++;
    walkScene();
    sources.forEach(({ met, stamps, entries }, owner) => {
      entries.forEach((entry, key) => {
        if (met === walk && entry.stamps.layout === stamps.layout) return;
        dropped.push(entry.surface.basis);
        entries.delete(key);
      });
      if (met !== walk) sources.delete(owner);
    });
  }

  return { surfaceOf, keep, during, takeDropped: () => dropped.splice(0) };
}
