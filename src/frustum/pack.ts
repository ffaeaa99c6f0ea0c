import { FrustumEdge as EDGE, Frustum as FRUSTUM } from '../../shaders/lib/frustum.wgsl';
import { checkList } from '../arguments/values.js';
import { MAX_EDGES, MAX_PLANES } from '../constants.js';
import { boundsOfEdges, edgesOfRegion } from './edges.js';
import { checkFrustum, type Frustum } from './frustum.js';

/** The bytes of a WGSL `array<Frustum>`. Edges are only needed by the exact tests. */
export function packFrusta(views: readonly Frustum[], withEdges = true): Uint32Array<ArrayBuffer> {
  const words = new Uint32Array(checkList('views', views, 'frusta').length * FRUSTUM.words);
  const floats = new Float32Array(words.buffer);
  const put = (at: number, values: number[], limit = 3.4e38) => {
    for (const [k, value] of values.entries()) floats[at + k] = Math.max(-limit, Math.min(value, limit));
  };
  for (const [index, view] of views.entries()) {
    const { planes } = checkFrustum(`views[${index}]`, view);
    const at = index * FRUSTUM.words;
    for (let p = 0; p < MAX_PLANES; p++) put(at + FRUSTUM.at.planes + 4 * p, planes[p] ?? planes[0]);
    words[at + FRUSTUM.at.planeCount] = planes.length;
    if (!withEdges) continue;
    // Where many planes share a corner, the surplus edges have no length.
    const edges = edgesOfRegion(planes)
      .sort((a, b) => b.end - b.start - (a.end - a.start) || 0)
      .slice(0, MAX_EDGES);
    const bounds = boundsOfEdges(edges);
    put(at + FRUSTUM.at.lo, bounds.slice(0, 3));
    put(at + FRUSTUM.at.hi, bounds.slice(3));
    words[at + FRUSTUM.at.edgeCount] = edges.length;
    for (const [e, edge] of edges.entries()) {
      const edgeAt = at + FRUSTUM.at.edges + e * EDGE.words;
      put(edgeAt, [...edge.origin, edge.start, ...edge.direction, edge.end], 1e37);
      words.set(edge.planes, edgeAt + EDGE.at.planes);
    }
  }
  return words;
}
