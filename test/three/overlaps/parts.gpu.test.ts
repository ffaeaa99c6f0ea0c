// Each kind of object is compared with known bounds, and with the pixels that three.js draws for it.
import { Line2 as WebglLine2 } from 'three/addons/lines/Line2.js';
import { LineGeometry } from 'three/addons/lines/LineGeometry.js';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { WireframeGeometry2 } from 'three/addons/lines/WireframeGeometry2.js';
import { Line2 } from 'three/addons/lines/webgpu/Line2.js';
import { Wireframe } from 'three/addons/lines/webgpu/Wireframe.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { afterAll, describe, expect, test } from 'vitest';
import { collectParts, findOverlappingMeshes } from 'webgpu-broadphase/three';
import { device } from '../../helpers/gpu.js';
import { at, createRenderer, watchWarnings } from '../twins.js';

const renderer = await createRenderer();
afterAll(() => renderer.dispose());

const HALF = 32;
const PIXELS = 512;
const target = new THREE.RenderTarget(PIXELS, PIXELS);
const camera = new THREE.OrthographicCamera(-HALF, HALF, HALF, -HALF, 1, 200).translateZ(100);

/** The least and greatest x at which an object is drawn. */
async function drawnSpan(object) {
  object.traverse((each) => Object.assign(each, { frustumCulled: false }));
  renderer.setRenderTarget(target);
  renderer.sortObjects = false;
  renderer.render(new THREE.Scene().add(object), camera);
  const pixels = new Uint32Array((await renderer.readRenderTargetPixelsAsync(target, 0, 0, PIXELS, PIXELS)).buffer);
  const columns = new Set();
  for (let k = 0; k < pixels.length; k++) if (pixels[k] & 0xffffff) columns.add(k % PIXELS);
  return [Math.min(...columns), Math.max(...columns) + 1].map((column) => (2 * HALF * column) / PIXELS - HALF);
}

/** The box around all parts, as its two corners. */
function boundsOf(object) {
  const { meshes, boundsIndex, matrices } = collectParts(object);
  const box = new THREE.Box3();
  for (const [part, mesh] of boundsIndex.entries()) {
    const matrix = new THREE.Matrix4().fromArray(matrices, 16 * part);
    for (let k = 0; k < meshes[mesh].length; k += 3)
      box.expandByPoint(new THREE.Vector3().fromArray(meshes[mesh], k).applyMatrix4(matrix));
  }
  return [...box.min, ...box.max];
}

const near = (numbers) => numbers.map((number) => expect.closeTo(number, 3));
const paint = (options) => new THREE.MeshBasicMaterial({ side: THREE.DoubleSide, ...options });
const shape = (numbers, itemSize = 3) => withPosition(new THREE.Float32BufferAttribute(numbers, itemSize));
const withPosition = (attribute) => new THREE.BufferGeometry().setAttribute('position', attribute);
const corner = (x = 0) => [x, 0, 0, x + 1, 0, 0, x, 1, 0];
const mesh = (geometry, material = paint()) => new THREE.Mesh(geometry, material);
const cubeAt = (x, name = '') => Object.assign(mesh(new THREE.BoxGeometry()).translateX(x), { name });
const segment = (...ends) => new LineGeometry().setPositions(ends);
const alongX = (...xs) => shape(xs.flatMap((x) => [x, 0.05, 0]));

function morphable(relative) {
  const geometry = Object.assign(shape(corner(1)), { morphTargetsRelative: relative });
  geometry.morphAttributes.position = [
    shape(relative ? [10, 0, 0, 10, 0, 0, 10, 0, 0] : corner(11)).attributes.position,
  ];
  return geometry;
}
const morphed = (object, weight = 1) => Object.assign(object, { morphTargetInfluences: [weight] });

function grouped(materials, ...groups) {
  const geometry = shape([...corner(0), ...corner(10), ...corner(20)]);
  for (const group of groups) geometry.addGroup(...group);
  return mesh(geometry, materials);
}

