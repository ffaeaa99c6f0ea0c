// Twin scenes of ordinary meshes.
import * as THREE from 'three/webgpu';
import { expect } from 'vitest';
import { SIDE } from '../twins.js';

export const SHAPES = [
  () => new THREE.BoxGeometry(),
  () => new THREE.SphereGeometry(0.6, 7, 5),
  () => new THREE.ConeGeometry(0.6, 1.2, 5),
];

export const shadeOf = (k) => new THREE.Color().setHSL(((k * 37) % 101) / 101, 0.7, 0.5);

/** No two are alike. */
export const uniqueShape = (k) => SHAPES[k % 3]().scale(1, 0.6 + (k % 17) / 20, 1);

export function quantised(geometry) {
  for (const [name, Type, one] of [
    ['position', Int16Array, 32767],
    ['normal', Int8Array, 127],
  ]) {
    const values = Type.from(geometry.attributes[name].array, (value) => one * value);
    geometry.setAttribute(name, new THREE.BufferAttribute(values, 3, true));
  }
  return geometry;
}

export function checkers(shade = 0) {
  const texels = Uint8Array.from({ length: 64 }, (_, k) =>
    k % 4 === 3 ? [0, 155, 255][(k >> 2) % 3] : (k * 47 + shade) % 256,
  );
  return Object.assign(new THREE.DataTexture(texels, 4, 4), { needsUpdate: true });
}

/**
 * Fills a world with a wall of turned meshes, of which the camera sees about a third, under a light that casts shadows.
 * `geometry` and `material` may be given for each mesh, and by default three of each are shared.
 */
export function crowd({ geometry, material, each, after } = {}) {
  return (world) => {
    const shapes = SHAPES.map((make) => make());
    const looks = [0, 1, 2].map((k) => new THREE.MeshLambertMaterial({ color: shadeOf(k) }));
    world.parent.remove(world.mesh);
    // Finer depths, since batches may decide equal ones differently.
    Object.assign(world.camera, { near: 3 }).updateProjectionMatrix();
    world.meshes = [];
    for (let k = 0; k < SIDE * SIDE; k++) {
      const mesh = new THREE.Mesh(geometry?.(k, world) ?? shapes[k % 3], material?.(k, world) ?? looks[(k >> 1) % 3]);
      mesh.position.set(1.1 * (k % SIDE) - 0.55 * SIDE, 1.1 * Math.floor(k / SIDE) - 0.55 * SIDE, (k % 7) * 0.31 - 2);
      mesh.rotation.set(0.3 * k, 0.7 * k, 0);
      mesh.scale.set(1, 0.8 + (k % 3) * 0.15, 0.9);
      mesh.castShadow = mesh.receiveShadow = true;
      world.parent.add(mesh);
      world.meshes.push(mesh);
      each?.(mesh, k, world);
    }
    world.middle = world.meshes[(SIDE * SIDE + SIDE) / 2];
    world.sun = new THREE.DirectionalLight(0xffffff, 2);
    world.sun.position.set(4, 5, 8);
    world.sun.castShadow = true;
    world.sun.shadow.mapSize.setScalar(128);
    world.scene.add(world.sun, new THREE.AmbientLight(0xffffff, 0.6));
    after?.(world);
  };
}

/** Gives each world one of something. */
export function shared(make) {
  const made = new WeakMap();
  return (_, world) => made.get(world) ?? made.set(world, make(world)).get(world);
}

export const turn = ({ camera }) => camera.rotateY(0.12);

/** Calls of three.js's own, each with bindings of its own, are what a batch saves. */
export function expectBatched({ plain, culled }, share = 0.25) {
  expect(culled.bindings).toBeLessThan(share * plain.bindings);
}
