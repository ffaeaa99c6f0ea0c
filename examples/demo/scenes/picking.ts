// A field of columns in one tree, and a beam of rays that follows the pointer.
import { createRayCaster, createTree, FREE_SLOT } from 'webgpu-broadphase';
import { mat4 } from 'wgpu-matrix';
import { cameraAround, cameraAt } from '../cameras.js';
import { download } from '../gpu/device.js';
import { createKernel } from '../gpu/kernel.js';
import { Mark } from '../gpu/marker.js';
import type { Content } from '../gpu/objects.js';
import { LINE_BYTES } from '../gpu/renderer.js';
import aimSource from './aim.wgsl?raw';
import rayLinesSource from './ray-lines.wgsl?raw';
import { CULLED, type Scene } from './scene.js';
import { boxes, gridCell } from './shapes.js';
import { createStage } from './stage.js';

const RAY_WGSL = 'struct Ray { origin: vec3f, tMin: f32, direction: vec3f, tMax: f32 }\n';
const RAY_BYTES = 32;
/** The size of `Beam` in aim.wgsl. */
const BEAM_BYTES = 80;
const MAX_LINES = 12;
/** The beam's radius, as a share of half the view's height. */
const SPREAD = 0.25;

export const picking: Scene = {
  title: 'Picking',
  sentence: 'A beam of rays goes from the camera through a tree of the objects, and each finds the first that it hits.',
  hint: 'Point or touch in the camera to aim. Drag the outside view to turn; scroll or pinch to zoom.',
  controls: ['count', 'rays'],
  followsPointer: true,
  legends: { inside: { PICKED: 'picked', FOUND: 'hit by a ray' }, outside: CULLED },

  async create(resources, { count, rays: rayCount }) {
    const { device, pass, allocate } = resources;
    const kind = 'aabb';
    const [stage, tree, caster, aim, makeLines] = await Promise.all([
      createStage(resources, columns(count), { kind }),
      pass(createTree(device, { kind, maxObjects: count })),
      pass(createRayCaster(device, { kind, maxRays: rayCount })),
      createKernel(resources, RAY_WGSL + aimSource),
      createKernel(resources, RAY_WGSL + rayLinesSource),
    ]);
    const lineCount = Math.min(rayCount, MAX_LINES);
    const beam = allocate(BEAM_BYTES, GPUBufferUsage.UNIFORM);
    const rays = allocate(RAY_BYTES * rayCount);
    const lines = allocate(LINE_BYTES * lineCount, GPUBufferUsage.VERTEX);
    const picked = allocate(4).buffer;
    const hits = { ids: caster.ids, status: caster.status };
    const markHits = stage.marker.forList(Mark.FOUND, { ...hits, maxIds: rayCount });
    const markPicked = stage.marker.forList(Mark.PICKED, { ...hits, maxIds: 1 });
    const side = Math.sqrt(count);

    return {
      encode(frame) {
        const { encoder, inside } = frame;
        const center = [0, 0, 0];
        const above = { center, yaw: 0.4, pitch: 0.7, distance: 0.6 * side, near: 0.03 * side, far: 0.95 * side };
        // A finger that moves in this view aims, so it does not turn the camera too.
        const camera = cameraAt(above, { ...inside, yaw: 0, pitch: 0 });
        const spread = [SPREAD / inside.aspect, SPREAD];
        resources.write(beam, Float32Array.of(...mat4.inverse(camera.matrix), ...inside.pointer, ...spread));

        if (stage.begin(encoder)) {
          tree.encode(encoder, { volumes: stage.objects.volumes, count, timestampWrites: stage.time('tree, once') });
        }
        aim(encoder, rayCount, [beam, rays]);
        caster.encode(encoder, { tree, rays, count: rayCount, timestampWrites: stage.time('rays') });
        markHits(encoder);
        markPicked(encoder);
        makeLines(encoder, lineCount, [rays, caster.distances, lines]);
        // `caster.read()` would bring back every ray's answer, where the figures need only the first.
        encoder.copyBufferToBuffer(caster.ids.buffer, caster.ids.offset, picked, 0, picked.size);

        const onlooker = cameraAround({ center, yaw: 1.7, pitch: 0.5, radius: 0.78 * side }, frame.outside);
        stage.draw(frame, camera, onlooker, [lines]);
      },

      async readFigures() {
        const [{ counts, found, times }, bytes] = await Promise.all([stage.read(), download(device, picked)]);
        const [id] = new Uint32Array(bytes);
        return {
          counts: { ...counts, 'objects hit': found, picked: id === FREE_SLOT ? 'nothing' : `no. ${id}` },
          times,
        };
      },
    };
  },
};

/** Their tops make hills, as large a share of the field whatever the count. */
function columns(count: number): Content {
  const side = Math.sqrt(count);
  return boxes(count, (id) => {
    const [x, z] = gridCell(id, count);
    const hill = 1.2 + Math.sin((13 * x) / side) * Math.cos((11 * z) / side);
    return { foot: [x, 0, z], size: [0.85, 0.05 * side * hill, 0.85] };
  });
}