function ranged(object, start, count) {
  object.geometry.setDrawRange(start, count);
  return object;
}

function skinned(geometry, weight = 1) {
  const { count } = geometry.attributes.position;
  const weights = Float32Array.from({ length: 4 * count }, (_, k) => (k % 4 === 0 ? weight : 0));
  geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(new Uint16Array(4 * count), 4));
  geometry.setAttribute('skinWeight', new THREE.BufferAttribute(weights, 4));
  const [object, bone] = [new THREE.SkinnedMesh(geometry, paint()).translateX(4), new THREE.Bone()];
  object.add(bone).updateMatrixWorld();
  object.bind(new THREE.Skeleton([bone]));
  bone.position.x = -3;
  return object;
}

function instanced(geometry, ...matrices) {
  const object = new THREE.InstancedMesh(geometry, paint(), matrices.length);
  for (const [id, matrix] of matrices.entries()) object.setMatrixAt(id, matrix);
  return object;
}

/** Instances 0 and 2 are a cube and a larger one; instance 1 has been deleted. */
function batched() {
  const batch = new THREE.BatchedMesh(5, 100, 200, paint());
  const [small, large] = [1, 4].map((size) => batch.addGeometry(new THREE.BoxGeometry(size, size, size), 40, 60));
  for (const [geometry, x] of [
    [small, 5],
    [small, 25],
    [large, 7],
  ])
    batch.setMatrixAt(batch.addInstance(geometry), at(x, 0, 0));
  return batch.deleteInstance(1);
}

