// A model, and those of its parts whose triangles meet.
import type { Sphere, Vector3 } from 'three/webgpu';
import { createTransformer } from 'webgpu-broadphase';
import { type ExactOverlaps, findOverlappingMeshes } from 'webgpu-broadphase/three';
import { matricesAbout, sphereAround } from '../../models/framing.js';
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
  hint: `${TURN_AND_ZOOM} Open or drop a .glb, .gltf, .obj or .stl file or its folder; it stays on your device.`,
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
    const { parts, pairs, boundsIndex } = found;
    const meshes = found.triangleMeshes.map(withoutIndices);
    const objects = uploadObjects(resources, { meshes, meshOfObject: boundsIndex }, kind);
    const { count, matrices, meshOfObject, volumes } = objects;
    const local = { volumes: resources.upload(found.localVolumes.data), volumeCount: meshes.length };
    const [renderer, transformer] = await Promise.all([
      createRenderer(resources, objects),
      resources.pass(createTransformer(resources.device, { kind, maxObjects: count, output: volumes })),
    ]);
    const lookThrough = renderer.createViewpoint();
    const witnessLines = resources.allocate(6 * LINE_BYTES, GPUBufferUsage.VERTEX);
    const names = parts.map(nameOf);
    const counts = {
      model: model.name,
      parts: parts.length,
      'overlapping pairs': found.candidates.length / 2,
      clashes: pairs.length / 2,
    };

    const home = sphereAround(found);
    let site: Sphere | undefined;

    /** Everything is drawn about the middle of the site in view, where float32 is fine enough. */
    function goTo(encoder: GPUCommandEncoder, point?: Vector3): Sphere {
      const isIn = (sphere: Sphere) => !point || sphere.distanceToPoint(point) <= sphere.radius;
      const wanted = isIn(home) ? home : site && isIn(site) ? site : sphereAround(found, point);
      if (wanted === site) return site;
      site = wanted;
      resources.write(matrices, matricesAbout(found, site.center));
      transformer.encode(encoder, { ...local, boundsIndex: meshOfObject, matrices, count });
      return site;
    }

    return {
      encode({ encoder, inside, outlines, clash }) {
        const witnesses = clash === undefined ? undefined : found.clashes[clash].map(({ corners }) => corners);
        const { center, radius } = goTo(encoder, witnesses?.[0][0]);
        const fromCenter = (point: Vector3) => point.clone().sub(center);
        // Zooming closes in on the chosen clash.
        const target = fromCenter(witnesses?.[0][0] ?? center).multiplyScalar(Math.max(0, 1 - 1 / inside.zoom));
        const pose = { center: target.toArray(), yaw: 0.6, pitch: 0.45, radius: radius || 1 };
        resources.write(objects.marks, marksFor(found, clash));
        const drawing = inside.screen.beginPass(encoder, 'clear');
        lookThrough(drawing, cameraAround(pose, inside));
        renderer.drawAll(drawing, outlines);
        if (witnesses) {
          const ends = witnesses.flatMap(([a, b, c]) => [a, b, b, c, c, a]);
          resources.write(witnessLines, Float32Array.from(ends.flatMap((end) => fromCenter(end).toArray())));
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
