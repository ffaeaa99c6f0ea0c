import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { Box3, Matrix4, Triangle, Vector3 } from 'three/webgpu';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { collectParts } from 'webgpu-broadphase/three';
import { sphereAround } from '../../examples/models/framing.js';
import { fetchModel, parseModel } from '../../examples/models/read.js';
import { dataFolder, needsData } from '../helpers/data.js';
import {
  DATA,
  embedded,
  glb,
  gltf,
  INSTANCED,
  LINE_STRIP,
  POINTS,
  primitive,
  skinnedGltf,
  TARGETS,
  TRIANGLES,
} from '../helpers/gltf.js';
import { joinedObj, movedObj, TWO_CUBES_AND_ONE_APART } from '../helpers/models.js';
import { BOX, binaryStl, OBJ, OBJ_FORMS, SPELLINGS, STL, STL_FORMS, solid, VERTICES } from '../helpers/saved-models.js';
import { captureWarnings } from '../helpers/warnings.js';

const bytesOf = (contents) => new Uint8Array(Buffer.from(contents)).buffer;
const read = (name, contents, beside = DATA) => parseModel(name, bytesOf(contents), async () => bytesOf(beside));
const fixture = (name) => read(name, readFileSync(new URL(`../fixtures/models/${name}`, import.meta.url)));
const partsOf = ({ root, partOf }) => collectParts(root, { partOf });

/** The minimum and maximum of each part in the world. */
async function boxesOf(reading) {
  const { meshes, boundsIndex, worldMatrices } = partsOf(await reading);
  return [...boundsIndex].map((mesh, id) => {
    const [box, matrix] = [new Box3(), new Matrix4().fromArray(worldMatrices, 16 * id)];
    for (let at = 0; at < meshes[mesh].length; at += 3)
      box.expandByPoint(new Vector3().fromArray(meshes[mesh], at).applyMatrix4(matrix));
    return [...box.min, ...box.max].map((value) => Number(value.toFixed(5)) + 0);
  });
}

async function expectRefusal(reading, cause) {
  const message = await reading.then(
    () => 'it was read',
    (error) => error.message,
  );
  expect(message).toMatch(cause);
  expect(message.includes('cut off')).toBe(cause.source.includes('cut off'));
}

const moved = (x) => [x, 0, 0, x + 2, 3, 4];
const CROSSING = [
  [0, 0, 0, 2, 2, 0],
  [0.5, 0.5, -1, 1, 0.5, 1],
];

test.each([
  ['two-solids.stl', CROSSING],
  ['faces-before-first-group.obj', CROSSING],
  ['upper.stl', [BOX]],
  ['indented.stl', [BOX]],
  ['cr-only.obj', [BOX]],
  ['curve-statements.obj', [BOX]],
  ['inline-comment.obj', [BOX]],
  ['utf16le.obj', [BOX]],
  ['decimal-comma.obj', [[0.5, 0.5, 0.5, 2.75, 3.75, 0.9]]],
  ['morph-points.gltf', [moved(10)]],
  ['instancing-lines.gltf', [0, 10, 20].map(moved)],
  ['instancing-morph.gltf', [10, 20, 30].map(moved)],
  ['matrix-zero-scale.gltf', [[0, 0, 0, 10, 0, 20]]],
])('reads %s', async (name, boxes) => {
  expect(await boxesOf(fixture(name))).toEqual(boxes);
});

test.each([
  ['two-solids.stl', ['a', 'b']],
  ['faces-before-first-group.obj', ['', 'pin']],
  ['upper.stl', ['PART']],
  ['instancing-lines.gltf', ['Part one[0]', 'Part one[1]', 'Part one[2]']],
])('keeps the names in %s', async (name, names) => {
  expect(partsOf(await fixture(name)).parts.map(({ object }) => object.name)).toEqual(names);
});

test('frames a model as it is posed', async () => {
  expect(sphereAround(partsOf(await fixture('morph-points.gltf'))).center.toArray()).toEqual([11, 1.5, 2]);
  expect(sphereAround(partsOf(await fixture('instancing-morph.gltf'))).center.toArray()).toEqual([21, 1.5, 2]);
});

test('frames one site of several, by default that of the origin', async () => {
  captureWarnings();
  const sitesApart = async (x) =>
    partsOf(await read('a.obj', joinedObj(TWO_CUBES_AND_ONE_APART, movedObj(TWO_CUBES_AND_ONE_APART, [x, 0, 0]))));
  expect(sphereAround(await sitesApart(100)).center.x).toBe(52);
  expect(sphereAround(await sitesApart(5e6)).center.x).toBe(2);
  expect(sphereAround(await sitesApart(5e6), new Vector3(4e6, 0, 0)).center.x).toBe(5e6 + 2);
});

