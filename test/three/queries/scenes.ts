// Small scenes of every kind of mesh, each within about 6 of the origin.
import * as THREE from 'three/webgpu';
import { createRandom } from '../../../verify/scenes/random.js';

export const sided = (side) => new THREE.MeshBasicMaterial({ side });
export const SIDES = [THREE.FrontSide, THREE.BackSide, THREE.DoubleSide];
export const knot = () => new THREE.TorusKnotGeometry(0.8, 0.3, 24, 6);
export const ball = () => new THREE.SphereGeometry(1, 10, 7);
export const group = (...children) => new THREE.Group().add(...children);

/** Turns, stretches and, by turns, mirrors. */
function scatter(object, random, mirrors = random.chance(0.4)) {
  object.position.fromArray(random.vector(-4, 4));
  object.quaternion.fromArray(random.rotation());
  object.scale.fromArray(random.vector(0.5, 1.8));
  if (mirrors) object.scale.x *= -1;
  object.updateMatrix();
  return object;
}

const several = (random, count, make) =>
  group(...Array.from({ length: count }, (_, k) => scatter(make(k), random, k % 2 === 1)));
const anyMatrix = (random) => scatter(new THREE.Object3D(), random).matrix;

export function instanced(random, count, geometry = knot(), material = sided(THREE.FrontSide)) {
  const mesh = new THREE.InstancedMesh(geometry, material, count);
  for (let id = 0; id < count; id++) mesh.setMatrixAt(id, anyMatrix(random));
  return mesh;
}

export function batched(random, shapes = [knot(), ball(), new THREE.BoxGeometry(2, 1, 1)]) {
  const batch = new THREE.BatchedMesh(20, 4000, 8000, sided(THREE.FrontSide));
  const ids = shapes.map((shape) => batch.addGeometry(shape));
  for (let id = 0; id < 12; id++) batch.setMatrixAt(batch.addInstance(ids[id % ids.length]), anyMatrix(random));
  return batch.deleteInstance(4).setVisibleAt(2, false);
}

export function morphed(relative, geometry = knot()) {
  const bent = geometry.clone().rotateZ(0.4).scale(1.3, 0.8, 1.5);
  geometry.morphAttributes.position = [bent.attributes.position, bent.clone().rotateX(0.3).attributes.position];
  geometry.morphAttributes.normal = [bent.attributes.normal, bent.attributes.normal];
  geometry.morphTargetsRelative = relative;
  const mesh = new THREE.Mesh(geometry, sided(THREE.FrontSide));
  mesh.morphTargetInfluences = [0.4, 0.25];
  return mesh;
}

/** A closed column with a bent joint. */
export function skinned() {
  const geometry = new THREE.BoxGeometry(1.5, 4, 1.5, 2, 8, 2);
  const { position } = geometry.attributes;
  const forEachVertex = (four) => Array.from({ length: position.count }, (_, k) => four(position.getY(k) / 4)).flat();
  geometry.setAttribute(
    'skinIndex',
    new THREE.Uint16BufferAttribute(
      forEachVertex(() => [0, 1, 0, 0]),
      4,
    ),
  );
  geometry.setAttribute(
    'skinWeight',
    new THREE.Float32BufferAttribute(
      forEachVertex((y) => [0.5 - y, 0.5 + y, 0, 0]),
      4,
    ),
  );
  const bones = [new THREE.Bone(), new THREE.Bone()];
  const mesh = new THREE.SkinnedMesh(geometry, sided(THREE.FrontSide)).add(bones[0].add(bones[1]));
  mesh.bind(new THREE.Skeleton(bones));
  bones[1].rotation.z = 0.7;
  return mesh;
}

function interleaved() {
  const geometry = knot();
  const { position, uv } = geometry.attributes;
  const rows = Array.from({ length: position.count }, (_, k) => [
    uv.getY(k),
    uv.getX(k),
    ...position.array.slice(3 * k, 3 * k + 3),
  ]);
  const buffer = new THREE.InterleavedBuffer(new Float32Array(rows.flat()), 5);
  geometry.setAttribute('position', new THREE.InterleavedBufferAttribute(buffer, 3, 2));
  return geometry.setAttribute('uv1', new THREE.InterleavedBufferAttribute(buffer, 2, 0));
}

