// The usual way to find particles' neighbours: a counting sort into cells as wide as the radius, and three cells in a row
// read as one run.
import type { Neighbors } from 'webgpu-broadphase';

/** Returns the search, for points in a cube that starts at the origin. It keeps its arrays between runs. */
export function gridNeighbors(
  points: Float32Array,
  side: number,
  radius: number,
  maxNeighbors: number,
): () => Neighbors {
  const count = points.length / 3;
  // A layer of empty cells all round.
  const width = Math.floor(side / radius) + 3;
  const starts = new Uint32Array(width ** 3 + 2);
  const [cells, sortedIds, offsets] = [count, count, count + 1].map((length) => new Uint32Array(length));
  const sorted = new Float32Array(points.length);
  const ids = new Uint32Array(maxNeighbors);

  function sortIntoCells(): void {
    starts.fill(0);
    for (let id = 0; id < count; id++) {
      const x = Math.floor(points[3 * id] / radius) + 1;
      const y = Math.floor(points[3 * id + 1] / radius) + 1;
      const z = Math.floor(points[3 * id + 2] / radius) + 1;
      cells[id] = x + width * (y + width * z);
      starts[cells[id] + 2]++;
    }
    for (let cell = 2; cell < starts.length; cell++) starts[cell] += starts[cell - 1];
    for (let id = 0; id < count; id++) {
      const place = starts[cells[id] + 1]++;
      sortedIds[place] = id;
      for (let k = 0; k < 3; k++) sorted[3 * place + k] = points[3 * id + k];
    }
  }

  return () => {
    sortIntoCells();
    const reach = radius * radius;
    let written = 0;
    for (let id = 0; id < count; id++) {
      const x = points[3 * id];
      const y = points[3 * id + 1];
      const z = points[3 * id + 2];
      for (let row = 0; row < 9; row++) {
        const middle = cells[id] + width * ((row % 3) - 1 + width * (((row / 3) | 0) - 1));
        for (let place = starts[middle - 1], end = starts[middle + 2]; place < end; place++) {
          const dx = sorted[3 * place] - x;
          const dy = sorted[3 * place + 1] - y;
          const dz = sorted[3 * place + 2] - z;
          if (dx * dx + dy * dy + dz * dz <= reach && sortedIds[place] !== id) ids[written++] = sortedIds[place];
        }
      }
      offsets[id + 1] = written;
    }
    return { offsets, ids: ids.subarray(0, written) };
  };
}