describe('far from the origin, nothing is rounded in', () => {
  const FAR = [412345.6, 30.1, 5612345.1];
  const far = (numbers) => numbers.map((value, k) => Number((value + FAR[k % 3]).toFixed(5)));
  const rtc = { extensions: { CESIUM_RTC: { center: FAR } }, extensionsUsed: ['CESIUM_RTC'] };
  const nested = [
    { translation: far([7e6, 0, 0]), children: [1] },
    { mesh: 0, translation: [-7e6, 0, 0] },
  ];

  test.each([
    ['OBJ faces', 'a.obj', movedObj(OBJ, FAR)],
    ['OBJ lines', 'a.obj', movedObj(`${VERTICES}l 1 2 3 4`, FAR)],
    ['OBJ points', 'a.obj', movedObj(VERTICES, FAR)],
    ['OBJ faces with a line', 'a.obj', movedObj(`${VERTICES}f 1 2 3\nl 1 4`, FAR)],
    ['a text STL', 'a.stl', solid('a', [far([0, 0, 0, 2, 0, 0, 0, 3, 4])])],
    ['a glTF translation', 'a.gltf', gltf({ nodes: [{ mesh: 0, translation: FAR }] })],
    ['a glTF matrix', 'a.gltf', gltf({ nodes: [{ mesh: 0, matrix: new Matrix4().setPosition(...FAR).elements }] })],
    ['nested glTF nodes', 'a.gltf', gltf({ nodes: nested })],
    ['an optional CESIUM_RTC', 'a.gltf', gltf(rtc)],
    ['a required CESIUM_RTC', 'a.gltf', gltf({ ...rtc, extensionsRequired: ['CESIUM_RTC'] })],
    ['a skin with far joints', 'a.gltf', skinnedGltf([[0.1, 0.2, 0.3, 0.4]], () => FAR)],
    ['a skin under a CESIUM_RTC', 'a.gltf', skinnedGltf([[0.1, 0.2, 0.3, 0.4]], () => [0, 0, 0], rtc)],
  ])('%s', async (_, name, contents) => {
    expect(await boxesOf(read(name, contents))).toEqual([far(BOX)]);
  });
});

describe('a packed file', () => {
  const hex = (start) => Buffer.concat([Buffer.from(start, 'hex'), Buffer.alloc(300, 7)]);

  test.each([
    ['a.glb', glb()],
    ['a.glb.gz', glb()],
    ['a.gltf', gltf()],
    ['a.obj.GZ', OBJ],
    ['a.stl', binaryStl('part')],
  ])('is read if it is gzipped, as %s', async (name, contents) => {
    expect(await boxesOf(read(name, gzipSync(contents)))).toEqual([BOX]);
  });

  test('is read as a gzipped buffer beside a glTF', async () => {
    const text = gltf({ buffers: [{ uri: 'data.bin', byteLength: DATA.length }] });
    expect(await boxesOf(read('a.gltf', text, gzipSync(DATA)))).toEqual([BOX]);
  });

  test.each([
    ['half a gzip', 'a.glb', gzipSync(glb()).subarray(0, 99), /gzipped, and is cut off or damaged/],
    ['two gzips', 'a.glb', gzipSync(gzipSync(glb())), /gzipped more than once/],
    ['a zip', 'a.zip', hex('504b0304'), /zip archive; unpack it/],
    ["a zip under a model's name", 'a.stl', hex('504b0304'), /zip archive/],
    ['a gzipped tar', 'a.tar.gz', gzipSync(`${'a.obj'.padEnd(257, '\0')}ustar\0`), /tar archive/],
    ['7z', 'a.obj', hex('377abcaf271c'), /7z archive/],
    ['RAR', 'a.obj', hex('526172211a0700'), /RAR archive/],
    ['bzip2', 'a.obj', 'BZh91AY&SY', /bzip2/],
    ['xz', 'a.glb', hex('fd377a585a00'), /xz/],
    ['Zstandard', 'a.glb', hex('28b52ffd'), /Zstandard/],
    ['LZ4', 'a.glb', hex('04224d18'), /LZ4/],
    ['a tile', 'a.glb', 'b3dm\x01\0\0\0', /3D Tiles/],
    ['a Git LFS pointer', 'a.glb', 'version https://git-lfs.github.com/spec/v1\n', /Git LFS pointer/],
    ['bytes with no signature', 'a.glb', hex('8bfe'), /^it is neither binary glTF nor text$/],
  ])('is refused as %s', (_, name, contents, cause) => expectRefusal(read(name, contents), cause));
});