describe('the bounds are those of what three.js draws, with no warning, for', () => {
  test.each([
    ['a Line2', () => new Line2(segment(10, 0, 0, 20, 0, 0)), [10, 0, 0, 20, 0, 0]],
    [
      'a Line2 in world units, whose width is not scaled',
      () => {
        const material = new THREE.Line2NodeMaterial({ worldUnits: true, linewidth: 4 });
        const line = new Line2(segment(1, 0, 0, 2, 0, 0), material).translateX(-5);
        line.scale.setScalar(10);
        return line;
      },
      [3, -2, -2, 17, 2, 2],
    ],
    [
      'a Line2 cut short by instanceCount',
      () => new Line2(Object.assign(segment(1, 0, 0, 5, 0, 0, 20, 0, 0), { instanceCount: 1 })),
      [1, 0, 0, 5, 0, 0],
    ],
    ['a Wireframe', () => new Wireframe(new WireframeGeometry2(new THREE.BoxGeometry(8, 8, 8))), [-4, -4, -4, 4, 4, 4]],
    ['morphed Points', () => morphed(new THREE.Points(morphable(true))), [11, 0, 0, 12, 1, 0]],
    ['a morphed Line', () => morphed(new THREE.Line(morphable(true))), [11, 0, 0, 12, 1, 0]],
    ['a Line half way to an absolute target', () => morphed(new THREE.Line(morphable(false)), 0.5), [6, 0, 0, 7, 1, 0]],
    [
      'instances with their own morph weights',
      () => {
        const object = instanced(morphable(false), at(0, 0, 0), at(0, 5, 0));
        for (const [id, weight] of [0.5, 1].entries()) object.setMorphAt(id, { morphTargetInfluences: [weight] });
        object.morphTexture.needsUpdate = true;
        return object;
      },
      [6, 0, 0, 12, 6, 0],
    ],
    ['a morphed and skinned mesh', () => morphed(skinned(morphable(true))), [12, 0, 0, 13, 1, 0]],
    [
      'skin weights that do not add up to 1',
      () => skinned(shape([9, 0, 0, 19, 0, 0, 19, 8, 0]), 0.5),
      [7, 0, 0, 12, 4, 0],
    ],
    [
      'a skinned mesh made instanced',
      () => {
        const { instanceMatrix } = instanced(undefined, at(7, 0, 0), at(12, 0, 0));
        const flags = { isInstancedMesh: true, instanceColor: null, morphTexture: null };
        return Object.assign(skinned(new THREE.BoxGeometry(2, 2, 2)), flags, { instanceMatrix, count: 2 });
      },
      [7, -1, -1, 14, 1, 1],
    ],
    [
      'two-component positions',
      () => mesh(shape([5, 0, 7, 0, 7, 1, 5, 1], 2).setIndex([0, 1, 2, 0, 2, 3])),
      [5, 0, 0, 7, 1, 0],
    ],
    ['four-component positions', () => mesh(shape([5, 0, 0, 2, 7, 0, 0, 2, 7, 1, 0, 2], 4)), [5, 0, 0, 7, 1, 0]],
    [
      'normalized, interleaved, two-component positions',
      () => {
        const buffer = new THREE.InterleavedBuffer(Int16Array.of(9, 9, 0, 0, 9, 9, 32767, 0, 9, 9, 0, 32767), 4);
        return mesh(withPosition(new THREE.InterleavedBufferAttribute(buffer, 2, 2, true)));
      },
      [0, 0, 0, 1, 1, 0],
    ],
    [
      'half-float, two-component positions',
      () => {
        const position = new THREE.Float16BufferAttribute(6, 2);
        return mesh(withPosition(position.setXY(0, 5, 0).setXY(1, 7, 0).setXY(2, 7, 3)));
      },
      [5, 0, 0, 7, 3, 0],
    ],
    ['a triangle in no group', () => grouped([paint()], [0, 6, 0]), [0, 0, 0, 11, 1, 0]],
    [
      'a group without a material',
      () => grouped([paint(), null], [0, 3, 1], [3, 3, 0], [6, 3, 2]),
      [10, 0, 0, 11, 1, 0],
    ],
    ['groups under a single material', () => grouped(paint(), [0, 3, 0]), [0, 0, 0, 21, 1, 0]],
    ['groups and a draw range', () => ranged(grouped([paint()], [0, 6, 0]), 3, 6), [10, 0, 0, 11, 1, 0]],
    ['a triangle that the range cuts', () => ranged(grouped(paint()), 0, 8), [0, 0, 0, 11, 1, 0]],
    [
      'the edges of a cut triangle in wireframe',
      () => ranged(grouped(paint({ wireframe: true })), 0, 4),
      [0, 0, 0, 11, 1, 0],
    ],
    [
      'one geometry under two lists of materials',
      () => {
        const first = grouped([paint()], [0, 3, 0], [6, 3, 1]);
        return new THREE.Group().add(first, mesh(first.geometry, [null, paint()]).translateX(-25));
      },
      [-5, 0, 0, 1, 1, 0],
    ],
    ['half a segment', () => new THREE.LineSegments(alongX(1, 5, 20)), [1, 0.05, 0, 5, 0.05, 0]],
    [
      'a strip that restarts',
      () => {
        const index = new THREE.Uint16BufferAttribute([0, 1, 0xffff, 2, 0xffff, 3, 4], 1);
        return new THREE.Line(alongX(1, 5, 20, 7, 9).setIndex(index));
      },
      [1, 0.05, 0, 9, 0.05, 0],
    ],
    [
      'data in the last row of an instance matrix',
      () =>
        instanced(shape(corner()), new THREE.Matrix4().set(1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 7, 7, 7, 7)).translateX(
          2,
        ),
      [7, 0, 0, 8, 1, 0],
    ],
    [
      'meshes that are drawn twice and no times',
      () => {
        const none = Object.assign(new THREE.InstancedBufferGeometry().copy(shape(corner(-9))), { instanceCount: 0 });
        return new THREE.Group().add(
          Object.assign(cubeAt(3), { count: 2 }),
          Object.assign(cubeAt(9), { count: 0 }),
          mesh(none),
        );
      },
      [2.5, -0.5, -0.5, 3.5, 0.5, 0.5],
    ],
    [
      'points with one position an instance',
      () => {
        const geometry = withPosition(
          new THREE.InstancedBufferAttribute(alongX(1, 5, 20).attributes.position.array, 3),
        );
        return Object.assign(new THREE.Points(geometry, new THREE.PointsNodeMaterial()), { count: 2 });
      },
      [1, 0.05, 0, 5, 0.05, 0],
    ],
    ['a BatchedMesh', batched, [4.5, -2, -2, 9, 2, 2]],
  ])('%s', async (_, make, bounds) => {
    const warnings = watchWarnings();
    const object = make();
    expect(boundsOf(object)).toEqual(near(bounds));
    expect(warnings()).toEqual([]);
    const [left, right] = await drawnSpan(object);
    expect(Math.max(Math.abs(left - bounds[0]), Math.abs(right - bounds[3])), `${left} to ${right}`).toBeLessThan(0.3);
  });
});

