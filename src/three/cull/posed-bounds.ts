// Bounds for morphed and skinned instances, from the bounds of each target and each bone. No vertex is posed.
import {
  type DataTexture,
  type InstancedMesh,
  Matrix4,
  type SkinnedMesh,
  Vector3,
  type WebGPURenderer,
} from 'three/webgpu';
import { BOX_FLOATS, boxOf, emptyRange, growByImage, growByPoint, type Range, unionOf } from '../../engines/box.js';
import type { Items } from '../../engines/job.js';
import { isOnlyOnGpu, readPosition, storedOf } from '../attributes.js';
import { insidesOf, lastUploadOf } from '../backend.js';
import { isMorphed, isSkinned } from '../objects.js';
import { type Bounds, boundsOf, rangeOf } from './geometry-bounds.js';
import { createMemo } from './memo.js';

/** The bounds hold every instance. `boxes` has a tighter box for each. */
export type InstanceBounds = Bounds & { boxes?: Items };

/** What float32 may lose in a sum of some weighted points, as a share of their magnitudes. */
const ROUNDING = 2 ** -18;

/** Returns a function that poses a mesh's bounds. A string says why it cannot, with the remedy. */
export function createPoser(renderer: WebGPURenderer) {
  const rememberTargets = createMemo<Range[]>();
  const rememberMorphed = createMemo<InstanceBounds | string>();
  const rememberBones = createMemo<Bones | string>();
  let boxes = new Float32Array(0);
  let blends = 0;

  function morphed(mesh: InstancedMesh, rest: Bounds): InstanceBounds | string {
    const { morphTexture } = mesh;
    const positions = mesh.geometry.morphAttributes.position ?? [];
    if (!morphTexture || insidesOf(renderer)._textures.get(morphTexture).version !== morphTexture.version)
      return 'the GPU does not have the present weights of its morph targets. Set static to false for a frame.';
    // three.js reads the targets only once.
    const targets = rememberTargets(positions, () => positions.map((target) => rangeOf(target)));
    return rememberMorphed([rest, targets, morphTexture, morphTexture.version], () => {
      if (boxes.length !== BOX_FLOATS * morphTexture.image.height)
        boxes = new Float32Array(BOX_FLOATS * morphTexture.image.height);
      const version = ++blends;
      const bounds = blend([rest.range, ...targets], morphTexture, boxes);
      return typeof bounds === 'string'
        ? bounds
        : { ...bounds, boxes: { contents: boxes, offset: 0, stride: 4 * BOX_FLOATS, version: () => version } };
    });
  }

  function skinned(mesh: SkinnedMesh, rest: Bounds, unskinned: Bounds): InstanceBounds | string {
    const { skinIndex, skinWeight } = mesh.geometry.attributes;
    const uploads = [skinIndex, skinWeight].map((attribute) => lastUploadOf(renderer, storedOf(attribute)));
    const bones = rememberBones([rest, skinIndex, skinWeight, ...uploads], () => measureBones(mesh));
    if (typeof bones === 'string') return bones;
    return skin(mesh, bones, unskinned === rest ? undefined : unskinned.range);
  }

  return (mesh: InstancedMesh, rest: Bounds): InstanceBounds | string => {
    const bounds = isMorphed(mesh) ? morphed(mesh, rest) : rest;
    return typeof bounds !== 'string' && isSkinned(mesh) ? skinned(mesh, rest, bounds) : bounds;
  };
}

/** Fills `boxes`, and bounds them all. Each row of the texture has an instance's weight for each of the ranges. */
function blend(ranges: Range[], texture: DataTexture, boxes: Float32Array): Bounds | string {
  const { width, height } = texture.image;
  const weights = texture.image.data as Float32Array;
  const parts = ranges.map(boxOf);
  const whole = emptyRange();
  for (let instance = 0; instance < height; instance++) {
    for (let axis = 0; axis < 3; axis++) {
      let center = 0;
      let half = 0;
      for (let part = 0; part < parts.length; part++) {
        const weight = weights[instance * width + part];
        center += weight * parts[part][axis];
        half += Math.abs(weight) * (parts[part][axis + 3] * (1 + ROUNDING) + Math.abs(parts[part][axis]) * ROUNDING);
      }
      boxes[BOX_FLOATS * instance + axis] = center;
      boxes[BOX_FLOATS * instance + axis + 3] = half;
      whole[axis] = Math.min(whole[axis], center - half);
      whole[axis + 3] = Math.max(whole[axis + 3], center + half);
    }
  }
  return boundsOf(whole);
}

interface Bones {
  /** Of the vertices that each bone moves. */
  ranges: Map<number, Range>;
  /** The least and the greatest sum of a vertex's weights. */
  sums: [number, number];
}

function measureBones({ geometry }: SkinnedMesh): Bones | string {
  const { position, skinIndex, skinWeight } = geometry.attributes;
  if (isOnlyOnGpu(skinIndex) || isOnlyOnGpu(skinWeight) || skinWeight.itemSize !== 4 || skinIndex.itemSize !== 4)
    return 'its skin is not four weights and indices a vertex in plain attributes. Store it that way.';
  const bones: Bones = { ranges: new Map(), sums: [1, 1] };
  const point = new Vector3();
  for (let vertex = 0; vertex < position.count; vertex++) {
    readPosition(position, vertex, point);
    let sum = 0;
    for (let k = 0; k < 4; k++) {
      const weight = skinWeight.getComponent(vertex, k);
      if (!(weight >= 0)) return 'some of its skin weights are negative. Make them 0 or more.';
      if (weight === 0) continue;
      const bone = skinIndex.getComponent(vertex, k);
      const range = bones.ranges.get(bone) ?? emptyRange();
      bones.ranges.set(bone, range);
      growByPoint(range, point);
      sum += weight;
    }
    bones.sums = [Math.min(bones.sums[0], sum), Math.max(bones.sums[1], sum)];
  }
  return bones;
}

/** A skinned vertex is a mean of its places under its bones, times the sum of its weights. */
function skin(mesh: SkinnedMesh, { ranges, sums }: Bones, morphedRange: Range | undefined): Bounds | string {
  const { skeleton, bindMatrix, bindMatrixInverse } = mesh;
  const matrix = new Matrix4();
  const posed = emptyRange();
  // The bones' matrices are in the world, where float32 is coarser.
  const lengthOf = ({ elements }: Matrix4) => Math.hypot(elements[12], elements[13], elements[14]);
  const rounding = ROUNDING * (lengthOf(bindMatrix) + lengthOf(bindMatrixInverse));
  for (const [bone, range] of ranges) {
    matrix
      .fromArray(skeleton.boneMatrices as Float32Array, 16 * bone)
      .premultiply(bindMatrixInverse)
      .multiply(bindMatrix);
    growByImage(posed, boxOf(morphedRange ?? range), rounding, matrix.elements, 0);
  }
  return boundsOf(unionOf(sums.map((sum) => posed.map((end, k) => sum * end + (k < 3 ? -rounding : rounding)))));
}