test('refuses another format, and an empty file', async () => {
  await expectRefusal(read('a.txt', 'hello'), /not a .glb/);
  await expectRefusal(read('a.glb', ''), /empty/);
});

describe.each([
  ['a.obj', OBJ, OBJ_FORMS],
  ['a.stl', STL, STL_FORMS],
])('%s', (name, text, forms) => {
  test.each(Object.entries(SPELLINGS))('is read with %s', async (_, respell) => {
    expect(await boxesOf(read(name, respell(text)))).toEqual([BOX]);
  });

  test.each(forms)('is read with %s', async (_, contents, boxes) => {
    expect(await boxesOf(read(name, contents))).toEqual(boxes);
  });

  test.each([
    ['a comma that may mark thousands', '1,250 0 0', /^line \d: "1,250" could be 1.250 or 1250; write/],
    ['commas between its coordinates', '2, 0, 0,0,0', /^line \d: ".*" is not a number/],
    ['a unit', '2mm 0 0', /^line \d: "2mm" is not a number/],
    ['a NaN', 'nan 0 0', /^line \d: "nan" is not a number/],
    ['a coordinate beyond float32', '1e39 0 0', /^line \d: 1e39 is too large/],
    ['a coordinate missing', '2 0', /^line \d: a vertex needs 3 coordinates, and this has 2/],
  ])('is refused with %s', (_, vertex, cause) => expectRefusal(read(name, text.replace('2 0 0', vertex)), cause));

  test('is refused as UTF-16 with no byte order mark', () =>
    expectRefusal(read(name, Buffer.from(text, 'utf16le')), /UTF-16.*save it as UTF-8/));

  test('is refused as cut off in a vertex', () =>
    expectRefusal(read(name, text.slice(0, text.indexOf('3 0'))), /cut off in line \d/));
});

test('draws the faces and the lines of one OBJ object each in its own way', async () => {
  const { root } = await read('a.obj', `${VERTICES}f 1 2 3\nl 1 4`);
  expect(root.children[0].children.map(({ type }) => type)).toEqual(['Mesh', 'LineSegments']);
});

test.each([0, 1, 2, 3, 4, 5])('covers an L-shaped OBJ face and no more, starting at its corner %i', async (first) => {
  const corners = ['0 0', '3 0', '3 1', '1 1', '1 3', '0 3'].map((corner) => `v 5 ${corner}\n`);
  const face = corners.map((_, k) => 1 + ((first + k) % 6)).join(' ');
  const [positions] = partsOf(await read('a.obj', `${corners.join('')}f ${face}\n`)).meshes;
  let area = 0;
  for (let at = 0; at < positions.length; at += 9)
    area += new Triangle(...[0, 3, 6].map((k) => new Vector3().fromArray(positions, at + k))).getArea();
  expect(area).toBeCloseTo(5, 6);
});

test.each([
  ['no vertices', '# nothing here', /no vertices/],
  ['an index past its vertices', `${VERTICES}f 1 2 5\n`, /^line 5: there is no vertex 5; the file has 4/],
  ['an index of zero', `${VERTICES}f 0 1 2\n`, /^line 5: there is no vertex 0.*from 1/],
  ['an index before its vertices', `${VERTICES}f -1 -2 -5\n`, /^line 5: there is no vertex -5/],
  ['commas between indices', `${VERTICES}f 1,2,3\n`, /^line 5: "1,2,3" is not a vertex index/],
  ['no space after a keyword', `v1 0 0\n${OBJ}`, /^line 1: "v1" is not a keyword/],
  ['half a last face', `${VERTICES}f 1 2 3\nf 1 2`, /cut off in line 6/],
  ['a call to another file', `${OBJ}call more.obj`, /^line 7: "call"/],
  ['a curve that can leave its control points', `${OBJ}cstype cardinal`, /^line 7: "cardinal" curves/],
])('an OBJ file is refused with %s', (_, contents, cause) => expectRefusal(read('a.obj', contents), cause));

test.each([
  ['no last "endsolid"', STL + STL.replace('endsolid part', ''), /^line 31: no "endsolid" follows/],
  ['a facet of four vertices', STL.replace('endloop', 'vertex 0 0 4\nendloop'), /^line 9: .*this has 4/],
  ['other text', '<html>Not found</html>', /neither a text nor a binary STL/],
  ['other bytes', `PK\0${'x'.repeat(200)}`, /neither a text nor a binary STL/],
  ['half a binary facet', binaryStl('solid part').subarray(0, 160), /cut off: it has 160 of 184 bytes/],
  ['a count that is too low', binaryStl('part', { count: 1 }), /counts 1 triangles, but it has the bytes of 2/],
  ['a count that is too high', binaryStl('part', { count: 3 }), /counts 3 triangles, but it has the bytes of 2/],
  ['a binary NaN', binaryStl('part').fill(0xff, 96, 100), /not a finite number/],
])('an STL file is refused with %s', (_, contents, cause) => expectRefusal(read('a.stl', contents), cause));