test("WebGLRenderer's Line2 and LineLoop are bounded too", () => {
  const warnings = watchWarnings();
  const wide = new WebglLine2(segment(10, 0, 0, 20, 0, 0), new LineMaterial({ worldUnits: true, linewidth: 2 }));
  expect(boundsOf(wide)).toEqual(near([9, -1, -1, 21, 1, 1]));
  expect(boundsOf(new THREE.LineLoop(shape(corner(3))))).toEqual([3, 0, 0, 4, 1, 0]);
  expect(warnings()).toEqual([]);
});

test('hidden objects, materials and batched instances count', () => {
  const hidden = Object.assign(cubeAt(-9), { visible: false, material: paint({ visible: false }) });
  const group = new THREE.Group().add(hidden, batched().setVisibleAt(2, false));
  expect(boundsOf(group)).toEqual([-9.5, -2, -2, 9, 2, 2]);
});

test('bones outside the root are brought up to date', () => {
  const object = skinned(shape(corner()));
  new THREE.Group().translateX(20).add(object.skeleton.bones[0]);
  expect(boundsOf(object)).toEqual([17, 0, 0, 18, 1, 0]);
});

describe('pairs', () => {
  const pairsIn = async (...objects) => {
    const { overlapping } = await findOverlappingMeshes(device, new THREE.Scene().add(...objects));
    return overlapping.map((pair) => pair.map(({ object, instance }) => `${object.name}${instance ?? ''}`).join(' '));
  };
  const lodOf = (name, ...levels) =>
    levels.reduce((lod, level, k) => lod.addLevel(level, 10 * k), Object.assign(new THREE.LOD(), { name }));

  test('a Line2 meets what it passes through', async () => {
    const line = Object.assign(new Line2(segment(10, 0, 0, 20, 0, 0)), { name: 'line' });
    expect(await pairsIn(line, cubeAt(15, 'far'), cubeAt(0, 'origin'))).toEqual(['line far']);
  });

  test('the instances of a BatchedMesh keep their ids', async () => {
    expect(await pairsIn(Object.assign(batched(), { name: 'batch' }), cubeAt(25))).toEqual(['batch0 batch2']);
  });

  test('the levels of an LOD are one object, which reaches as far as any of them', async () => {
    expect(await pairsIn(lodOf('lod', cubeAt(0), cubeAt(0), cubeAt(0)))).toEqual([]);
    const nested = new THREE.Group().add(cubeAt(0), lodOf('inner', cubeAt(0), cubeAt(3)));
    const lod = lodOf('lod', cubeAt(0), nested).add(cubeAt(3.5, 'child'));
    expect(await pairsIn(lod)).toEqual(['lod child']);
  });

  test('the levels of an LOD are one object under a partOf that keeps them apart', () => {
    const lod = lodOf('lod', new THREE.Group().add(cubeAt(0)), new THREE.Group().add(cubeAt(0)));
    expect(collectParts(lod, { partOf: (each) => each.parent }).parts).toEqual([{ object: lod }]);
  });
});

