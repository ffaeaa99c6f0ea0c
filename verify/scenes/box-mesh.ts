/** The cube from -1 to 1, with each face cut into `cuts` by `cuts` squares. */
export function boxMesh(cuts: number): { positions: number[]; indices: number[] } {
  const [positions, indices]: number[][] = [[], []];
  for (let face = 0; face < 6; face++) {
    for (let corner = 0; corner < (cuts + 1) ** 2; corner++) {
      const [u, v] = [corner % (cuts + 1), Math.floor(corner / (cuts + 1))];
      const point = [face < 3 ? -1 : 1, (2 * u) / cuts - 1, (2 * v) / cuts - 1];
      const at = positions.length / 3;
      positions.push(...[0, 1, 2].map((axis) => point[(axis + face) % 3]));
      if (u < cuts && v < cuts) indices.push(at, at + 1, at + cuts + 1, at + 1, at + cuts + 2, at + cuts + 1);
    }
  }
  return { positions, indices };
}
