// Two JS searches for a mesh's elements whose boxes overlap and that share no vertex.
import type { Elements } from 'webgpu-broadphase/cpu';
import { boxIntersect, nestedBoxes } from './box-intersect.js';

export interface Boxed extends Elements {
  boxes: Float32Array;
}

/** Takes the candidates of a search. With one set, `a` and `b` are the same. */
function collector(a: Boxed, b: Boxed) {
  let pairs = new Uint32Array(1 << 20);
  let used = 0;
  function add(i: number, j: number): void {
    for (let p = a.corners * i; p < a.corners * (i + 1); p++)
      for (let q = b.corners * j; q < b.corners * (j + 1); q++) if (a.indices[p] === b.indices[q]) return;
    if (used === pairs.length) {
      const larger = new Uint32Array(2 * used);
      larger.set(pairs);
      pairs = larger;
    }
    const swap = a === b && j < i;
    pairs[used++] = swap ? j : i;
    pairs[used++] = swap ? i : j;
  }
  return { add, pairs: () => pairs.subarray(0, used) };
}

function meet(a?: number[], b?: number[]): boolean {
  if (!a || !b) return false;
  return a[0] <= b[3] && b[0] <= a[3] && a[1] <= b[4] && b[1] <= a[4] && a[2] <= b[5] && b[2] <= a[5];
}

/** Converts the boxes first, so that only the search is timed. */
export function boxIntersectElements(a: Boxed, b: Boxed): () => Uint32Array {
  const [red, blue] = [a, b].map(({ boxes }) => nestedBoxes(boxes));
  return () => {
    const { add, pairs } = collector(a, b);
    if (a === b) boxIntersect(red, add);
    // With two sets, it gives a few pairs the wrong way round.
    else boxIntersect(red, blue, (i, j) => (meet(red[i], blue[j]) ? add(i, j) : add(j, i)));
    return pairs();
  };
}

/** A dense grid whose cells are as large as the mean box of `b`. */
export function gridElements(a: Boxed, b: Boxed): Uint32Array {
  const { cellsOf, total, slotOf } = gridOver(b.boxes);
  const [own, other] = [a.boxes, b.boxes];
  const [ownCells, otherCells] = [cellsOf(own), cellsOf(other)];
  const eachCell = (cells: Int32Array, visit: (at: number, slot: number) => void) => {
    for (let at = 0; at < cells.length; at += 6)
      for (let z = cells[at + 2]; z <= cells[at + 5]; z++)
        for (let y = cells[at + 1]; y <= cells[at + 4]; y++)
          for (let x = cells[at]; x <= cells[at + 3]; x++) visit(at, slotOf(x, y, z));
  };
  const starts = new Uint32Array(total + 1);
  eachCell(otherCells, (_, slot) => starts[slot + 1]++);
  for (let slot = 0; slot < total; slot++) starts[slot + 1] += starts[slot];
  const [members, next] = [new Uint32Array(starts[total]), starts.slice()];
  eachCell(otherCells, (at, slot) => {
    members[next[slot]++] = at;
  });

  const { add, pairs } = collector(a, b);
  eachCell(ownCells, (p, slot) => {
    for (let member = starts[slot]; member < starts[slot + 1]; member++) {
      const q = members[member];
      if (a === b && q >= p) break;
      if (own[p] > other[q + 3] || other[q] > own[p + 3] || own[p + 1] > other[q + 4]) continue;
      if (other[q + 1] > own[p + 4] || own[p + 2] > other[q + 5] || other[q + 2] > own[p + 5]) continue;
      // A pair is reported only in the cell where its overlap starts.
      const start = slotOf(
        Math.max(ownCells[p], otherCells[q]),
        Math.max(ownCells[p + 1], otherCells[q + 1]),
        Math.max(ownCells[p + 2], otherCells[q + 2]),
      );
      if (start === slot) add(p / 6, q / 6);
    }
  });
  return pairs();
}

function gridOver(boxes: Float32Array) {
  const [low, high] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
  let widths = 0;
  for (let at = 0; at < boxes.length; at += 6) {
    for (let k = 0; k < 3; k++) {
      low[k] = Math.min(low[k], boxes[at + k]);
      high[k] = Math.max(high[k], boxes[at + k + 3]);
      widths += boxes[at + k + 3] - boxes[at + k];
    }
  }
  const cell = widths / (boxes.length / 2);
  const sizes = low.map((start, k) => Math.floor((high[k] - start) / cell) + 1);
  const cellAt = (value: number, k: number) => Math.max(0, Math.min(sizes[k] - 1, Math.floor((value - low[k]) / cell)));
  return {
    total: sizes[0] * sizes[1] * sizes[2],
    slotOf: (x: number, y: number, z: number) => x + sizes[0] * (y + sizes[1] * z),
    cellsOf: (all: Float32Array) => Int32Array.from(all, (value, at) => cellAt(value, at % 3)),
  };
}
