// No kernel indexes a buffer past its end, even when its input fills every buffer exactly.
import { describe, expect, test } from 'vitest';
import * as gpu from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { staysInBounds } from '../../verify/instruments/bounds.js';
import { createRandom } from '../../verify/scenes/random.js';
import {
  cloudMesh,
  sceneCamera,
  sceneMatrices,
  sceneRays,
  sceneVolumes,
  TUNINGS,
  worldSide,
} from '../../verify/scenes/standard.js';
import { emptyTexture } from '../helpers/depth.js';
import { device, submit, upload } from '../helpers/gpu.js';

const COUNTS = [0, 1, 1024, 1027, 4096];
const idsBelow = (count, limit = count) => Uint32Array.from({ length: count }, (_, id) => id % limit);

async function once(creating, inputs) {
  const pass = await creating;
  submit((encoder) => pass.encode(encoder, inputs));
  await pass.readStatus().finally(pass.destroy);
}

/** Each takes the checking device, a count and a tuning. */
const WORK = {
  async culling(on, count, tuning) {
    const views = [sceneCamera(worldSide(count + 1)), mat4.ortho(-999, 999, -999, 999, -999, 999)].map((matrix) =>
      gpu.frustumFromMatrix(matrix, { reversedDepth: false }),
    );
    const pyramid = await gpu.createDepthPyramid(on, { maxWidth: 33, maxHeight: 17, tuning });
    submit((encoder) => pyramid.encode(encoder, { depth: emptyTexture([33, 17]), view: views[0] }));
    const draws = [{ indexCount: 3, capacity: 64 }, { indexCount: 3 }];
    const options = { kind: 'sphere', maxObjects: count, maxViews: 2, classify: true, occlusion: true, tuning };
    await once(gpu.createDrawCuller(on, { ...options, draws, offsetsInShader: true }), {
      volumes: upload(sceneVolumes('sphere', 'uniform', count).data),
      count,
      views,
      drawIndex: upload(idsBelow(count, 3)),
      pyramids: [pyramid, null],
    });
    pyramid.destroy();
  },
  async packing(on, count, tuning) {
    const inputs = { ids: upload(idsBelow(count)), count, items: upload(idsBelow(count >> 1)) };
    await once(gpu.createPacker(on, { maxIds: count, itemBytes: 4, tuning }), inputs);
  },
  async fitting(on, count, tuning) {
    const random = createRandom(count);
    const positions = cloudMesh(random, count);
    for (const kind of ['sphere', 'obb']) await gpu.fitBounds(on, [positions, new Float32Array(0)], { kind, tuning });
    const local = await gpu.fitElements(
      on,
      positions,
      { indices: idsBelow(count), corners: 1 },
      { kind: 'aabb', tuning },
    );
    await gpu.transformBounds(on, local, sceneMatrices(random, count, 9), { tuning });
    const indexed = {
      positions: upload(positions),
      vertexCount: count >> 1,
      indices: upload(idsBelow(count)),
      indexFormat: 'uint32',
    };
    await once(gpu.createFitter(on, { kind: 'aabb', maxMeshes: 1, maxVertices: count, tuning }), {
      ...indexed,
      meshes: [{ first: 0, count }],
    });
  },
  async pairing(on, count, tuning) {
    const inputs = { volumes: upload(sceneVolumes('sphere', 'uniform', count).data), count };
    for (const maxPairs of [64, 16 * count]) {
      const finder = await gpu.createPairFinder(on, {
        kind: 'sphere',
        maxObjects: count,
        maxAgainst: 0,
        maxPairs,
        tuning,
      });
      submit((encoder) => finder.encode(encoder, inputs));
      await once(gpu.createPairTracker(on, { maxPairs, tuning }), finder);
      finder.destroy();
    }
  },
  async querying(on, count, tuning) {
    const volumes = sceneVolumes('sphere', 'uniform', count);
    const rays = sceneRays(count, worldSide(count));
    await gpu.castRays(on, volumes, rays, { tuning });
    await gpu.findNearest(
      on,
      volumes,
      rays.filter((_, at) => at % 8 < 3),
      { k: 2, tuning },
    );
    await gpu.findNeighbors(on, volumes, { tuning });
  },
};

describe.each(TUNINGS)('%s tuning', (tuning) => {
  test.each(Object.keys(WORK))('%s stays within its buffers', async (name) => {
    const verdicts = await staysInBounds(device, async (checking) => {
      for (const count of COUNTS) await WORK[name](checking, count, tuning);
    });
    expect(Object.keys(verdicts).length).toBeGreaterThan(1);
    expect(Object.keys(verdicts).filter((kernel) => !verdicts[kernel])).toEqual([]);
  });
});
