// Ways to change the field of cubes, for several test files.
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { at, SIDE, shades } from '../twins.js';

export const REVISION = Number.parseInt(THREE.REVISION, 10);

export const pan = ({ camera }) => camera.translateX(3.3);
export const placing =
  (id, x, y, z) =>
  ({ mesh }) => {
    mesh.setMatrixAt(id, at(x, y, z));
    mesh.instanceMatrix.needsUpdate = true;
  };
export const both =
  (...changes) =>
  (world) => {
    for (const change of changes) change(world);
  };
export const using =
  (makeMaterial) =>
  ({ mesh }) =>
    Object.assign(mesh, { material: makeMaterial() });
export const patched =
  (properties) =>
  ({ mesh }) =>
    Object.assign(mesh.material, properties);
/** Draws through a post-processing pass, and shows the named output. */
export const inPass =
  (configure, { output = 'output', ...options } = {}) =>
  (world) => {
    const pass = TSL.pass(world.scene, world.camera, options);
    configure?.(pass);
    const pipeline = new THREE.RenderPipeline(world.renderer, pass.getTextureNode(output).abs());
    world.draw = () => pipeline.render();
  };
export const inContext = (contextNode) => inPass((pass) => Object.assign(pass, { contextNode }));
export const withVelocity = (output) =>
  inPass((pass) => pass.setMRT(TSL.mrt({ output: TSL.output, velocity: TSL.velocity })), { output });
export const withNormals = inPass((pass) => pass.setMRT(TSL.mrt({ output: TSL.output, normal: TSL.normalView })));

export function lit({ mesh, scene }) {
  const sun = Object.assign(new THREE.DirectionalLight('white', 3), { castShadow: true });
  sun.position.set(1, 2, 20);
  const wall = new THREE.Mesh(new THREE.PlaneGeometry(60, 60), new THREE.MeshLambertMaterial()).translateZ(-3);
  Object.assign(mesh, { castShadow: true, receiveShadow: true });
  scene.add(sun, Object.assign(wall, { receiveShadow: true }));
}

export function storageMatrices({ mesh }) {
  mesh.instanceMatrix = new THREE.StorageInstancedBufferAttribute(mesh.instanceMatrix.array, 16);
}

export function manyAttributes({ mesh }) {
  for (const name of ['a', 'b', 'c', 'd']) mesh.geometry.setAttribute(name, mesh.geometry.attributes.uv.clone());
  mesh.instanceColor = new THREE.InstancedBufferAttribute(shades(3 * mesh.instanceMatrix.count), 3);
  mesh.material = new THREE.MeshBasicMaterial();
}

export const withRoomFor =
  (capacity) =>
  ({ mesh }) => {
    const array = new Float32Array(16 * capacity);
    array.set(mesh.instanceMatrix.array);
    mesh.instanceMatrix = new THREE.InstancedBufferAttribute(array, 16);
  };

/** A SkinnedMesh made instanced by its flags, whose one bone has moved. */
export function skinned(world) {
  const { geometry, material, instanceMatrix, count } = world.mesh;
  const weights = Float32Array.from({ length: 96 }, (_, k) => Number(k % 4 === 0));
  geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(new Uint16Array(96), 4));
  geometry.setAttribute('skinWeight', new THREE.BufferAttribute(weights, 4));
  const [mesh, bone] = [new THREE.SkinnedMesh(geometry, material), new THREE.Bone()];
  mesh.add(bone).bind(new THREE.Skeleton([bone]));
  bone.position.x = -7;
  const flags = { isInstancedMesh: true, instanceColor: null, morphTexture: null, frustumCulled: false };
  world.parent.clear().add(Object.assign(mesh, flags, { instanceMatrix, count }));
  world.mesh = mesh;
}

export function morphed({ mesh }) {
  const { geometry } = mesh;
  // r187 can give instances only relative targets.
  geometry.morphTargetsRelative = REVISION < 188;
  const target = geometry.clone().scale(...Array(3).fill(geometry.morphTargetsRelative ? 0 : 1));
  geometry.morphAttributes.position = [target.translate(5, 0, 0).getAttribute('position')];
  for (let id = 0; id < mesh.count; id++) mesh.setMorphAt(id, { morphTargetInfluences: [id % 2] });
  mesh.morphTexture.needsUpdate = true;
}

/** The field as a BatchedMesh of three geometries. */
export const batched = (material) => (world) => {
  const mesh = new THREE.BatchedMesh(500, 2000, 4000, material());
  const shapes = [new THREE.BoxGeometry(), new THREE.ConeGeometry(0.5, 1.4, 5), new THREE.SphereGeometry(0.6, 5, 4)];
  const ids = shapes.map((shape) => mesh.addGeometry(shape));
  for (let k = 0; k < SIDE * SIDE; k++) {
    const id = mesh.addInstance(ids[k % 3]);
    mesh.setMatrixAt(id, world.mesh.getMatrixAt(k, at(0, 0, 0)).multiply(at(0, 0, (k % 7) / 9)));
    mesh.setColorAt(id, new THREE.Color().setHSL(k / 17, 1, 0.5));
  }
  world.parent.clear().add(mesh);
  world.mesh = mesh;
};
