import {
  createCuller,
  createFitter,
  createNearestFinder,
  createNeighborFinder,
  createPairFinder,
  createRayCaster,
  createTransformer,
  createTree,
  frustumFromMatrix,
} from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { submit, upload as uploadOn } from '../../verify/device.js';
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

/** Makes a pass bring its own tree, over one box that holds the whole chain. */
const withTree = (create) => async (device, options) => {
  const pass = await create(device, options);
  const tree = await createTree(device, { kind: 'aabb', maxObjects: 1 });
  const volumes = uploadOn(device, aabbs(cube(0, 99)).data);
  submit(device, (encoder) => tree.encode(encoder, { volumes, count: 1 }));
  return {
    ...pass,
    encode: (encoder, inputs) => pass.encode(encoder, { ...inputs, tree }),
    destroy() {
      for (const owned of [pass, tree, volumes.buffer]) owned.destroy();
    },
  };
};

const found = ({ ids }) => ids.filter((id) => id === 0).length;

/** The passes that search a tree, likewise. */
export const QUERY_PASSES = [
  {
    name: 'ray caster',
    create: withTree(createRayCaster),
    options: { kind: 'aabb', maxRays: 8 },
    capacity: 'maxRays',
    main: 'rays',
    inputsFor: (count, put = upload) => ({
      rays: put(Float32Array.from(times(count, (k) => [k, 1, -1, 0, 0, 0, 1, 9]).flat())),
      count,
    }),
    answerOf: found,
  },
  {
    name: 'nearest finder',
    create: withTree(createNearestFinder),
    options: { kind: 'aabb', maxPoints: 8, k: 1 },
    capacity: 'maxPoints',
    main: 'points',
    inputsFor: (count, put = upload) => ({ points: put(new Float32Array(3 * count)), count }),
    answerOf: found,
  },
  {
    name: 'neighbor finder',
    create: withTree(createNeighborFinder),
    options: { kind: 'aabb', maxObjects: 8, maxNeighbors: 8 },
    capacity: 'maxObjects',
    main: 'volumes',
    inputsFor: (count, put = upload) => ({ volumes: put(chain(count)), count }),
    answerOf: found,
  },
];
