// Every kind of search on a level that many worlds share, with the worlds and without, for the tests and the benchmark.
import * as gpu from 'webgpu-broadphase';
import { expectSame, fail } from '../checks/common.js';
import { pairKeys } from '../checks/pairs.js';
import { checkHits, checkNearest } from '../checks/queries.js';
import { submit } from '../device.js';
import type { sharedLevel, WorldSet } from '../scenes/worlds.js';

export interface Workshop {
  device: GPUDevice;
  tuning?: gpu.Tuning;
  keep<T extends { destroy(): void }>(owned: T): T;
  upload(data: Float32Array | Uint32Array): gpu.Span;
}

/** `run` does all that a frame would, a tree's build included. `check` judges an answer with worlds, given one without. */
export interface Comparison<Answer = unknown> {
  run(withWorlds: boolean): Promise<Answer>;
  check(found: Answer, withoutWorlds: Answer): void;
}

type Scene = ReturnType<typeof sharedLevel>;
type Prepare = (shop: Workshop, scene: Scene) => Promise<Comparison>;

const CHECKED_QUERIES = 40;
const ROOM_FOR_EACH = 16;

function inputsOf({ upload }: Workshop, { volumes, worlds }: WorldSet) {
  const [plain, span] = [{ volumes: upload(volumes.data), count: worlds.length }, upload(worlds)];
  return (withWorlds: boolean) => (withWorlds ? { ...plain, worlds: span } : plain);
}

function checkWithin(first: WorldSet, second: WorldSet) {
  const share = (a: number, b: number) => a === b || a === gpu.EVERY_WORLD || b === gpu.EVERY_WORLD;
  return (found: Uint32Array, all: Uint32Array) => {
    const wanted = all.filter((_, at) => share(first.worlds[all[at & ~1]], second.worlds[all[at | 1]]));
    if (wanted.length === 0) fail('the scene has no pairs');
    expectSame('The search with worlds', pairKeys(found), pairKeys(wanted));
  };
}

function sizesFor({ tuning }: Workshop, { all }: Scene) {
  return { kind: 'aabb', maxObjects: all.worlds.length, tuning } as const;
}

const oneSet: Prepare = async (shop, scene) => {
  const sizes = sizesFor(shop, scene);
  const options = { ...sizes, maxAgainst: 0, maxPairs: ROOM_FOR_EACH * sizes.maxObjects };
  const [finder, set] = [shop.keep(await gpu.createPairFinder(shop.device, options)), inputsOf(shop, scene.all)];
  async function run(withWorlds: boolean) {
    submit(shop.device, (encoder) => finder.encode(encoder, set(withWorlds)));
    return (await finder.read()).pairs;
  }
  return { run, check: checkWithin(scene.all, scene.all) };
};

/** The first set has no `worlds` at all if it is the level. */
const twoSets =
  (way: 'against' | 'static' | 'tree', first: 'level' | 'all'): Prepare =>
  async (shop, scene) => {
    const { device, keep } = shop;
    const sizes = sizesFor(shop, scene);
    const maxStatic = way === 'static' ? sizes.maxObjects : undefined;
    const finder = keep(
      await gpu.createPairFinder(device, { ...sizes, maxStatic, maxPairs: ROOM_FOR_EACH * sizes.maxObjects }),
    );
    const tree = way === 'tree' && keep(await gpu.createTree(device, sizes));
    const [queries, targets] = [scene[first], scene.all].map((set) => inputsOf(shop, set));
    async function run(withWorlds: boolean) {
      const second: { volumes: gpu.Span; count: number; worlds?: gpu.Span } = targets(withWorlds);
      submit(device, (encoder) => {
        const inputs = queries(withWorlds && first !== 'level');
        if (tree) tree.encode(encoder, second);
        if (maxStatic) finder.setStatic(encoder, second);
        const against = { against: second.volumes, againstCount: second.count, againstWorlds: second.worlds };
        finder.encode(encoder, { ...inputs, ...(way === 'against' && against), ...(tree && { against: tree }) });
      });
      const { pairs, staticPairs } = await finder.read();
      return staticPairs ?? pairs;
    }
    return { run, check: checkWithin(scene[first], scene.all) };
  };