describe('one warning names the object, the cause and the remedy for', () => {
  const cube = (material) => mesh(new THREE.BoxGeometry(), material);
  const nodes = (properties) => cube(Object.assign(new THREE.MeshBasicNodeMaterial(), properties));
  const moved = TSL.positionLocal.add(1);
  test.each([
    ['a Sprite', () => new THREE.Sprite(), /left out.*hidden mesh/, 0],
    ['positionNode', () => nodes({ positionNode: moved }), /positionNode.*margin/],
    ['vertexNode', () => nodes({ vertexNode: TSL.vec4(moved, 1) }), /vertexNode/],
    ['a patched method', () => nodes({ setupPositionView: () => moved }), /setupPositionView/],
    ['a context', () => nodes({ contextNode: TSL.overrideNodes([[TSL.positionLocal, moved]]) }), /contextNode/],
    [
      'a NodeMaterialInstance of a sprite material',
      () => cube(new THREE.NodeMaterialInstance(new THREE.SpriteNodeMaterial())),
      /setupPositionView/,
    ],
    [
      'a displacement map',
      () => cube(new THREE.MeshPhongMaterial({ displacementMap: new THREE.Texture() })),
      /displacementMap/,
    ],
    ['a ShaderMaterial', () => cube(new THREE.ShaderMaterial()), /vertexShader/],
    ['onBeforeCompile', () => cube(Object.assign(paint(), { onBeforeCompile() {} })), /onBeforeCompile/],
    [
      'a Line2 with a positionNode',
      () => new Line2(segment(0, 0, 0, 1, 0, 0), new THREE.Line2NodeMaterial({ positionNode: moved })),
      /positionNode/,
    ],
    [
      'storage positions',
      () => mesh(withPosition(new THREE.StorageBufferAttribute(3, 3))),
      /storage positions.*passes/,
    ],
    [
      'positions in a WebGL buffer',
      () => mesh(withPosition(new THREE.GLBufferAttribute({}, 0, 3, 4, 3))),
      /only on the GPU/,
      0,
    ],
    [
      'storage matrices',
      () =>
        Object.assign(instanced(shape(corner()), at(0, 0, 0)), {
          instanceMatrix: new THREE.StorageInstancedBufferAttribute(1, 16),
        }),
      /storage matrices/,
    ],
    ['too high a count', () => Object.assign(instanced(shape(corner()), at(0, 0, 0)), { count: 2 }), /Lower the count/],
    [
      'indirect arguments',
      () => mesh(shape(corner()).setIndirect(new THREE.IndirectStorageBufferAttribute(1, 4))),
      /indirect.*setDrawRange/,
    ],
    ['an index beyond the positions', () => mesh(shape(corner()).setIndex([0, 1, 7])), /do not exist/],
    [
      'a projective matrix',
      () => Object.assign(cube(), { matrixAutoUpdate: false, matrix: new THREE.PerspectiveCamera().projectionMatrix }),
      /projection/,
    ],
  ])('%s', (_, make, cause, partCount = 1) => {
    const warnings = watchWarnings();
    const object = Object.assign(make(), { name: 'odd' });
    expect(collectParts(object).parts).toHaveLength(partCount);
    collectParts(object);
    expect(warnings()).toEqual([expect.stringMatching(new RegExp(`"odd" is .*${cause.source}`))]);
  });

  test('a hundred sprites', () => {
    const warnings = watchWarnings();
    collectParts(new THREE.Group().add(...Array.from({ length: 100 }, () => new THREE.Sprite())));
    expect(warnings()).toEqual([expect.stringMatching(/Sprite with id \d+ and 90 more/)]);
  });
});

test('a part may join more meshes than a call can take arguments', () => {
  const [root, { geometry, material }] = [new THREE.Group(), mesh(shape(corner()))];
  for (let k = 0; k < 150_000; k++) root.add(new THREE.Mesh(geometry, material));
  expect(collectParts(root, { partOf: () => root }).meshes[0]).toHaveLength(9 * 150_000);
});
