// Small OBJ and STL files as different programs save them. A box is the minimum and maximum of one object.

/** Two triangles that reach from the origin to (2,3,4). */
export const BOX = [0, 0, 0, 2, 3, 4];
const TRIANGLES = [
  [0, 0, 0, 2, 0, 0, 0, 3, 0],
  [0, 0, 0, 2, 0, 0, 0, 0, 4],
];
/** The box of each triangle alone. */
const [BASE, SIDE] = [
  [0, 0, 0, 2, 3, 0],
  [0, 0, 0, 2, 0, 4],
];

export const VERTICES = 'v 0 0 0\nv 2 0 0\nv 0 3 0\nv 0 0 4\n';
export const OBJ = `${VERTICES}f 1 2 3\nf 1 2 4\n`;

export function solid(name, triangles = TRIANGLES) {
  const facets = triangles.map((triangle) => {
    const vertices = [0, 3, 6].map((at) => `vertex ${triangle.slice(at, at + 3).join(' ')}\n`);
    return `facet normal 0 0 1\nouter loop\n${vertices.join('')}endloop\nendfacet\n`;
  });
  return `solid ${name}\n${facets.join('')}endsolid ${name}\n`;
}
export const STL = solid('part');

export function binaryStl(header, { count = TRIANGLES.length, tail = '' } = {}) {
  const facets = TRIANGLES.flatMap((triangle) => [
    Buffer.from(Float32Array.of(0, 0, 1, ...triangle).buffer),
    Buffer.alloc(2),
  ]);
  const start = [Buffer.from(header.padEnd(80)), Buffer.from(Uint32Array.of(count).buffer)];
  return Buffer.concat([...start, ...facets, Buffer.from(tail)]);
}

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const twoSolids = (first, second) => solid(first, [TRIANGLES[0]]) + solid(second, [TRIANGLES[1]]);

/** Ways to save a text that leave its meaning alone. */
export const SPELLINGS = {
  'a byte order mark': (text) => `\ufeff${text}`,
  'little-endian UTF-16': utf16,
  'big-endian UTF-16': (text) => utf16(text).swap16(),
  'CR line ends': (text) => text.replaceAll('\n', '\r'),
  'CRLF line ends': (text) => text.replaceAll('\n', '\r\n'),
  'blank lines': (text) => `\n${text.replaceAll('\n', '\n\n')}`,
  'no last line end': (text) => text.trimEnd(),
  tabs: (text) => text.replaceAll(' ', '\t'),
  'no-break spaces': (text) => text.replaceAll(' ', '\u00a0'),
  'spaces around each line': (text) => text.replace(/^.+$/gm, '       $&  '),
  'upper case': (text) => text.toUpperCase(),
  'signs and exponents': (text) => text.replace(/2 0 0/g, '+.2E+001 -0. 0e0'),
  'decimal commas': (text) => text.replace('2 0 0', '0,2e1 0,0 0,000').replace('3 0', '3,000 0'),
  'an end-of-file mark': (text) => `${text}\x1a`,
  'zero bytes at the end': (text) => `${text}\0\0\0`,
};