const neighbors =
  (hasQueries: boolean): Prepare =>
  async (shop, scene) => {
    const { device, keep } = shop;
    const sizes = sizesFor(shop, scene);
    const tree = keep(await gpu.createTree(device, sizes));
    const finder = keep(
      await gpu.createNeighborFinder(device, { ...sizes, maxNeighbors: ROOM_FOR_EACH * sizes.maxObjects }),
    );
    const set = inputsOf(shop, scene.all);
    function run(withWorlds: boolean) {
      submit(device, (encoder) => {
        tree.encode(encoder, set(withWorlds));
        finder.encode(encoder, { tree, ...(hasQueries && set(withWorlds)) });
      });
      return finder.read();
    }
    const check = (found: gpu.Neighbors, all: gpu.Neighbors) =>
      checkWithin(scene.all, scene.all)(pairsIn(found), pairsIn(all));
    return { run, check };
  };

function pairsIn({ offsets, ids }: gpu.Neighbors): Uint32Array {
  const pairs = new Uint32Array(2 * ids.length);
  for (let id = 0; id + 1 < offsets.length; id++)
    for (let at = offsets[id]; at < offsets[id + 1]; at++) pairs.set([id, ids[at]], 2 * at);
  return pairs;
}

/** Of every four queries, `inEveryWorld` are. If all are, they get no `queryWorlds`. */
const sensors =
  (what: 'rays' | 'nearest', inEveryWorld: number): Prepare =>
  async (shop, scene) => {
    const { device, keep, upload, tuning } = shop;
    const [count, k] = [scene.level.worlds.length, 5];
    const { rays, points, ...own } = scene.sensors(count);
    const worlds = own.worlds.map((world, query) => (query % 4 < inEveryWorld ? gpu.EVERY_WORLD : world));
    const tree = keep(await gpu.createTree(device, sizesFor(shop, scene)));
    const caster = what === 'rays' && keep(await gpu.createRayCaster(device, { kind: 'aabb', maxRays: count, tuning }));
    const finder =
      !caster && keep(await gpu.createNearestFinder(device, { kind: 'aabb', maxPoints: count, k, tuning }));
    const [set, queries, queryWorlds] = [inputsOf(shop, scene.all), upload(caster ? rays : points), upload(worlds)];
    async function run(withWorlds: boolean) {
      const inputs = { tree, count, ...(withWorlds && inEveryWorld < 4 && { queryWorlds }) };
      submit(device, (encoder) => {
        tree.encode(encoder, set(withWorlds));
        if (caster) caster.encode(encoder, { ...inputs, rays: queries });
        if (finder) finder.encode(encoder, { ...inputs, points: queries });
      });
      return ((caster || finder) as gpu.RayCaster | gpu.NearestFinder).read();
    }
    function check({ ids, distances }: gpu.Found): void {
      const front = <T extends Float32Array | Uint32Array>(all: T) =>
        all.subarray(0, (all.length / count) * CHECKED_QUERIES) as T;
      const [found, options] = [
        { ids: front(ids), distances: front(distances) },
        { worlds: scene.all.worlds, queryWorlds: front(worlds) },
      ];
      if (caster) checkHits(found, scene.all.volumes, front(rays), options);
      else checkNearest(found, scene.all.volumes, front(points), { ...options, k });
    }
    return { run, check };
  };

export const SHARED_LEVEL_SEARCHES: Record<string, Prepare> = {
  'one set': oneSet,
  'two sets': twoSets('against', 'all'),
  'two sets, the level first': twoSets('against', 'level'),
  'a static set': twoSets('static', 'all'),
  'a shared tree': twoSets('tree', 'all'),
  'a shared tree, the level first': twoSets('tree', 'level'),
  neighbours: neighbors(false),
  'neighbours of a second set': neighbors(true),
  'rays in one world': sensors('rays', 0),
  'rays in one world or all': sensors('rays', 1),
  'rays in every world': sensors('rays', 4),
  'nearest in one world': sensors('nearest', 0),
  'nearest in one world or all': sensors('nearest', 1),
};
