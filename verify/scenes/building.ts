// A building whose parts rest on each other, with faults of each kind planted in it. It is turned as a whole.
import type { ClashKind } from 'webgpu-broadphase';
import { mat4d } from 'wgpu-matrix';
import type { NamedPair } from '../checks/clashes.js';
import type { Mesh } from './models.js';
import { createRandom } from './random.js';
import { block, sheet, tube, wallWithDoorway } from './solids.js';

export interface Fault {
  parts: number[];
  kind: ClashKind;
  distance: number;
}

/** Under these rules, the planted faults are the only pairs that do not just touch. */
export const BUILDING_RULES = { tolerance: 0.002, margin: 0.05 };

const BAY = [6, 6, 3.2];
const BAYS_TO_A_FAULT = 7;

function shapes() {
  return {
    slab: block([0, 0, -0.2], [6, 6, 0]),
    post: block([0, 0, 0], [0.3, 0.3, 3]),
    wall: block([0.3, 0, 0], [6, 0.2, 3]),
    doorway: wallWithDoorway([0, 0.3, 0], [0.2, 6, 3], [2, 3, 2.1]),
    door: block([0.08, 2, 0], [0.12, 3, 2.1]),
    beam: block([0.2, 4.5, 2.7], [6, 4.8, 3]),
    column: tube([3, 3, 0], [3, 3, 3], 0.2),
    riser: tube([5, 1, 0], [5, 1, 3], 0.05, 0.045, 12),
    crate: block([1, 1, 0], [1.8, 1.6, 0.7]),
    screen: block([4, 2, 0], [4.001, 4, 2]),
    secondCrate: block([1, 1, 0], [1.8, 1.6, 0.7], 2),
    socket: block([2, 0.05, 1], [2.1, 0.15, 1.1]),
    sunkCrate: block([1, 4, -0.05], [1.8, 4.6, 0.65]),
    drain: tube([3.5, -0.5, 2], [3.5, 0.7, 2], 0.05, 0.049, 12),
    shelf: sheet([3.6, 2.5, 1], [1, 0, 0], [0, 1, 0], 4),
    hoveringCrate: block([2, 5, 0.02], [2.8, 5.6, 0.72]),
  } satisfies Record<string, Mesh>;
}

type Shape = keyof ReturnType<typeof shapes>;

const SOUND: Shape[] = ['slab', 'post', 'wall', 'doorway', 'door', 'beam', 'column', 'riser', 'crate', 'screen'];
const FAULTS: [added: Shape, against: Shape, kind: ClashKind, distance: number][] = [
  ['secondCrate', 'crate', 'duplicate', 0],
  ['socket', 'wall', 'inside', -0.1],
  ['sunkCrate', 'slab', 'crossing', -0.05],
  ['drain', 'wall', 'crossing', -0.1],
  ['shelf', 'screen', 'crossing', -0.0005],
  ['hoveringCrate', 'slab', 'near', 0.02],
];

export function building(count: number, seed = 1) {
  const meshes = shapes();
  const names = Object.keys(meshes);
  const turn = mat4d.fromQuat(createRandom(seed).rotation());
  const side = Math.ceil(Math.cbrt((2 * count) / SOUND.length));
  const matrices = new Float32Array(16 * count);
  const meshIndex = new Uint32Array(count);
  const faults: Fault[] = [];
  for (let bay = 0, part = 0; part < count; bay++) {
    const place = [bay % side, Math.floor(bay / side) % side, Math.floor(bay / side ** 2)].map(
      (step, k) => step * BAY[k],
    );
    const [added, against, kind, distance] = FAULTS[(bay / BAYS_TO_A_FAULT) % FAULTS.length] ?? [];
    if (added && part + SOUND.length < count)
      faults.push({ parts: [part + SOUND.indexOf(against), part + SOUND.length], kind, distance });
    for (const shape of [...SOUND, ...(added ? [added] : [])].slice(0, count - part)) {
      matrices.set(mat4d.translate(turn, place), 16 * part);
      meshIndex[part++] = names.indexOf(shape);
    }
  }
  return { meshes: Object.values(meshes), matrices, meshIndex, faults };
}

/** Says how the pairs that do more than touch differ from the planted faults. */
export function wrongFaults(found: NamedPair[], faults: Fault[]): string[] {
  const planted = new Map(faults.map((fault) => [fault.parts.join(), fault]));
  const wrong = found.flatMap(({ parts, kind, distance, undecided }) => {
    const expected = planted.get(parts.join()) ?? { kind: 'touching', distance: 0 };
    planted.delete(parts.join());
    const isRight =
      kind === expected.kind &&
      !undecided &&
      Math.abs(distance - expected.distance) <= 0.1 * Math.abs(expected.distance);
    return isRight
      ? []
      : `parts ${parts} are ${kind} at ${distance}, but should be ${expected.kind} at ${expected.distance}`;
  });
  return [...wrong, ...[...planted.keys()].map((parts) => `the fault of parts ${parts} is missing`)];
}