function quantised() {
  const geometry = ball();
  for (const [name, Values, most] of [
    ['position', Int16Array, 32767],
    ['normal', Int8Array, 127],
    ['uv', Uint8Array, 200],
  ]) {
    const { array, itemSize } = geometry.attributes[name];
    geometry.setAttribute(
      name,
      new THREE.BufferAttribute(
        Values.from(array, (value) => most * value),
        itemSize,
        true,
      ),
    );
  }
  return geometry;
}

export const SCENES = {
  'each side, mirrored and stretched': (random) =>
    several(random, 9, (k) => new THREE.Mesh(knot(), sided(SIDES[k % 3]))),
  'shear from a stretched parent'(random) {
    const scene = several(random, 6, () => new THREE.Mesh(knot()));
    scene.scale.set(1.3, 0.5, -1);
    return scene;
  },
  'layers and hidden objects': (random) =>
    several(random, 8, (k) => {
      const mesh = new THREE.Mesh(knot()).add(new THREE.Mesh(ball()).translateX(1.5));
      mesh.layers.mask = [1, 2, 3, 1 << 31][k % 4];
      [mesh.visible, mesh.material.visible] = [k % 3 > 0, k % 5 > 0];
      return mesh;
    }),
  'draw ranges': (random) =>
    several(random, 8, (k) => {
      const geometry = k % 2 ? knot() : knot().toNonIndexed();
      geometry.setDrawRange(
        ...[
          [90, 450],
          [0, 0],
          [301, 400],
          [600, Infinity],
        ][k >> 1],
      );
      return new THREE.Mesh(geometry, sided(THREE.DoubleSide));
    }),
  'groups and lists of materials'(random) {
    const geometry = new THREE.BoxGeometry(2, 2, 2, 2, 2, 2);
    geometry.groups[0].materialIndex = 5;
    geometry.groups.splice(3, 1);
    geometry.setDrawRange(6, 130);
    const lists = [
      [0, 0, 0, 0, 0, 0],
      [0, 1, 2, 0, 1, 2],
      [2, 2, 1, 1, 0, 0],
    ].map((sides) => sides.map(sided));
    const wire = new THREE.MeshBasicMaterial({ wireframe: true });
    const scene = several(random, 8, (k) => new THREE.Mesh(geometry, lists[k % 4] ?? wire));
    return scene.add(instanced(random, 3, geometry, lists[1]));
  },
  instances(random) {
    const mesh = instanced(random, 14);
    mesh.count = 11;
    mesh.setMatrixAt(1, new THREE.Matrix4().makeScale(0, 0, 0));
    return group(mesh.rotateX(1), instanced(random, 3, morphed(false).geometry));
  },
  batches: (random) =>
    group(batched(random).rotateY(1), batched(random, [knot().toNonIndexed(), ball().toNonIndexed()])),
  'skins and morphs': (random) => several(random, 6, (k) => (k < 3 ? skinned() : morphed(k === 3))),
  'levels of detail': (random) =>
    several(random, 5, () => new THREE.LOD().addLevel(new THREE.Mesh(knot()), 0).addLevel(new THREE.Mesh(ball()), 8)),
  'interleaved, quantised and bare geometry': (random) =>
    several(
      random,
      9,
      (k) =>
        new THREE.Mesh([interleaved, quantised, () => knot().deleteAttribute('uv').deleteAttribute('normal')][k % 3]()),
    ),
};

export const sceneOf = (name) => SCENES[name](createRandom(name.length));

export function randomPoints(count, around = new THREE.Vector3(), reach = 5) {
  const random = createRandom(count);
  return Array.from({ length: count }, () => new THREE.Vector3(...random.vector(-reach, reach)).add(around));
}

export function randomRays(count, around = new THREE.Vector3()) {
  const targets = randomPoints(count + 1, around, 4);
  return randomPoints(count, around, 8).map((origin, k) => new THREE.Ray(origin).lookAt(targets[k]));
}
