import * as THREE from 'three/webgpu';
import { expect, test } from 'vitest';
import { collectParts, findOverlappingMeshes } from 'webgpu-broadphase/three';
import { fetchModel } from '../../../examples/models/read.js';
import { checkPairs } from '../../../verify/checks/pairs.js';
import { checkHoldsVertices, checkTransform } from '../../../verify/checks/volumes.js';
import { dataFolder, needsData } from '../../helpers/data.js';
import { device } from '../../helpers/gpu.js';

const cube = new THREE.BoxGeometry();
const named = (name, object, x) => Object.assign(object.translateX(x), { name });
const namesOf = ({ overlapping }) =>
  overlapping.map((pair) => pair.map(({ object, instance }) => `${object.name}${instance ?? ''}`).join(' '));

test('finds overlapping meshes and instances through parents, and fits shared geometry once', async () => {
  const instanced = named('many', new THREE.InstancedMesh(cube, undefined, 3), 0);
  for (const [id, x] of [20, 4.5, 20.9].entries())
    instanced.setMatrixAt(id, new THREE.Matrix4().makeTranslation(x, 0, 0));
  const scene = new THREE.Scene().add(
    named('a', new THREE.Mesh(cube), 0),
    named('', new THREE.Group(), 2).add(named('b', new THREE.Mesh(cube), 2)),
    instanced,
  );
  const found = await findOverlappingMeshes(device, scene);
  expect(namesOf(found)).toEqual(['b many1', 'many0 many2']);
  expect(found.meshes).toHaveLength(1);
  expect(namesOf(await findOverlappingMeshes(device, scene, { kind: 'aabb', margin: 3 }))).toContain('a b');
});

test('uses the pose that skinning and morph targets give, and only the vertices drawn', async () => {
  const skin = cube.clone().setAttribute('skinIndex', new THREE.Uint16BufferAttribute(new Uint16Array(96), 4));
  skin.setAttribute(
    'skinWeight',
    new THREE.Float32BufferAttribute(
      Array.from({ length: 96 }, (_, k) => Number(k % 4 === 0)),
      4,
    ),
  );
  const [skinned, bone] = [named('skinned', new THREE.SkinnedMesh(skin), 0), new THREE.Bone()];
  skinned.add(bone).bind(new THREE.Skeleton([bone]));
  bone.position.x = 10;
  const shape = cube.clone();
  shape.morphAttributes.position = [cube.clone().translate(10, 0, 0).getAttribute('position')];
  const morphed = Object.assign(named('morphed', new THREE.Mesh(shape), 0), { morphTargetInfluences: [1] });
  const partly = new THREE.BufferGeometry()
    .setFromPoints([0, 1, 10].map((x) => new THREE.Vector3(x, 0, 0)))
    .setIndex([0, 1]);
  const scene = new THREE.Scene().add(skinned, morphed, named('line', new THREE.Line(partly), 0));
  expect(namesOf(await findOverlappingMeshes(device, scene))).toEqual(['skinned morphed']);
});

test('partOf joins meshes into one part', () => {
  const body = new THREE.Group().add(named('', new THREE.Mesh(cube), -3), named('', new THREE.Mesh(cube), 3));
  const { parts, meshes } = collectParts(body, { partOf: (mesh) => mesh.parent });
  expect(parts).toEqual([{ object: body }]);
  expect([Math.min(...meshes[0]), Math.max(...meshes[0])]).toEqual([-3.5, 3.5]);
});

test('a partOf that gives no object is refused, since its meshes would become one part and lose their overlaps', () => {
  const scene = new THREE.Scene().add(named('bolt', new THREE.Mesh(cube), 0), named('nut', new THREE.Mesh(cube), 0));
  expect(() => collectParts(scene, { partOf: (mesh) => mesh.userData.part })).toThrow(
    /partOf gave undefined for Mesh "bolt"/,
  );
  expect(() => collectParts(scene, { partOf: 'parent' })).toThrow(/partOf is 'parent'; pass a function/);
});

test.each([
  [{ margn: 1 }, /'margn' is no option of findOverlappingMeshes\(\); did you mean margin/],
  [{ clearance: 1 }, /'clearance' is no option .* did you mean margin/],
  [{ tuning: 'fast' }, /tuning is 'fast'/],
  [{ onStep: true }, /onStep is true; pass a function/],
  [{ margin: '1' }, /margin is '1'; pass a number/],
  ['obb', /options is 'obb'/],
])('findOverlappingMeshes refuses %j', (options, message) =>
  expect(findOverlappingMeshes(device, new THREE.Mesh(cube), options)).rejects.toThrow(message),
);

test('collectParts refuses an option that it would ignore', () => {
  expect(() => collectParts(new THREE.Mesh(cube), { partof: (mesh) => mesh })).toThrow(/did you mean partOf/);
  expect(() => collectParts(new THREE.Mesh(cube), (mesh) => mesh)).toThrow(/pass collectParts\(\) an object/);
});

test.for([
  ['RadialEngine.glb', 60],
  ['RadialEngine-draco.glb', 60],
  ['OldComputers.glb', 128],
  ['hello-fragments.glb', 150],
  ['MetalRoughSpheresNoTextures.glb', 102],
  ['RecursiveSkeletons.glb', 84],
  ['NegativeScaleTest.glb', 11],
  ['SimpleInstancing.glb', 125],
  ['LanternQuantized.glb', 1],
  ['BoxMeshopt.glb', 1],
  ['MeshPrimitiveModes.gltf', 7],
])('%s has %i parts, whose answers agree with the reference', async ([name, count], context) => {
  needsData(context);
  const { root, partOf } = await fetchModel(`/@fs${dataFolder}/gltf/${name}`, name);
  const found = await findOverlappingMeshes(device, root, { partOf });
  expect(found.parts).toHaveLength(count);
  checkHoldsVertices(found.localVolumes, found.meshes);
  checkTransform(found.volumes, found.localVolumes, found.matrices, found.boundsIndex);
  checkPairs(found.pairs, found.volumes);
});
