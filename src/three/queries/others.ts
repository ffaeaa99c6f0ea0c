// Lines, points, sprites and objects with a `raycast` of their own. No tree can stand in for those, so three.js asks them.
import { type Intersection, type Mesh, type Object3D, Raycaster } from 'three/webgpu';
import { describeObject } from '../overlaps/caveats.js';
import type { PackedRays, RaySettings } from './arguments.js';
import type { Snapshot } from './snapshot.js';

/** Past this, the user is told once where the time went. */
const SLOW_MS = 250;
const warned = /* @__PURE__ */ new WeakSet<Object3D>();

function canBeAsked(object: Object3D, hasCamera: boolean): boolean {
  const { geometry, material } = object as Mesh;
  if (!('isLineSegments2' in object)) return hasCamera || !('isSprite' in object);
  return geometry.hasAttribute('instanceStart') && (hasCamera || Reflect.get(material, 'worldUnits'));
}

/** For each ray, the first hit on any of them. The list is empty if there are none to ask. */
export function castAtOthers(
  others: Snapshot['others'],
  rays: PackedRays,
  settings: RaySettings,
): (Intersection | undefined)[] {
  const { layers, near, far, camera, params } = settings;
  const [alone, withChildren] = [others.alone, others.withChildren].map((objects) =>
    objects.filter((object) => canBeAsked(object, camera !== null)),
  );
  const all = [...alone, ...withChildren];
  if (all.length === 0) return [];
  const raycaster = Object.assign(new Raycaster(), { layers, near, far, camera });
  Object.assign(raycaster.params, params);
  const start = performance.now();
  const hits = Array.from({ length: rays.origins.length / 3 }, (_, index) => {
    raycaster.ray.origin.fromArray(rays.origins, 3 * index);
    raycaster.ray.direction.fromArray(rays.directions, 3 * index);
    return raycaster.intersectObjects(withChildren, true, raycaster.intersectObjects(alone, false))[0];
  });
  if (performance.now() - start > SLOW_MS && !all.every((object) => warned.has(object))) {
    for (const object of all) warned.add(object);
    const names =
      all.slice(0, 3).map(describeObject).join(', ') + (all.length > 3 ? ` and ${all.length - 3} more` : '');
    console.warn(
      `castRays: much time went on the CPU, in the raycast() of ${names}. Put what rays need not hit on another layer.`,
    );
  }
  return hits;
}
