const FACES = [
  [1, 3, 4, 2],
  [5, 6, 8, 7],
  [1, 2, 6, 5],
  [3, 7, 8, 4],
  [1, 5, 7, 3],
  [2, 4, 8, 6],
];

/** An OBJ file of three unit cubes, of which `left` and `right` overlap. */
export const TWO_CUBES_AND_ONE_APART = Object.entries({ left: 0, right: 0.5, apart: 3 })
  .flatMap(([name, x], cube) => [
    `o ${name}`,
    ...[0, 1, 2, 3, 4, 5, 6, 7].map((corner) => `v ${x + (corner & 1)} ${(corner >> 1) & 1} ${corner >> 2}`),
    ...FACES.map((face) => `f ${face.map((vertex) => vertex + 8 * cube).join(' ')}`),
  ])
  .join('\n');

/** An OBJ file with its vertices moved, and written to the millimetre. */
export function movedObj(text, offset) {
  const move = (value, k) => (Number(value) + offset[k]).toFixed(3);
  return text.replace(/^v (.*)$/gm, (_, values) => `v ${values.split(' ').map(move).join(' ')}`);
}

/** Two OBJ files as one. */
export function joinedObj(first, second) {
  const count = first.match(/^v /gm).length;
  return `${first}\n${second.replace(/^f .*$/gm, (face) => face.replace(/\d+/g, (index) => Number(index) + count))}`;
}

/** What takes site-utm.obj to the origin. */
export const FROM_SITE = [-412345, -5612345, -30];
