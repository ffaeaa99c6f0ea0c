// Bounds for morphed and skinned instances, from the bounds of each target and each bone. No vertex is posed.
import { type DataArrayTexture, type InstancedMesh, Matrix4, type SkinnedMesh, type Texture } from 'three/webgpu';
import {
  BOX_FLOATS,
  type Bounds,
  boundsOf,
  boxOf,
  emptyRange,
  growByImage,
  growByPoint,
  type Range,
  unionOf,
} from '../../engines/box.js';
import { createMemo } from '../../engines/memo.js';
import type { Inputs } from '../../engines/mesh.js';
import { readerOf, type StoredAttribute } from '../../engines/positions.js';
import { REASONS } from '../../engines/reasons.js';
import type { RecordedDraw } from '../../engines/recording/pass.js';
import type { Instancing } from '../../engines/types.js';
import { Contents } from '../../engines/uploads/contents.js';
import type { Uploads } from '../../engines/uploads/uploads.js';
import { isMorphed, isSkinned } from '../objects.js';
import { boundTexture, findBinding, type RenderObject, resourceOf } from './backend.js';

/** What float32 may lose in a sum of some weighted points, as a share of their magnitudes. */
const ROUNDING = 2 ** -18;

const UNKNOWN_POSE = 'its draw does not use its present morphTexture or skeleton. Set static to false for a frame.';
const UNUSUAL_SKIN = 'its skin is not four weights and indices a vertex in plain attributes. Store it that way.';

/** A string says why there are none, with the remedy; null, that there soon are. */
type Posed = Bounds | string | null;

export type Poser = ReturnType<typeof createPoser>;

/** Returns a function that gives, for one of a mesh's draws, how to pose its bounds. */
export function createPoser(uploads: Uploads) {
  const rememberTargets = createMemo<Range[]>();
  const rememberMorphed = createMemo<Bounds>();
  const rememberBones = createMemo<Bones | string>();
  const rememberSkinned = createMemo<Bounds>();
  let boxes = Contents.of(new Float32Array(0));

  /** `holder` is a texture or a binding of the draw. */
  function uploaded(draw: RenderObject, holder: object | undefined): Contents | string | null {
    const resource = resourceOf(draw.renderer, holder);
    const contents = resource && uploads.contentsOf(resource);
    if (!contents || !uploads.claim(contents)) return UNKNOWN_POSE;
    return contents.words && contents;
  }

  function morphed(draw: RenderObject, rest: Bounds): Posed {
    const { morphTexture, geometry } = draw.object as InstancedMesh;
    const weights = uploaded(
      draw,
      boundTexture(draw, (bound) => bound === morphTexture),
    );
    if (!(weights instanceof Contents)) return weights;
    const { width, height } = (morphTexture as Texture).image as { width: number; height: number };
    // three.js copies the targets into a texture, whose array no one else has, and may or may not read them again.
    const targets = boundTexture(
      draw,
      (bound) => 'isDataArrayTexture' in bound && (bound as DataArrayTexture).image.depth === width - 1,
    );
    if (!targets) return UNKNOWN_POSE;
    const { normal, color } = geometry.morphAttributes;
    const ranges = rememberTargets([targets], () =>
      targetRanges(targets as DataArrayTexture, color ? 3 : normal ? 2 : 1, geometry.attributes.position.count),
    );
    return rememberMorphed([rest, ranges, weights, weights.version], () => {
      if (boxes.length !== BOX_FLOATS * height) boxes = Contents.of(new Float32Array(BOX_FLOATS * height));
      boxes.noteChange();
      const whole = blend([rest.range, ...ranges], weights.floats as Float32Array, boxes.floats as Float32Array);
      return { ...boundsOf(whole), boxes: { contents: boxes, offset: 0, stride: BOX_FLOATS } };
    });
  }

  function skinned(draw: RenderObject, inputs: Inputs, recorded: RecordedDraw, morphedRange: Range | undefined): Posed {
    const mesh = draw.object as SkinnedMesh;
    const attributes = ['position', 'skinIndex', 'skinWeight'].map((name) =>
      inputs.attributeIn(recorded.vertices, name),
    );
    if (!attributes.every((each): each is StoredAttribute => each !== null && uploads.claim(each.contents)))
      return UNUSUAL_SKIN;
    const { boneTexture, boneMatrices } = mesh.skeleton;
    // Before r188, a few bones go in a uniform.
    const holder =
      boundTexture(draw, (bound) => bound === boneTexture) ??
      findBinding(draw, ({ buffer }) => buffer === boneMatrices);
    const matrices = uploaded(draw, holder);
    if (!(matrices instanceof Contents)) return matrices;
    if (attributes.some(({ contents }) => !contents.words)) return null;
    const bones = rememberBones(
      attributes.flatMap(({ contents }) => [contents, contents.version]),
      () => measureBones(attributes),
    );
    if (typeof bones === 'string') return bones;
    const { bindMatrix, bindMatrixInverse } = mesh;
    const from = [
      bones,
      matrices,
      matrices.version,
      morphedRange,
      ...bindMatrix.elements,
      ...bindMatrixInverse.elements,
    ];
    return rememberSkinned(from, () => skin(mesh, matrices.floats as Float32Array, bones, morphedRange));
  }

  return (draw: RenderObject): Instancing['pose'] =>
    (rest, inputs, recorded) => {
      const mesh = draw.object as InstancedMesh;
      let bounds = isMorphed(mesh) ? morphed(draw, rest) : rest;
      if (bounds && typeof bounds === 'object' && isSkinned(mesh))
        bounds = skinned(draw, inputs, recorded, bounds === rest ? undefined : bounds.range);
      return bounds && typeof bounds === 'object' && !bounds.isFinite ? REASONS.notFinite : bounds;
    };
}

