import { mat4 } from 'wgpu-matrix';

export const BOX = [0.5, 0, 0, 1, 0.5, 0.25];
export const projection = mat4.perspective(1, 1.5, 0.5, 60);
export const lookingAt = (angle) => ({ projection, toView: mat4.rotationY(angle), reach: 0 });
