import { createCuller, createFitter, createPairFinder, createTransformer, frustumFromMatrix } from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { upload } from './gpu.js';
import { aabbs, cube, IDENTITY } from './shapes.js';

const times = (count, item) => Array.from({ length: count }, (_, k) => item(k));
const chain = (count) => aabbs(...times(count, (k) => cube(k, k + 1))).data;
const everything = frustumFromMatrix(mat4.ortho(-99, 99, -99, 99, -99, 99));

/** Each pass on a chain of touching unit cubes. `answerOf` turns its results back into the length of the chain. */
export const PASSES = [
  {
    name: 'fitter',
    create: createFitter,
    options: { kind: 'aabb', maxMeshes: 8, maxVertices: 50 },
    capacity: 'maxMeshes',
    main: 'positions',
    inputsFor: (count, put = upload) => ({
      positions: put(chain(count)),
      meshes: times(count, (k) => ({ first: 2 * k, count: 2 })),
    }),
    answerOf: ({ volumes }) => volumes.data.at(-1) ?? 0,
  },
  {
    name: 'transformer',
    create: createTransformer,
    options: { kind: 'aabb', maxObjects: 8 },
    capacity: 'maxObjects',
    main: 'volumes',
    inputsFor: (count, put = upload) => ({
      volumes: put(chain(count)),
      matrices: put(Float32Array.from(times(count, () => [...IDENTITY]).flat())),
      count,
    }),
    answerOf: ({ volumes }) => volumes.data.at(-1) ?? 0,
  },
  {
    name: 'pair finder',
    create: createPairFinder,
    options: { kind: 'aabb', maxObjects: 8, maxPairs: 8 },
    capacity: 'maxObjects',
    main: 'volumes',
    inputsFor: (count, put = upload) => ({ volumes: put(chain(count)), count }),
    answerOf: ({ pairs }) => (pairs.length > 0 ? pairs.length / 2 + 1 : 0),
  },
  {
    name: 'culler',
    create: createCuller,
    options: { kind: 'aabb', maxObjects: 8 },
    capacity: 'maxObjects',
    main: 'volumes',
    inputsFor: (count, put = upload) => ({ volumes: put(chain(count)), count, views: [everything] }),
    answerOf: ({ visible }) => visible[0].length,
  },
];