describe('glTF', () => {
  const mesh = (...primitives) => [{ primitives: primitives.map(primitive) }];
  const morphed = (mode) => [{ primitives: [primitive({ mode, targets: TARGETS })], weights: [1] }];
  const instanced = { nodes: [{ mesh: 0, extensions: INSTANCED }] };
  const twoNodes = [{ mesh: 0 }, { mesh: 0, translation: [10, 0, 0] }];
  const external = { buffers: [{ uri: 'data.bin', byteLength: DATA.length }] };
  const shear = [1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  const turned = [96, -6, 0, 100, 0, 8];
  const spaced = Buffer.from(Float32Array.of(0, 0, 0, 9, 2, 0, 0, 9, 0, 3, 4).buffer);

  test.each([
    ['a sheared parent', { nodes: [{ matrix: shear, children: [1] }, { mesh: 0 }] }, [[0, 0, 0, 3, 3, 4]]],
    [
      'a pivot among its extras',
      { nodes: [{ extras: { pivot: [5, 0, 0] }, children: [1] }, twoNodes[1]] },
      [moved(10)],
    ],
    ['no default scene', { scene: undefined, scenes: [{ nodes: [1] }, { nodes: [0] }], nodes: twoNodes }, [moved(10)]],
    ['a node in two scenes', { scene: 1, scenes: [{ nodes: [0] }, { nodes: [0] }], meshes: mesh({}, {}) }, [BOX]],
    ['no scenes', { scene: undefined, scenes: undefined, nodes: twoNodes }, [BOX, moved(10)]],
    ['no nodes', { scene: undefined, scenes: undefined, nodes: undefined }, [BOX]],
    ['a buffer beside it', external, [BOX]],
    ['a required extension for looks', { extensionsRequired: ['KHR_materials_pbrSpecularGlossiness'] }, [BOX]],
    ['a broken animation', { animations: [{ channels: [{ sampler: 0, target: { node: 0 } }], samplers: [] }] }, [BOX]],
    ['instances of points', { ...instanced, meshes: mesh({ mode: POINTS }) }, [BOX, turned]],
    ['instances of two primitives', { ...instanced, meshes: mesh({}, {}) }, [BOX, turned]],
    ['instances of triangles with lines', { ...instanced, meshes: mesh({}, { mode: LINE_STRIP }) }, [BOX, turned]],
    [
      'a view that ends before its last stride does',
      { buffers: [embedded(spaced)], bufferViews: [{ buffer: 0, byteLength: 44, byteStride: 16 }] },
      [BOX],
    ],
  ])('is read with %s', async (_, changes, boxes) => {
    expect(await boxesOf(read('a.gltf', gltf(changes)))).toEqual(boxes);
  });

  describe.each(Object.entries({ points: POINTS, lines: LINE_STRIP, triangles: TRIANGLES }))(
    'morphed %s',
    (_, mode) => {
      test("take the node's weights, or else the mesh's", async () => {
        const nodes = [{ children: [1, 2] }, { mesh: 0, weights: [0.5] }, { mesh: 0 }];
        expect(await boxesOf(read('a.gltf', gltf({ nodes, meshes: morphed(mode) })))).toEqual([moved(5), moved(10)]);
      });

      test('keep their weights as instances', async () => {
        const boxes = await boxesOf(read('a.gltf', gltf({ ...instanced, meshes: morphed(mode) })));
        expect(boxes).toEqual([moved(10), [76, -6, 0, 80, 0, 8]]);
      });
    },
  );

  test.each([
    ['as UTF-16', 'a.gltf', SPELLINGS['big-endian UTF-16'](gltf())],
    ['as binary under the other ending', 'a.gltf', glb()],
    ['as text under the other ending', 'a.glb', gltf()],
  ])('is read %s', async (_, name, contents) => {
    expect(await boxesOf(read(name, contents))).toEqual([BOX]);
  });

  test.each([
    ['four joints', [[0.25, 0.25, 0.25, 0.25]], 1.5],
    [
      'eight',
      [
        [0.5, 0, 0, 0],
        [0, 0, 0, 0.5],
      ],
      3.5,
    ],
    [
      'twelve',
      [
        [0, 0, 0, 0],
        [0.5, 0, 0, 0],
        [0, 0, 0.5, 0],
      ],
      7,
    ],
    [
      'weights that add up to 2',
      [
        [0, 1, 0, 0],
        [0, 1, 0, 0],
      ],
      3,
    ],
  ])('is posed by %s, and not by its own node', async (_, weights, x) => {
    expect(
      await boxesOf(
        read(
          'a.gltf',
          skinnedGltf(weights, (joint) => [joint, 0, 0]),
        ),
      ),
    ).toEqual([moved(x)]);
  });

  test("is morphed before it is skinned, and leaves the node's children in place", async () => {
    const json = JSON.parse(skinnedGltf([[0, 1, 0, 0]], (joint) => [joint, 0, 0]));
    json.meshes = [{ primitives: [{ ...json.meshes[0].primitives[0], targets: TARGETS }], weights: [1] }, ...mesh({})];
    json.nodes[0].children = [json.nodes.push({ mesh: 1 }) - 1];
    expect(await boxesOf(read('a.gltf', JSON.stringify(json)))).toEqual([moved(11), moved(50)]);
  });

  test('is refused as version 1.0', async () => {
    await expectRefusal(fixture('version-1.gltf'), /^it is glTF 1.0/);
    await expectRefusal(read('a.glb', glb(1)), /^it is glTF 1.0/);
  });

  test.each([
    ['other JSON', '[1, 2]', /no asset.version/],
    ['a stray comma', gltf().replace('"2.0"', '"2.0",'), /valid JSON/],
    ['half its JSON', gltf().slice(0, 30), /cut off: its JSON/],
    ['half its binary data', glb().subarray(0, -20), /cut off: it has \d+ of \d+ bytes/],
    ['a required extension that is not read', gltf({ extensionsRequired: ['ACME_packing'] }), /requires ACME_packing/],
    ['a buffer with no data', gltf({ buffers: [{ byteLength: 36 }] }), /buffer 0 has no data/],
    ['an accessor past its view', gltf().replace('"count": 3', '"count": 9'), /not valid glTF/],
    ['a view past its buffer', gltf({ buffers: [embedded(DATA.subarray(0, 34))] }), /view 0 reaches past/],
    ['a default scene that it lacks', gltf({ scene: 3 }), /no scene 3/],
    [
      'a node with two parents',
      gltf({ nodes: [{ children: [1, 2] }, { children: [2] }, { mesh: 0 }] }),
      /node 2 .* twice/,
    ],
    [
      'skinned lines',
      gltf({ nodes: [{ mesh: 0, skin: 0 }], meshes: mesh({ mode: LINE_STRIP }) }),
      /node 0 skins lines/,
    ],
    ['a CESIUM_RTC with no center', gltf({ extensions: { CESIUM_RTC: {} } }), /CESIUM_RTC is not three numbers/],
    [
      'a joint that its skin lacks',
      skinnedGltf([[0, 1, 0, 0]], () => [0, 0, 0], { skins: [{ joints: [1] }] }),
      /joint 1, but its skin has 1/,
    ],
    ['a scale beyond float32', gltf({ nodes: [{ mesh: 0, scale: [1e39, 1, 1] }] }), /transform/],
  ])('is refused with %s', (_, contents, cause) => expectRefusal(read('a.gltf', contents), cause));

  test('is refused with a short buffer beside it', () =>
    expectRefusal(read('a.gltf', gltf(external), DATA.subarray(0, 40)), /buffer data.bin is cut off: it has 40 of/));

  test.each([
    ['data.bin', /buffer data.bin is missing/],
    ['../data.bin', /outside the model's folder/],
  ])('is refused when %s cannot be fetched', async (uri, cause) => {
    onTestFinished(() => vi.unstubAllGlobals());
    const text = gltf({ buffers: [{ uri, byteLength: 36 }] });
    vi.stubGlobal('location', { href: 'http://127.0.0.1/' });
    vi.stubGlobal('fetch', async (url) => new Response(text, { status: `${url}`.endsWith('.gltf') ? 200 : 404 }));
    await expectRefusal(fetchModel('/files/a.gltf', 'a.gltf'), cause);
  });
});

test('reads each real mesh as one part with its reference box', async (context) => {
  needsData(context);
  const { meshes } = JSON.parse(readFileSync(`${dataFolder}/meshes/reference.json`, 'utf8'));
  for (const { file, aabb } of meshes) {
    const boxes = await boxesOf(read(file, readFileSync(`${dataFolder}/meshes/${file}`)));
    expect(boxes, file).toEqual([aabb.map((value) => expect.closeTo(value, 3))]);
  }
});
