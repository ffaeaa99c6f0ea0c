// The right answers, from three.js's own Raycaster and by brute force.
import * as THREE from 'three/webgpu';
import { expect, onTestFinished } from 'vitest';
import { queryScene } from 'webgpu-broadphase/three';
import { device } from '../../helpers/gpu.js';

export async function queriesOf(scene, options) {
  const queries = await queryScene(device, scene, options);
  onTestFinished(() => queries.dispose());
  return queries;
}

/** Raycaster trusts matrices and bounds that an edit has outdated. */
export function raycast(scene, rays, options = {}) {
  scene.updateWorldMatrix(true, false);
  scene.updateMatrixWorld(true);
  scene.traverse((object) => {
    for (const bounded of [object, object.geometry]) if (bounded?.boundingSphere) bounded.boundingSphere = null;
  });
  const raycaster = Object.assign(new THREE.Raycaster(), options);
  return rays.map((ray) => Object.assign(raycaster, { ray }).intersectObject(scene)[0] ?? null);
}

/** The ways in which two values differ, by their paths. */
function differences(ours, theirs, tolerance, path) {
  if (typeof ours === 'number' && Math.abs(ours - theirs) <= tolerance) return [];
  if (ours === theirs) return [];
  if (!ours || !theirs || typeof ours !== 'object' || ours.isObject3D)
    return [`${path}: ${ours?.id ?? ours} for ${theirs?.id ?? theirs}`];
  if (ours.constructor !== theirs.constructor) return [`${path}: another class`];
  const keys = new Set([...Object.keys(ours), ...Object.keys(theirs)]);
  return [...keys].flatMap((key) => differences(ours[key], theirs[key], tolerance, `${path}.${key}`));
}

/** Every field must agree, and enough rays must hit for that to mean something. */
export function expectSameHits(ours, theirs, tolerance = 1e-6) {
  const found = differences(ours, theirs, tolerance, 'hits');
  expect(found.length, found.slice(0, 5).join('; ')).toBe(0);
  expect(theirs.filter(Boolean).length).toBeGreaterThan(theirs.length / 20);
}

/** Each mesh or instance on the layers, with its triangles in the world. */
export function itemsOf(scene, layers = new THREE.Layers()) {
  const items = [];
  scene.updateWorldMatrix(true, false);
  scene.updateMatrixWorld(true);
  scene.traverse((object) => {
    if (!object.isMesh || !object.layers.test(layers)) return;
    const { geometry, material, matrixWorld } = object;
    const { index, drawRange, groups, attributes } = geometry;
    const whole = Array.isArray(material) ? groups : [{ start: 0, count: Infinity }];
    function add(names, ranges, matrix) {
      const triangles = new Map();
      const corner = (at) =>
        object.getVertexPosition(index ? index.getX(at) : at, new THREE.Vector3()).applyMatrix4(matrix);
      for (const { start, count } of ranges) {
        const end = Math.min(
          start + count,
          drawRange.start + drawRange.count,
          (index ?? attributes.position).count - 2,
        );
        for (let at = Math.max(start, drawRange.start); at < end; at += 3) {
          const triangle = new THREE.Triangle(corner(at), corner(at + 1), corner(at + 2));
          if (triangle.getArea() > 0) triangles.set(Math.floor(at / 3), triangle);
        }
      }
      items.push({ names: { object, ...names }, triangles });
    }
    const placed = (id) =>
      object.getMatrixAt(id, new THREE.Matrix4()) ??
      new THREE.Matrix4().fromArray(object.instanceMatrix.array, 16 * id);
    if (object.isBatchedMesh) {
      for (const [id, { active, visible, geometryIndex }] of object._instanceInfo.entries())
        if (active && visible)
          add(
            { instanceId: id, batchId: id },
            [object.getGeometryRangeAt(geometryIndex)],
            placed(id).premultiply(matrixWorld),
          );
    } else if (object.isInstancedMesh) {
      for (let id = 0; id < object.count; id++) add({ instanceId: id }, whole, placed(id).premultiply(matrixWorld));
    } else add({}, whole, matrixWorld);
  });
  return items;
}

export const nameOf = ({ object, instanceId, batchId }) => `${object.id} ${instanceId} ${batchId}`;

/** Of faces that are equally near, any will do. */
export function expectClosest(found, items, points, maxDistance = Infinity) {
  const closest = new THREE.Vector3();
  const all = items.flatMap(({ triangles }) => [...triangles.values()]);
  expect(found).toHaveLength(points.length);
  for (const [k, point] of points.entries()) {
    const gapTo = (triangle) => triangle.closestPointToPoint(point, closest).distanceTo(point);
    const least = all.reduce((nearest, triangle) => Math.min(nearest, gapTo(triangle)), Infinity);
    expect(found[k] === null).toBe(least > maxDistance);
    if (!found[k]) continue;
    const { triangles } = items.find(({ names }) => nameOf(names) === nameOf(found[k]));
    expect(gapTo(triangles.get(found[k].faceIndex))).toBeCloseTo(least, 4);
    expect(found[k].point.distanceTo(closest)).toBeLessThan(1e-5);
    expect(Math.abs(found[k].distance)).toBeCloseTo(least, 4);
  }
}

/** Clips each triangle in the camera's space, by its own near and far, and so knows no convention of depth. */
export function selectByClipping(items, camera, { min, max }) {
  camera.updateMatrixWorld();
  const inClip = (point) => new THREE.Vector4(...point, 1).applyMatrix4(camera.projectionMatrix);
  const heights = [(point) => -point.z - camera.near, (point) => camera.far + point.z];
  for (const axis of ['x', 'y']) {
    heights.push((point) => inClip(point)[axis] - min[axis] * inClip(point).w);
    heights.push((point) => max[axis] * inClip(point).w - inClip(point)[axis]);
  }
  const clipped = (polygon, heightOf) =>
    polygon.flatMap((point, k) => {
      const next = polygon[(k + 1) % polygon.length];
      const [here, there] = [heightOf(point), heightOf(next)];
      const crossing = here < 0 === there < 0 ? [] : [point.clone().lerp(next, here / (here - there))];
      return here < 0 ? crossing : [point, ...crossing];
    });
  const isInside = ({ a, b, c }) =>
    heights.reduce(
      clipped,
      [a, b, c].map((point) => point.clone().applyMatrix4(camera.matrixWorldInverse)),
    ).length > 0;
  return items.filter(({ triangles }) => [...triangles.values()].some(isInside)).map(({ names }) => nameOf(names));
}

export const rectangle = (left, bottom, right, top) =>
  new THREE.Box2(new THREE.Vector2(left, bottom), new THREE.Vector2(right, top));
