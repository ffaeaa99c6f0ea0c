import bucketsSource from '../../shaders/clashes/buckets.kernel.wgsl';
import faceKeysSource from '../../shaders/clashes/face-keys.kernel.wgsl';
import { FACES_IN_A_BUCKET, FAN, Face, ForestNode, Section } from '../../shaders/clashes/forest.wgsl';
import levelSource from '../../shaders/clashes/level.kernel.wgsl';
import { placeOfCorner } from '../arguments/clashes.js';
import { countUpTo } from '../gpu/count.js';
import { writeBuffer } from '../gpu/device.js';
import type { PassBuilder } from '../gpu/pass.js';
import { createSort } from '../sort/sort.js';
import type { ForestPlan } from './sections.js';

/** shaders/clashes/forest.wgsl says what the buffers hold. */
export interface Forest extends ForestPlan {
  faces: GPUBuffer;
  nodes: GPUBuffer;
}

const SETTING = 'a batch of triangles';
const BUCKET_BYTES = FACES_IN_A_BUCKET * Face.bytes;

/** Makes room for the forests. They are built one after another, through the same scratch buffers. */
export function createForests(pass: PassBuilder, plans: ForestPlan[]) {
  const { device, memory } = pass;
  const mostBuckets = Math.max(...plans.map(({ buckets }) => buckets));
  const mostSections = Math.max(...plans.map((plan) => plan.sections.length));
  const sections = memory.storage('sections', mostSections * Section.bytes, SETTING);
  const unsorted = memory.storage('unsorted faces', mostBuckets * BUCKET_BYTES, SETTING);
  const sort = createSort(pass, mostBuckets * FACES_IN_A_BUCKET, SETTING);
  const forests = plans.map(
    (plan): Forest => ({
      ...plan,
      faces: memory.storage('faces', plan.buckets * BUCKET_BYTES, SETTING),
      nodes: memory.storage('nodes', 2 * plan.buckets * ForestNode.bytes, SETTING),
    }),
  );

  const record = pass.recorder((commands, forest: Forest) => {
    const { buckets, faces, nodes } = forest;
    const faceCount = buckets * FACES_IN_A_BUCKET;
    // As many bits as keep the end of the last bucket's keys within 32.
    const bucketBits = Math.clz32(buckets);
    commands.run(pass.kernel(faceKeysSource, {}), faceCount, { bucketBits, sections, unsorted, entries: sort.entries });
    const entries = sort.encode(commands, countUpTo(faceCount), { lowest: 0, end: 32 });
    commands.run(pass.kernel(bucketsSource, {}), buckets, { sections, unsorted, entries, faces, nodes });
    const largest = forest.sections.reduce((most, section) => Math.max(most, section.buckets), 0);
    for (let span = FAN; span / FAN < largest; span *= FAN)
      commands.run(pass.kernel(levelSource, {}), Math.ceil(buckets / (span / FAN)), { span, sections, faces, nodes });
  }, forests);

  /** Submit each forest's encoder before the next is encoded. */
  function encodeForest(encoder: GPUCommandEncoder, forest: Forest): void {
    writeBuffer(device, sections, 0, packSections(forest));
    writeBuffer(device, unsorted, 0, packFaces(forest));
    record(encoder, forest);
  }

  return { forests, encodeForest };
}

function packSections({ sections }: ForestPlan): Uint32Array {
  const words = new Uint32Array(sections.length * Section.words);
  const floats = new Float32Array(words.buffer);
  for (const [index, { firstBucket, buckets, half }] of sections.entries()) {
    const at = index * Section.words;
    words[at + Section.at.firstBucket] = firstBucket;
    words[at + Section.at.buckets] = buckets;
    floats[at + Section.at.reach] = Math.max(...half);
  }
  return words;
}

/** Corners are taken about their section's centre, so that rounding follows a part's size and not its place. */
function packFaces({ sections, buckets }: ForestPlan): Uint32Array {
  const words = new Uint32Array((buckets * BUCKET_BYTES) / 4);
  const floats = new Float32Array(words.buffer);
  const cornerWords = [Face.at.a, Face.at.b, Face.at.c];
  for (const [index, section] of sections.entries()) {
    const { mesh, start, end } = section;
    const { positions } = mesh;
    const [x, y, z] = section.center;
    for (let face = 0; face < section.buckets * FACES_IN_A_BUCKET; face++) {
      const at = (section.firstBucket * FACES_IN_A_BUCKET + face) * Face.words;
      // The last triangle fills up the last bucket.
      const id = Math.min(start + face, end - 1);
      words[at + Face.at.section] = index;
      words[at + Face.at.id] = id;
      for (let corner = 0; corner < 3; corner++) {
        const from = placeOfCorner(mesh, 3 * id + corner);
        const to = at + cornerWords[corner];
        floats[to] = positions[from] - x;
        floats[to + 1] = positions[from + 1] - y;
        floats[to + 2] = positions[from + 2] - z;
      }
    }
  }
  return words;
}
