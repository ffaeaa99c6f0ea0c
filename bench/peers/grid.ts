// What a careful programmer would write in an afternoon: a hashed uniform grid, and the textbook OBB test.
import type { Volumes } from 'webgpu-broadphase';

const CELL = 2;
/** A box wider than this many cells is tested against everything instead. */
const WIDEST = 8;

/** All overlapping pairs of AABBs or rectangular OBBs, with i < j. */
export function gridPairs({ kind, data }: Volumes): Uint32Array {
  const boxes = kind === 'obb' ? boundsOfObbs(data) : data;
  const count = boxes.length / 6;
  const pairs: number[] = [];
  const report = (i: number, j: number) => {
    if (kind !== 'obb' || obbsOverlap(data, 12 * i, 12 * j)) pairs.push(Math.min(i, j), Math.max(i, j));
  };
  const meet = (a: number, b: number) =>
    boxes[a] <= boxes[b + 3] &&
    boxes[b] <= boxes[a + 3] &&
    boxes[a + 1] <= boxes[b + 4] &&
    boxes[b + 1] <= boxes[a + 4] &&
    boxes[a + 2] <= boxes[b + 5] &&
    boxes[b + 2] <= boxes[a + 5];
  const cells = new Int32Array(boxes.length);
  for (let at = 0; at < boxes.length; at++) cells[at] = Math.floor(boxes[at] / CELL);
  const isWide = (a: number) =>
    Math.max(cells[a + 3] - cells[a], cells[a + 4] - cells[a + 1], cells[a + 5] - cells[a + 2]) >= WIDEST;
  // Odd, unequal strides, so that the cells of one box never share a slot.
  const mask = 2 ** Math.ceil(Math.log2(Math.max(2 * count, 2 ** 16))) - 1;
  const slotOf = (x: number, y: number, z: number) => (x + Math.imul(y, 131) + Math.imul(z, 17167)) & mask;

  const ends = new Uint32Array(mask + 2);
  let members = new Uint32Array(0);
  for (const filling of [false, true]) {
    for (let a = 0; a < boxes.length; a += 6) {
      if (isWide(a)) continue;
      for (let z = cells[a + 2]; z <= cells[a + 5]; z++) {
        for (let y = cells[a + 1]; y <= cells[a + 4]; y++) {
          for (let x = cells[a]; x <= cells[a + 3]; x++) {
            if (filling) members[ends[slotOf(x, y, z)]++] = a;
            else ends[slotOf(x, y, z) + 1]++;
          }
        }
      }
    }
    if (filling) break;
    for (let slot = 0; slot <= mask; slot++) ends[slot + 1] += ends[slot];
    members = new Uint32Array(ends[mask + 1]);
  }

  for (let slot = 0, start = 0; slot <= mask; start = ends[slot++]) {
    for (let p = start; p < ends[slot]; p++) {
      for (let q = p + 1; q < ends[slot]; q++) {
        const a = members[p];
        const b = members[q];
        if (!meet(a, b)) continue;
        // A pair is reported only in the cell where its overlap starts.
        if (
          slotOf(
            Math.max(cells[a], cells[b]),
            Math.max(cells[a + 1], cells[b + 1]),
            Math.max(cells[a + 2], cells[b + 2]),
          ) === slot
        )
          report(a / 6, b / 6);
      }
    }
  }
  for (let i = 0; i < count; i++) {
    if (!isWide(6 * i)) continue;
    for (let j = 0; j < count; j++) if (meet(6 * i, 6 * j) && (j > i || !isWide(6 * j))) report(i, j);
  }
  return Uint32Array.from(pairs);
}

function boundsOfObbs(obbs: Float32Array): Float64Array {
  const boxes = new Float64Array(obbs.length / 2);
  for (let at = 0; at < obbs.length; at += 12) {
    for (let k = 0; k < 3; k++) {
      const reach = Math.abs(obbs[at + 3 + k]) + Math.abs(obbs[at + 6 + k]) + Math.abs(obbs[at + 9 + k]);
      boxes[at / 2 + k] = obbs[at + k] - reach;
      boxes[at / 2 + k + 3] = obbs[at + k] + reach;
    }
  }
  return boxes;
}

function obbsOverlap(o: Float32Array, a: number, b: number): boolean {
  const edges = [a + 3, a + 6, a + 9, b + 3, b + 6, b + 9];
  for (let first = 1; first < 6; first++) {
    for (let second = 0; second < first; second++) {
      const u = edges[first];
      const v = edges[second];
      const x = o[u + 1] * o[v + 2] - o[u + 2] * o[v + 1];
      const y = o[u + 2] * o[v] - o[u] * o[v + 2];
      const z = o[u] * o[v + 1] - o[u + 1] * o[v];
      let gap = Math.abs(x * (o[b] - o[a]) + y * (o[b + 1] - o[a + 1]) + z * (o[b + 2] - o[a + 2]));
      for (const e of edges) gap -= Math.abs(x * o[e] + y * o[e + 1] + z * o[e + 2]);
      if (gap > 0) return false;
    }
  }
  return true;
}
