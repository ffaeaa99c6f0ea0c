// Seeded scenes and camera paths, drawn with occlusion culling and without.

import type { Kind, Viewport } from 'webgpu-broadphase';
import { obbFromPose, packVolumes } from 'webgpu-broadphase/cpu';
import { mat4, mat4d, vec3d } from 'wgpu-matrix';
import { VERTEX } from '../../src/gpu/usage.js';
import { roundDownToFloat32, roundUpToFloat32 } from '../../src/math/rounding.js';
import { upload } from '../device.js';
import { createOwner } from '../owner.js';
import { createRandom, type Random } from '../scenes/random.js';
import { obbAs } from '../scenes/standard.js';
import { createIdRenderer, type IdFrame, type IdRendererOptions } from './id-renderer.js';

const [MOST_OBJECTS, MOST_PIXELS, FRAMES] = [600, 150, 12];

export const PROJECTIONS = {
  perspective: (aspect: number) => mat4d.perspective(1.2, aspect, 0.5, 90),
  infinite: (aspect: number) => mat4d.perspective(1.2, aspect, 0.5, Infinity),
  reversed: (aspect: number) => mat4d.perspectiveReverseZ(1.2, aspect, 0.5, 90),
  'reversed infinite': (aspect: number) => mat4d.perspectiveReverseZ(1.2, aspect, 0.5),
  orthographic: (aspect: number) => mat4d.ortho(-12 * aspect, 12 * aspect, -12, 12, 0, 60),
  'reversed orthographic': (aspect: number) => mat4d.ortho(-12 * aspect, 12 * aspect, -12, 12, 60, 0),
};

export interface OcclusionTrial
  extends Pick<IdRendererOptions, 'kind' | 'format' | 'sampleCount' | 'tuning' | 'trueDepths'> {
  seed: number;
  projection: keyof typeof PROJECTIONS;
  /** Draws to part of the target, and of the range of depths. */
  withViewport?: boolean;
  /** How far from the origin it all happens. */
  origin?: number;
}

/** A few walls, some of them flat, among specks, rods and crates. */
export function clutter(random: Random, count: number, origin = 0): number[][] {
  return Array.from({ length: count }, (_, id) => {
    const wall = [random.between(3, 9), random.between(3, 9), random.pick([0, 0.01, 0.5])];
    const halfExtents =
      id % 16 === 0 ? wall : random.pick([random.vector(0.01, 0.1), [3, 0.03, 0.03], random.vector(0.2, 1)]);
    const quaternion = random.chance(0.3) ? [0, 0, 0, 1] : random.rotation();
    return obbFromPose({ center: random.vector(origin - 15, origin + 15), halfExtents, quaternion }).map(Math.fround);
  });
}

export function volumesAround(kind: Kind, boxes: number[][]) {
  const outward = (volume: number[]) =>
    volume.map((value, at) =>
      (kind === 'sphere' ? at === 3 : at >= volume.length / 2) ? roundUpToFloat32(value) : roundDownToFloat32(value),
    );
  return packVolumes(
    kind,
    boxes.map((box) => outward(obbAs(kind, box))),
  );
}

function fail(frame: number, { seed }: OcclusionTrial, fault: string): never {
  throw new Error(`Occlusion culling, in frame ${frame} of seed ${seed}: ${fault}.`);
}

/**
 * Throws unless every frame has the same pixels either way, through moving objects, camera cuts, reused ids, and changes
 * of count and size. Returns the share of the objects in view that were not drawn.
 */
export async function runOcclusionTrial(device: GPUDevice, trial: OcclusionTrial): Promise<number> {
  const { kind, projection, origin = 0 } = trial;
  const random = createRandom(trial.seed);
  const sizes = { maxObjects: MOST_OBJECTS, maxWidth: MOST_PIXELS, maxHeight: MOST_PIXELS };
  const renderer = await createIdRenderer(device, {
    ...trial,
    ...sizes,
    trueDepths: trial.trueDepths ?? true,
    reversedDepth: projection.startsWith('reversed'),
  });
  const { keep, destroy } = createOwner();
  keep(renderer);
  const spanOf = (data: Float32Array) => ({ buffer: keep(upload(device, data, VERTEX).buffer) });
  let boxes = clutter(random, MOST_OBJECTS, origin);
  let [eye, count, size] = [[0, 0, 0], 0, [1, 1] as [number, number]];
  let [inView, drawn] = [0, 0];

  try {
    for (let frame = 0; frame < FRAMES; frame++) {
      if (frame % 6 === 0) eye = frame === 0 ? [0, 0, 25] : random.vector(-20, 20);
      if (frame % 4 === 0) size = [20 + random.below(MOST_PIXELS - 19), 20 + random.below(MOST_PIXELS - 19)];
      if (frame % 5 === 0) count = MOST_OBJECTS - random.below(300);
      if (frame === 9) boxes = clutter(random, MOST_OBJECTS, origin);
      // The first frames look straight at the upright walls.
      if (frame > 2) eye = eye.map((place) => place + random.between(-0.3, 0.3));
      boxes = boxes.map((box) =>
        random.chance(0.1) ? box.map((value, at) => Math.fround(value + (at < 3 ? random.between(-1, 1) : 0))) : box,
      );

      const viewport: Viewport | undefined = trial.withViewport
        ? { x: 5, y: 3, width: size[0] - 9, height: size[1] - 8, minDepth: 0.25, maxDepth: 0.75 }
        : undefined;
      const jitter = mat4d.translation([random.between(-1, 1) / size[0], random.between(-1, 1) / size[1], 0]);
      const look = mat4d.lookAt(vec3d.add(eye, [origin, origin, origin]), [origin, origin, origin], [0, 1, 0]);
      const matrix = mat4.clone(
        mat4d.multiply(mat4d.multiply(jitter, PROJECTIONS[projection](size[0] / size[1])), look),
      );
      const scene = { matrix, count, size, viewport, volumes: spanOf(volumesAround(kind, boxes).data) };
      const draw = (culling: IdFrame['culling'], shown = boxes) =>
        renderer.renderAndRead({ ...scene, culling, boxes: spanOf(Float32Array.from(shown.flat())) });

      const [plain, byFrustum, { pixels, phases }] = [
        await draw('none'),
        await draw('frustum'),
        await draw('occlusion'),
      ];
      const kept = new Set([...phases[0], ...phases[1]]);
      if (kept.size < phases[0].length + phases[1].length) fail(frame, trial, 'an object is in both phases');
      // Where two objects have the very same depth the later one wins, and the phases change which that is.
      const inOrder = pixels.every((pixel, at) => pixel === plain.pixels[at])
        ? pixels
        : (
            await draw(
              'none',
              boxes.map((box, id) => (kept.has(id) ? box : box.map(() => 0))),
            )
          ).pixels;
      const wrong = inOrder.findIndex((pixel, at) => pixel !== plain.pixels[at]);
      if (wrong >= 0) fail(frame, trial, `pixel ${wrong} is ${inOrder[wrong]}, not ${plain.pixels[wrong]}`);
      const tied = pixels.filter((pixel, at) => pixel !== plain.pixels[at]).length;
      if (tied > pixels.length / 20) fail(frame, trial, `${tied} pixels differ, which is too many to be ties`);
      inView += byFrustum.phases[0].length;
      drawn += kept.size;
    }
  } finally {
    destroy();
  }
  return 1 - drawn / inView;
}
