import { checkList } from './check.js';
import { MAX_EDGES, MAX_PLANES } from './constants.js';
import { checkFrustum, type Frustum } from './frustum.js';
import { boundsOfEdges, edgesOf } from './frustum-edges.js';

const EDGE_WORDS = 12;
const BOUNDS_AT = 4 * MAX_PLANES;
const EDGES_AT = BOUNDS_AT + 8;

/** The size of the WGSL struct `Frustum`, in 32-bit words. */
export const FRUSTUM_WORDS = /* @__PURE__ */ (() => EDGES_AT + EDGE_WORDS * MAX_EDGES)();

/** The bytes of a WGSL `array<Frustum>`. Edges are only needed by the exact tests. */
export function packFrusta(views: readonly Frustum[], withEdges = true): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(checkList('views', views, 'frusta').length * FRUSTUM_WORDS);
  const floats = new Float32Array(words.buffer);
  const put = (at: number, values: number[], limit = 3.4e38) => {
    for (const [k, value] of values.entries()) floats[at + k] = Math.max(-limit, Math.min(value, limit));
  };
  for (const [index, view] of views.entries()) {
    const { planes } = checkFrustum(`views[${index}]`, view);
    const at = index * FRUSTUM_WORDS;
    for (let p = 0; p < MAX_PLANES; p++) put(at + 4 * p, planes[p] ?? planes[0]);
    words[at + BOUNDS_AT + 3] = planes.length;
    if (!withEdges) continue;
    // Where many planes share a corner, the surplus edges have no length.
    const edges = edgesOf(planes)
      .sort((a, b) => b.end - b.start - (a.end - a.start) || 0)
      .slice(0, MAX_EDGES);
    const bounds = boundsOfEdges(edges);
    put(at + BOUNDS_AT, bounds.slice(0, 3));
    put(at + BOUNDS_AT + 4, bounds.slice(3));
    words[at + BOUNDS_AT + 7] = edges.length;
    for (const [e, edge] of edges.entries()) {
      const edgeAt = at + EDGES_AT + e * EDGE_WORDS;
      put(edgeAt, [...edge.origin, edge.start, ...edge.direction, edge.end], 1e37);
      words.set(edge.planes, edgeAt + 8);
    }
  }
  return words;
}
