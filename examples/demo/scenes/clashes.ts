// A model, and those of its parts whose triangles meet.
import { type ExactOverlaps, findOverlappingMeshes } from 'webgpu-broadphase/three';
import { nameOf } from '../../models/model.js';
import { cameraAround } from '../cameras.js';
import { Mark } from '../gpu/marker.js';
import { uploadObjects } from '../gpu/objects.js';
import { createRenderer, LINE_BYTES } from '../gpu/renderer.js';
import { sampleModel } from '../model.js';
import { type Scene, TURN_AND_ZOOM } from './scene.js';

/** What is under way once each step has ended, and how far along that is. */
const PROGRESS = {
  collect: ['Fitting volumes…', 0.1],
  fit: ['Placing volumes…', 0.3],
  transform: ['Finding pairs…', 0.4],
  pairs: ['Testing triangles…', 0.6],
  clashes: ['Listing clashes…', 1],
} as const;

export const clashes: Scene = {
  title: 'Model clashes',
  sentence: 'Bounding volumes say which parts of a model might clash, and their triangles then say which really do.',
  hint: `${TURN_AND_ZOOM} Open or drop a .glb, .gltf, .obj or .stl file; it stays on your device.`,
  controls: ['kind', 'method', 'outlines', 'open'],
  legends: { inside: { FOUND: 'clashes', VOLUME: 'volume', LINE: 'triangles that meet' } },

  async create(resources, { kind, method, model = sampleModel() }) {
    const found = await findOverlappingMeshes(resources.device, model.root, {
      kind,
      method,
      exact: true,
      partOf: model.partOf,
      onStep: (step) => resources.report(PROGRESS[step][0], PROGRESS[step][1]),
    });
    const { parts, pairs, matrices, boundsIndex } = found;
    const meshes = found.triangleMeshes.map(withoutIndices);
    const objects = uploadObjects(resources, { meshes, meshOfObject: boundsIndex, matrices }, kind);
    resources.write(objects.volumes, found.volumes.data);
    const renderer = await createRenderer(resources, objects);
    const lookThrough = renderer.createViewpoint();
    const witnessLines = resources.allocate(6 * LINE_BYTES, GPUBufferUsage.VERTEX);
    const { center, radius } = model.sphere;
    const names = parts.map(nameOf);
    const counts = {
      model: model.name,
      parts: parts.length,
      'overlapping pairs': found.candidates.length / 2,
      clashes: pairs.length / 2,
    };

    return {
      encode({ encoder, inside, outlines, clash }) {
        const witnesses = clash === undefined ? undefined : found.clashes[clash].map(({ corners }) => corners);
        // Zooming closes in on the chosen clash.
        const target = center.clone().lerp(witnesses?.[0][0] ?? center, Math.max(0, 1 - 1 / inside.zoom));
        const pose = { center: target.toArray(), yaw: 0.6, pitch: 0.45, radius: radius || 1 };
        resources.write(objects.marks, marksFor(found, clash));
        const drawing = inside.screen.beginPass(encoder, 'clear');
        lookThrough(drawing, cameraAround(pose, inside));
        renderer.drawAll(drawing, outlines);
        if (witnesses) {
          const ends = witnesses.flatMap(([a, b, c]) => [a, b, b, c, c, a]);
          resources.write(witnessLines, Float32Array.from(ends.flatMap((end) => end.toArray())));
          renderer.drawLines(drawing, witnessLines);
        }
        drawing.end();
      },
      readFigures: async () => ({ counts, times: {} }),
      clashes: found.overlapping.map((_, k) => [names[pairs[2 * k]], names[pairs[2 * k + 1]]]),
    };
  },
};

/** Every part that clashes stands out. Once a clash is chosen, all but its two parts are dimmed. */
function marksFor({ parts, pairs }: ExactOverlaps, clash: number | undefined): Uint32Array {
  const marks = new Uint32Array(parts.length).fill(clash === undefined ? Mark.DRAWN : 0);
  const clashing = clash === undefined ? pairs : pairs.subarray(2 * clash, 2 * clash + 2);
  for (const part of clashing) marks[part] = Mark.DRAWN | Mark.FOUND;
  return marks;
}

function withoutIndices({ positions, indices }: ExactOverlaps['triangleMeshes'][number]): Float32Array {
  const corners = new Float32Array(3 * indices.length);
  for (let at = 0; at < corners.length; at++) corners[at] = positions[3 * indices[Math.floor(at / 3)] + (at % 3)];
  return corners;
}
