// Whether a whole object is left out of a render, before any of its draws.
import type { Camera, Object3D } from 'three/webgpu';
import { isPosed } from '../objects.js';
import { nextUploadBounds } from './geometry-bounds.js';
import type { Owner } from './owner.js';
import type { Settings } from './settings.js';
import type { Tracked } from './tracked.js';
import { composeView } from './views.js';

/**
 * Only a draw's shader can show that a mesh is out of view, so this leaves out none that three.js would have drawn, which
 * `ask` tells. But three.js goes by a sphere that it does not keep up to date, so the present bounds must agree.
 */
export function isWhollyCulled(
  tracked: Tracked,
  owner: Owner,
  camera: Camera,
  ask: (object: Object3D) => boolean,
): boolean {
  const { mesh, drawnIn, bypassedIn } = tracked;
  const { oneMesh } = owner;
  if (oneMesh) {
    // Until a draw has been culled, nothing shows that the instances are where their matrices say.
    const wasCulled = !Number.isNaN(drawnIn) && bypassedIn !== drawnIn;
    if (!oneMesh.frustumCulled || !wasCulled) return false;
  }
  // `cullInstances` has turned the flag off, so it is put back for the question.
  const { frustumCulled } = mesh;
  if (oneMesh) mesh.frustumCulled = true;
  const isSphereOutOfView = ask(mesh);
  mesh.frustumCulled = frustumCulled;
  if (!isSphereOutOfView) return false;

  const settings = owner.settingsOf(mesh);
  const { maxDisplacement, stated, levels } = settings;
  // `cullInstances` does not rely on a sphere that was made before it was called.
  const sphereMayBeWrong = maxDisplacement || stated || levels.length > 0 || (oneMesh && tracked.hadSphere);
  if (!sphereMayBeWrong && tracked.extent.isUnchanged()) return true;
  return isOutOfView(tracked, settings, camera) ?? !oneMesh;
}

/** By the instances' present bounds. Undefined if they are not known before the draw. */
function isOutOfView(tracked: Tracked, settings: Settings, camera: Camera): boolean | undefined {
  if (settings.stated) return false;
  const { mesh } = tracked;
  const own = isPosed(mesh) ? undefined : nextUploadBounds(mesh.geometry.attributes.position);
  const bounds = own && tracked.boundsWithLevels(own, settings);
  if (typeof bounds !== 'object' || 'isArrayCamera' in camera) return undefined;
  const { projectionMatrix, matrixWorldInverse } = camera;
  const view = composeView(projectionMatrix.elements, [matrixWorldInverse.elements, mesh.matrixWorld.elements]);
  return view ? tracked.extent.isNextUploadOutOfView(view, bounds.box, settings.maxDisplacement ?? 0) : undefined;
}
