// Checks a built tree against the rules of shaders/tree/layout.wgsl.
import { BUCKET, Leaf, NODE_TAGS, TreeHeader } from '../../shaders/tree/layout.wgsl';
import type { TreeBuffer } from '../../src/tree/buffer.js';
import { download } from '../device.js';

const END = 0;
const NODE_WORDS = 8;

export interface TreeWords {
  nodes: Int32Array;
  leaves: Int32Array;
}

export async function downloadTree(device: GPUDevice, tree: TreeBuffer): Promise<TreeWords> {
  const wordsOf = async ({ buffer, offset, size }: TreeBuffer['nodes']) =>
    new Int32Array(await download(device, { buffer, offset }, size));
  return { nodes: await wordsOf(tree.nodes), leaves: await wordsOf(tree.leaves) };
}

function demand(condition: boolean, fault: string): void {
  if (!condition) throw new Error(`The tree is invalid: ${fault}.`);
}

function united(boxes: number[][]): number[] {
  return boxes.reduce((a, b) => a.map((bound, k) => (k < 3 ? Math.min : Math.max)(bound, b[k])));
}

/**
 * Throws unless each object has one leaf, a full walk meets each bucket once and in order, and each node has exactly its
 * children's bounds. With `categories`, each node's tag must also merge those of its objects. Returns the depth.
 */
export function checkTree({ nodes, leaves }: TreeWords, count: number, categories?: (id: number) => number): number {
  const [buckets, room] = [nodes[TreeHeader.at.bucketCount], nodes[TreeHeader.at.bucketRoom]];
  demand(buckets === Math.ceil(count / BUCKET), `it has ${buckets} buckets for ${count} objects`);
  const ids = Array.from({ length: count }, (_, slot) => leaves[slot * Leaf.words + Leaf.at.id]);
  demand(
    ids.toSorted((a, b) => a - b).every((id, k) => id === k),
    'its leaves do not hold each object once',
  );

  const boundsAt = (words: Int32Array, at: number) => [0, 1, 2, 4, 5, 6].map((k) => words[at + k]);
  const start = (link: number) => TreeHeader.words + link * NODE_WORDS;
  const escapeOf = (link: number) => nodes[start(link) + 7];
  let nextBucket = 0;

  function leafAt(slot: number) {
    const bounds = boundsAt(leaves, slot * Leaf.words);
    return { bounds, depth: 0, tag: bounds[0] <= bounds[3] ? (categories?.(ids[slot]) ?? 0) : 0 };
  }

  function visit(link: number, escapeLink: number): ReturnType<typeof leafAt> {
    demand(escapeOf(link) === escapeLink, `node ${link} escapes to ${escapeOf(link)}, not ${escapeLink}`);
    const first = nodes[start(link) + 3];
    demand(first !== END || link === 2 * nextBucket++ + 1, `node ${link} is a bucket out of order`);
    const children =
      first === END
        ? Array.from({ length: BUCKET }, (_, k) => leafAt((link >> 1) * BUCKET + k))
        : [visit(first, escapeOf(first)), visit(escapeOf(first), escapeLink)];
    const bounds = boundsAt(nodes, start(link));
    demand(`${bounds}` === `${united(children.map((child) => child.bounds))}`, `node ${link} has the wrong bounds`);
    const tag = children.reduce((all, child) => all | child.tag, 0);
    demand(
      !categories || tag === nodes[TreeHeader.words + 4 * (NODE_TAGS * room + link)],
      `node ${link} has the wrong tag`,
    );
    return { bounds, tag, depth: 1 + Math.max(...children.map((child) => child.depth)) };
  }

  const depth = buckets === 0 ? 0 : visit(nodes[TreeHeader.at.hasBranches] ? 2 : 1, END).depth;
  demand(nextBucket === buckets, `a walk meets ${nextBucket} of its ${buckets} buckets`);
  return depth;
}
