// Many small worlds at the same coordinates, as in training runs.
import { EVERY_WORLD, type Volumes } from 'webgpu-broadphase';
import { createRandom } from './random.js';

const SIDE = 6;

/**
 * Unit boxes in shuffled order, and last a floor for all. `together` has every world in one place; `apart` has the same boxes
 * with each world moved to a place of its own, so that it needs no `worlds` to give the same pairs.
 */
export function manyWorlds(worldCount: number, bodies: number, idOf = (world: number) => world) {
  const random = createRandom(11);
  const count = worldCount * bodies;
  const ranks = Array.from({ length: count }, (_, k) => ({ world: k % worldCount, place: random.below(2 ** 30) }));
  const order = ranks.sort((a, b) => a.place - b.place).map(({ world }) => world);
  const across = Math.ceil(Math.sqrt(worldCount));
  // On a lattice, so that moving a world rounds nothing.
  const corners = order.map(() => [0, 1, 2].map(() => random.below(256 * SIDE) / 256));
  const floor = [-1, -1, -1, 2 * SIDE * across, 0.1, 2 * SIDE * across];
  const boxesWith = (spacing: number): Volumes => {
    const data = new Float32Array(6 * count + 6);
    for (const [id, [x, y, z]] of corners.entries()) {
      const lo = [x + spacing * (order[id] % across), y, z + spacing * Math.floor(order[id] / across)];
      data.set([...lo, ...lo.map((start) => start + 1)], 6 * id);
    }
    data.set(floor, 6 * count);
    return { kind: 'aabb', data };
  };
  return {
    together: boxesWith(0),
    apart: boxesWith(2 * SIDE),
    worlds: Uint32Array.from([...order.map(idOf), EVERY_WORLD]),
  };
}

export interface WorldSet {
  volumes: Volumes;
  worlds: Uint32Array;
}

/** A floor of unit boxes that all worlds share, with the unit boxes of each world strewn over the whole of it. */
export function sharedLevel(tiles: number, worldCount: number, bodiesInAWorld: number) {
  const random = createRandom(12);
  const across = Math.ceil(Math.sqrt(tiles));
  const [pitch, height] = [1.125, 8];
  const side = pitch * across;
  const setOf = (boxes: { lo: number[]; world: number }[]): WorldSet => ({
    volumes: {
      kind: 'aabb',
      data: Float32Array.from(boxes.flatMap(({ lo }) => [...lo, ...lo.map((start) => start + 1)])),
    },
    worlds: Uint32Array.from(boxes, ({ world }) => world),
  });
  const level = Array.from({ length: tiles }, (_, tile) => ({
    lo: [pitch * (tile % across), -1, pitch * Math.floor(tile / across)],
    world: EVERY_WORLD,
  }));
  const spot = () => [random.between(0, side), random.between(-0.5, height), random.between(0, side)];
  const bodies = Array.from({ length: worldCount * bodiesInAWorld }, (_, body) => ({
    lo: spot(),
    world: body % worldCount,
  }));

  /** Points among the bodies and rays down from there, each in one world. */
  function sensors(count: number) {
    const points = Array.from({ length: count }, spot);
    const rays = points.flatMap((point) => [...point, 0, random.between(-1, 1), -1, random.between(-1, 1), Infinity]);
    const worlds = Uint32Array.from(points, () => random.below(worldCount));
    return { points: Float32Array.from(points.flat()), rays: Float32Array.from(rays), worlds };
  }

  return { level: setOf(level), all: setOf([...level, ...bodies]), sensors };
}