/** Each layer has a target, with `texels` for each vertex, of which the first is its position. */
function targetRanges({ image }: DataArrayTexture, texels: number, vertexCount: number): Range[] {
  const floats = image.data as Float32Array;
  const layerFloats = floats.length / image.depth;
  return Array.from({ length: image.depth }, (_, layer) => {
    const range = emptyRange();
    const end = layer * layerFloats + Math.min(4 * texels * vertexCount, layerFloats);
    for (let at = layer * layerFloats; at < end; at += 4 * texels)
      growByPoint(range, { x: floats[at], y: floats[at + 1], z: floats[at + 2] });
    return range;
  });
}

/** Fills `boxes`, and bounds them all. Each instance has a weight for each of the ranges. */
function blend(ranges: Range[], weights: Float32Array, boxes: Float32Array): Range {
  const [width, height] = [ranges.length, boxes.length / BOX_FLOATS];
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
  return whole;
}

interface Bones {
  /** Of the vertices that each bone moves. */
  ranges: Map<number, Range>;
  /** The least and the greatest sum of a vertex's weights. */
  sums: [number, number];
}

function measureBones(attributes: StoredAttribute[]): Bones | string {
  const [position, skinIndex, skinWeight] = attributes.map(readerOf);
  if (skinWeight.components !== 4 || skinIndex.components !== 4) return UNUSUAL_SKIN;
  const bones: Bones = { ranges: new Map(), sums: [1, 1] };
  for (let vertex = 0; vertex < Math.min(position.count, skinIndex.count, skinWeight.count); vertex++) {
    const point = { x: position.at(vertex, 0), y: position.at(vertex, 1), z: position.at(vertex, 2) };
    let sum = 0;
    for (let k = 0; k < 4; k++) {
      const weight = skinWeight.at(vertex, k);
      if (!(weight >= 0)) return 'some of its skin weights are negative. Make them 0 or more.';
      if (weight === 0) continue;
      const bone = skinIndex.at(vertex, k);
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
function skin(
  mesh: SkinnedMesh,
  matrices: Float32Array,
  { ranges, sums }: Bones,
  morphedRange: Range | undefined,
): Bounds {
  const { bindMatrix, bindMatrixInverse } = mesh;
  const matrix = new Matrix4();
  const posed = emptyRange();
  // The bones' matrices are in the world, where float32 is coarser.
  const lengthOf = ({ elements }: Matrix4) => Math.hypot(elements[12], elements[13], elements[14]);
  const rounding = ROUNDING * (lengthOf(bindMatrix) + lengthOf(bindMatrixInverse));
  for (const [bone, range] of ranges) {
    matrix
      .fromArray(matrices, 16 * bone)
      .premultiply(bindMatrixInverse)
      .multiply(bindMatrix);
    growByImage(posed, boxOf(morphedRange ?? range), rounding, matrix.elements, 0);
  }
  return boundsOf(unionOf(sums.map((sum) => posed.map((end, k) => sum * end + (k < 3 ? -rounding : rounding)))));
}