export const OBJ_FORMS = [
  ['continued lines', `${VERTICES.replace('v 0 3', 'v 0 \\\n3')}f 1 2\\\r\n3\nf 1 \\ \n 2 4`, [BOX]],
  ['a comment that ends in a backslash', `# from C:\\models\\\n${OBJ}`, [BOX]],
  ['negative indices', `${VERTICES}f -4 -3 -2\nf -4 -3 -1\nv 9 9 9`, [BOX]],
  ['a quad', `${VERTICES}f 1 2 3 4`, [BOX]],
  ['a face of two vertices', `${VERTICES}f 1 4\nf 1 2 3`, [BOX]],
  ['texture and normal indices', `${VERTICES}vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1\nf 1//1 2//1 4//1`, [BOX]],
  ['indices of normals that it lacks', `${VERTICES}f 1//1 2//2 3//3\nf 1/7 2/7 4/7`, [BOX]],
  ['faces before their vertices', `f 1 2 3\nf 1 2 4\n${VERTICES}`, [BOX]],
  ['a line after a face', `${VERTICES}f 1 2 3\nl 1 4`, [BOX]],
  ['a point before a face', `${VERTICES}p 4\nf 1 2 3`, [BOX]],
  ['a polyline', `${VERTICES}l 1 2 3 4`, [BOX]],
  ['vertex colours', OBJ.replace(/^v .*/gm, '$& 0.5 0.5 1'), [BOX]],
  ['vertex colours with alpha', OBJ.replace(/^v .*/gm, '$& 0.5 0.5 1 1'), [BOX]],
  ['vertex weights', OBJ.replace(/^v .*/gm, '$& 0.5'), [BOX]],
  ['only vertices', VERTICES, [BOX]],
  ['only vertices, in two objects', 'o a\nv 0 0 0\nv 2 3 0\no b\nv 0 0 0\nv 2 0 4', [BASE, SIDE]],
  ['a mesh and a point cloud', `o a\nv 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\no b\nv 0 0 0\nv 2 0 4`, [BASE, SIDE]],
  ['a vertex that no face uses', `${OBJ}v 9 9 9`, [BOX]],
  ['materials from a missing file', `mtllib gone.mtl\n${VERTICES}usemtl a\nf 1 2 3\nusemtl b\nf 1 2 4`, [BOX]],
  ['materials in an object', `o a\n${VERTICES}usemtl a\nf 1 2 3\nusemtl b\nf 1 2 4`, [BOX]],
  ['display statements', `${VERTICES}s 1\nlod 3\nf 1 2 3\ns off\nmg 1 0.5\nf 1 2 4`, [BOX]],
  ['two groups', `${VERTICES}g a\nf 1 2 3\ng b\nf 1 2 4`, [BASE, SIDE]],
  ['two groups in an object', `o all\n${VERTICES}g a\nf 1 2 3\ng b\nf 1 2 4`, [BASE, SIDE]],
  ['a group that is taken up again', `${VERTICES}g a\nf 1 2 2\ng b\nf 1 2 4\ng a\nf 1 2 3`, [BASE, SIDE]],
  ['the same group name in two objects', `${VERTICES}o a\ng x\nf 1 2 3\no b\ng x\nf 1 2 4`, [BASE, SIDE]],
  ['two objects of one name', `${VERTICES}o a\nf 1 2 3\no a\nf 1 2 4`, [BASE, SIDE]],
  ['two objects with no name', `${VERTICES}o\nf 1 2 3\no\nf 1 2 4`, [BASE, SIDE]],
  ['names that begin alike', `${VERTICES}o part 1\nf 1 2 3\no part 2\nf 1 2 4`, [BASE, SIDE]],
  ['group names with a hash sign', `${VERTICES}g bolt #1\nf 1 2 3\ng bolt #2\nf 1 2 4`, [BASE, SIDE]],
  ['group names in Latin-1', Buffer.from(`${VERTICES}g ä\nf 1 2 3\ng ö\nf 1 2 4`, 'latin1'), [BASE, SIDE]],
  ['a surface', `${VERTICES}cstype rat bspline\ndeg 1 1\nsurf 0 9 0 9 1 2 3 4\nparm u 0 0 9 9\nend`, [BOX]],
  ['its vertices in a group of their own', `g default\n${VERTICES}g a\nf 1 2 3\ng b\nf 1 2 4`, [BASE, SIDE]],
];

export const STL_FORMS = [
  ['two solids of one name', twoSolids('a', 'a'), [BASE, SIDE]],
  ['two solids with no name', twoSolids('', ''), [BASE, SIDE]],
  ['keywords in its names', twoSolids('facet vertex 7 7 7', 'endsolid solid'), [BASE, SIDE]],
  ['an empty solid first', solid('none', []) + STL, [BOX]],
  ['normals that are not numbers', STL.replaceAll('0 0 1', '-1.#IND00 nan 0'), [BOX]],
  ['no normals', STL.replaceAll(' normal 0 0 1', ''), [BOX]],
  ['everything on one line', STL.replaceAll('\n', ' '), [BOX]],
  ['"end solid" in two words', STL.replace(/^end/gm, 'end '), [BOX]],
  ['a name padded with zero bytes', solid('part\0\0\0'), [BOX]],
  ['binary data', binaryStl('part'), [BOX]],
  ['binary data under a header that begins with "solid"', binaryStl('solid part'), [BOX]],
  ['bytes after its binary data', binaryStl('part', { tail: '\r\n' }), [BOX]],
  ['padding after its binary data', binaryStl('part', { tail: '\0'.repeat(100) }), [BOX]],
  ['a "solid" header and bytes after its binary data', binaryStl('solid part', { tail: 'endsolid\n' }), [BOX]],
];
