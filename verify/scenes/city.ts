// A city, as OBBs, and cameras in its streets.
import { obbFromPose } from 'webgpu-broadphase/cpu';
import { mat4, quatd } from 'wgpu-matrix';
import { createRandom } from './random.js';

const BLOCK = 40;
const OBJECTS_IN_A_BLOCK = 10;

/** The ground, and square blocks that each have a building, things on its roof, and things along its pavement. */
export function city(count: number): Float32Array {
  const random = createRandom(1);
  const row = Math.ceil(Math.sqrt(count / OBJECTS_IN_A_BLOCK));
  const boxes = new Float32Array(12 * count);
  let roof = 0;
  for (let id = 0; id < count; id++) {
    const [block, part] = [Math.floor(id / OBJECTS_IN_A_BLOCK), id % OBJECTS_IN_A_BLOCK];
    const [x, z] = [block % row, Math.floor(block / row)].map((place) => BLOCK * (place - (row >> 1) + 0.5));
    if (part === 0) roof = random.between(10, 60);
    const halfExtents =
      part === 0 ? [random.between(13, 16), roof / 2, random.between(13, 16)] : random.vector(0.3, 1.2);
    const [along, side] = [random.between(-16, 16), random.pick([-17.5, 17.5])];
    const onRoof = [random.between(-10, 10), roof, random.between(-10, 10)];
    const foot = part === 0 ? [0, 0, 0] : part < 4 ? onRoof : part % 2 ? [along, 0, side] : [side, 0, along];
    const quaternion = quatd.fromAxisAngle([0, 1, 0], random.between(-1, 1) * (part === 0 ? 0.03 : Math.PI));
    boxes.set(
      obbFromPose({ center: [x + foot[0], foot[1] + halfExtents[1], z + foot[2]], halfExtents, quaternion }),
      12 * id,
    );
  }
  const reach = BLOCK * row;
  boxes.set([0, -1, 0, reach, 0, 0, 0, 1, 0, 0, 0, reach], 12 * (count - 1));
  return boxes;
}

/** The projection × view matrix at a step of a walk down a street, on which the head turns. */
export function streetCamera(step: number, aspect: number): Float32Array {
  const [eye, turn] = [[0.3, 1.7, 10 - 0.2 * step], 0.3 + 0.01 * step];
  const target = [eye[0] + Math.sin(turn), eye[1], eye[2] - Math.cos(turn)];
  return mat4.multiply(mat4.perspective(Math.PI / 3, aspect, 0.2, 850), mat4.lookAt(eye, target, [0, 1, 0]));
}
