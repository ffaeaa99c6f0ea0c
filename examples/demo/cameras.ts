import { mat4, vec3 } from 'wgpu-matrix';
import type { Content } from './content.js';

const UP = [0, 1, 0];

/** The projection × view matrices of the camera that culls, and of the one that watches it from outside. */
export function camerasFor(
  { centre, radius, matrices }: Content,
  time: number,
  aspect: number,
  drag: { yaw: number; pitch: number },
) {
  const orbit = (yaw: number, pitch: number, distance: number) => {
    const direction = [Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch)];
    return mat4.lookAt(vec3.addScaled(centre, direction, distance * radius), centre, UP);
  };
  // The camera circles a model from a distance, and a swarm from within.
  const [distance, far] = matrices ? [2.2, 3.3] : [0.9, 1.5];
  const turn = 0.08 * time;
  return [
    mat4.multiply(mat4.perspective(0.85, aspect, 0.12 * radius, far * radius), orbit(turn + 0.5, 0.2, distance)),
    mat4.multiply(
      mat4.perspective(0.8, aspect, 0.1 * radius, 30 * radius),
      orbit(turn + 1.5 + drag.yaw, 0.55 + drag.pitch, 2.1 * far),
    ),
  ];
}
