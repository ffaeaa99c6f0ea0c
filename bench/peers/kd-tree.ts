import './node-globals.js';

const { default: createKdTree } = await import('static-kdtree');

/** Converts the points to static-kdtree's input, and returns the function that builds a tree and gives k ids for each. */
export function kdTreeNearest(packed: Float32Array, k: number): () => Uint32Array {
  const points = Array.from({ length: packed.length / 3 }, (_, id) => Array.from(packed.subarray(3 * id, 3 * id + 3)));
  return () => {
    const tree = createKdTree(points);
    const ids = new Uint32Array(k * points.length);
    for (let id = 0; id < points.length; id++) ids.set(tree.knn(points[id], k), k * id);
    tree.dispose();
    return ids;
  };
}
