// The scalar geometry's cases, which the TypeScript and the WGSL versions must both pass.
import { mat3d, quatd } from 'wgpu-matrix';

// biome-ignore format: a case to a line
export const CUBICS = [
  [[1, -6, 11, -6], [1, 2, 3]],
  [[1, -4, 5, -2], [1, 1, 2]],
  [[1, -5, 8, -4], [1, 2, 2]],
  [[1, -6, 12, -8], [2, 2, 2]],
  [[1, 0, 1, -2], [1]],
  [[0, 1, -3, 2], [1, 2]],
  [[0, 1, -2, 1], [1, 1]],
  [[0, 1, 0, 1], []],
  [[0, 0, 2, -1], [0.5]],
  [[0, 0, 0, 1], []],
  [[0, 0, 0, 0], []],
  [[-2, 0, 0, 0], [0, 0, 0]],
  [[1, 0, -1, 0], [-1, 0, 1]],
];

/** Symmetric matrices, diagonal and turned, with their eigenvalues. */
export const SYMMETRIC = [
  [3, 2, 1],
  [4, 1, 1],
  [2, 2, 2],
  [5, 0, 0],
  [0, 0, 0],
  [1, -2, -2],
].flatMap((spectrum) =>
  [1, 1e20, 1e-20].flatMap((scale) =>
    [quatd.identity(), quatd.fromEuler(0.3, -1.1, 2, 'xyz')].map((rotation) => {
      const [axes, values] = [mat3d.fromQuat(rotation), spectrum.map((value) => value * scale)];
      const entry = ([i, j]) =>
        values.reduce((sum, value, k) => sum + value * axes[4 * ((k + 1) % 3) + i] * axes[4 * ((k + 1) % 3) + j], 0);
      return {
        matrix: [
          [0, 0],
          [0, 1],
          [0, 2],
          [1, 1],
          [1, 2],
          [2, 2],
        ].map(entry),
        values,
      };
    }),
  ),
);

/** The largest error in A v = λ v, relative to the largest λ, or in the vectors being a right-handed orthonormal basis. */
export function eigenError([xx, xy, xz, yy, yz, zz], { values, vectors }, expected) {
  const largest = Math.max(...expected.map(Math.abs)) || 1;
  const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  const rows = [
    [xx, xy, xz],
    [xy, yy, yz],
    [xz, yz, zz],
  ];
  const errors = vectors.flatMap((v, k) => [
    (values[k] - expected[k]) / largest,
    ...rows.map((row, r) => (dot(row, v) - values[k] * v[r]) / largest),
    ...vectors.map((other, j) => dot(v, other) - Number(j === k)),
  ]);
  return Math.max(...errors.map(Math.abs), Math.abs(mat3d.determinant(mat3d.create(...vectors.flat())) - 1));
}

const point = (s, t) => ({ type: 'point', s, t });
const FOUR = [
  [0, 0],
  [4, 0],
];

/** A name, the function, its arguments and its answer. */
// biome-ignore format: a case to a line
export const MEETINGS = [
  ['crossing lines', 'intersectLines2', [[0, 0], [2, 0], [1, -3], [0, 1]], point(0.5, 3)],
  ['parallel lines', 'intersectLines2', [[0, 0], [1, 2], [1, 0], [2, 4]], { type: 'parallel' }],
  ['coincident lines', 'intersectLines2', [[0, 0], [1, 2], [3, 6], [-2, -4]], { type: 'coincident' }],
  ['a point on a line', 'intersectLines2', [[1, 2], [0, 0], [0, 0], [2, 4]], { type: 'coincident' }],
  ['two points', 'intersectLines2', [[1, 2], [0, 0], [0, 0], [0, 0]], { type: 'parallel' }],
  ['a corner', 'intersectSegments2', [...FOUR, [4, 0], [4, 2]], point(1, 0)],
  ['an overlap', 'intersectSegments2', [...FOUR, [3, 0], [9, 0]], { type: 'overlap', s0: 0.75, s1: 1 }],
  ['a gap', 'intersectSegments2', [...FOUR, [5, 0], [9, 0]], { type: 'none' }],
  ['a point second', 'intersectSegments2', [...FOUR, [1, 0], [1, 0]], point(0.25, 0)],
  ['end to end', 'intersectSegments2', [...FOUR, [9, 0], [4, 0]], point(1, 1)],
  ['a point first', 'intersectSegments2', [[1, 0], [1, 0], ...FOUR], point(0, 0.25)],
  ['two points', 'intersectSegments2', [[1, 1], [1, 1], [1, 1], [1, 1]], point(0, 0)],
  ['side by side', 'intersectSegments2', [[0, 0], [4, 4], [1, 0], [4, 3]], { type: 'none' }],
  ['skew lines', 'intersectLines3', [[0, 0, 0], [1, 0, 0], [2, -3, 5], [0, 1, 0]], { type: 'skew', s: 2, t: 3, distance: 5 }],
  ['lines that meet but for rounding', 'intersectLines3', [[0.1, 0.2, 0.3], [0.3, 0.1, 0.7], [0.2, 0.9, 0.1], [0.2, -0.6, 0.9]], { ...point(1, 1), distance: 0 }],
  ['rounded directions', 'intersectLines3', [[0, 0, 0], [0.1, 0.2, 0.3], [0.3, 0.6, 0.9], [0.7, 1.4, 2.1]], { type: 'coincident' }],
];

// biome-ignore format: a case to a line
export const CLOSEST = [
  [[[6, 3, 4], [0, 0, 0], [2, 0, 0]], { t: 3, point: [6, 0, 0], distance: 5 }],
  [[[0, 3, 4], [0, 0, 0], [0, 0, 0]], { t: 0, point: [0, 0, 0], distance: 5 }],
];

// biome-ignore format: a case to a line
export const THREE_PLANES = [
  [[[1e-17, 1, 0, -2], [2, 1e-17, 0, -2], [0, 0, 5, -15]], [1, 2, 3]],
  [[[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, -1]], null],
  [[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]], null],
];

export const UNITS = [1, 2 ** -40, 2 ** 40];
