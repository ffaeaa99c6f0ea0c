// Checks the arguments of a scene's queries, and copies them, so that the caller may reuse them at once.
import { Layers, type Ray, type Vector3Like } from 'three/webgpu';
import { checkOptions, type Keys } from '../../arguments/keys.js';
import { checkMaxDistance, NEAREST_HINTS } from '../../arguments/queries.js';
import { checkList, describe } from '../../arguments/values.js';
import type { LayerOptions, SceneNearestOptions, SceneRayOptions } from './types.js';

const LAYER_KEYS: Keys<LayerOptions> = { layers: 'object' };
const RAY_KEYS: Keys<SceneRayOptions> = {
  layers: 'object',
  near: 'number',
  far: 'number',
  camera: 'any',
  params: 'object',
};
const NEAREST_KEYS: Keys<SceneNearestOptions> = { layers: 'object', maxDistance: 'number', signed: 'boolean' };

function checkLayers(layers = new Layers()): Layers {
  if (typeof layers.mask === 'number') return layers;
  throw new TypeError(`layers is ${describe(layers)}; pass a THREE.Layers.`);
}

export function checkRayOptions(options: SceneRayOptions) {
  const isRaycaster = typeof Reflect.get(Object(options), 'intersectObject') === 'function';
  if (!isRaycaster) checkOptions('castRays()', options, RAY_KEYS, { maxDistance: 'did you mean far?' });
  const { near = 0, far = Infinity, camera = null, params } = options;
  if (!Number.isFinite(Math.fround(near))) throw new RangeError(`near is ${near}; it must be a finite number.`);
  if (Number.isNaN(far)) throw new RangeError('far is NaN; it must be a number, or Infinity.');
  if (camera !== null && !camera.isCamera) throw new TypeError(`camera is ${describe(camera)}; pass a THREE.Camera.`);
  return { layers: checkLayers(options.layers), near: Math.max(near, 0), far, camera, params };
}

export function checkNearestOptions(options: SceneNearestOptions) {
  checkOptions('findNearest()', options, NEAREST_KEYS, { ...NEAREST_HINTS, far: 'did you mean maxDistance?' });
  const { layers, maxDistance, signed = false } = options;
  return { layers: checkLayers(layers), maxDistance: checkMaxDistance(maxDistance), signed };
}

export function checkSelectOptions(options: LayerOptions, cameraLayers: Layers): Layers {
  checkOptions('select()', options, LAYER_KEYS);
  return checkLayers(options.layers ?? cameraLayers);
}

/** `nameOf` is asked only for an error. */
function pack<Item>(items: readonly Item[], vectorOf: (item: Item) => Vector3Like, nameOf: (index: number) => string) {
  const packed = new Float64Array(3 * items.length);
  for (let index = 0; index < items.length; index++) {
    const vector = vectorOf(items[index]);
    if (typeof vector?.x !== 'number' || typeof vector.y !== 'number' || typeof vector.z !== 'number')
      throw new TypeError(`${nameOf(index)} is ${describe(vector)}; pass a THREE.Vector3.`);
    const { x, y, z } = vector;
    if (!Number.isFinite(Math.fround(Math.abs(x) + Math.abs(y) + Math.abs(z))))
      throw new RangeError(`${nameOf(index)} is (${x}, ${y}, ${z}); its numbers must be finite, and fit float32.`);
    packed[3 * index] = x;
    packed[3 * index + 1] = y;
    packed[3 * index + 2] = z;
  }
  return packed;
}

export function packPoints(points: readonly Vector3Like[]): Float64Array {
  return pack(
    checkList('points', points, 'THREE.Vector3'),
    (point) => point,
    (index) => `points[${index}]`,
  );
}

/** Each direction becomes a unit vector, unless it is zero. */
export function packRays(rays: readonly Ray[]) {
  const wrong = checkList('rays', rays, 'THREE.Ray').findIndex((ray) => !ray?.origin);
  if (wrong >= 0)
    throw new TypeError(`rays[${wrong}] is ${describe(rays[wrong])}; pass a THREE.Ray, such as raycaster.ray.`);
  const origins = pack(
    rays,
    (ray) => ray.origin,
    (index) => `rays[${index}].origin`,
  );
  const directions = pack(
    rays,
    (ray) => ray.direction,
    (index) => `rays[${index}].direction`,
  );
  for (let at = 0; at < directions.length; at += 3) {
    const length = Math.hypot(directions[at], directions[at + 1], directions[at + 2]) || 1;
    for (let k = 0; k < 3; k++) directions[at + k] /= length;
  }
  return { origins, directions };
}

export type PackedRays = ReturnType<typeof packRays>;
export type RaySettings = ReturnType<typeof checkRayOptions>;
