import type { Mesh } from 'three/webgpu';
import { openWorld, type WorldOptions } from '../../verify/scenes/open-world.js';
import { smallMeshes } from '../../verify/scenes/small-meshes.js';
import type { Bench } from '../benchmark.js';

export const [WIDTH, HEIGHT, SHADOW_SIZE] = [640, 360, 512];
const INSTANCES = 20_000;

export type Layout = WorldOptions['layout'] | 'partly in view' | 'wholly in view';

/** A world in one engine, with one way of culling. */
export interface Stage {
  device: GPUDevice;
  /** What the app does before the frame at a step, if that is not to be timed with it. */
  prepare?(step: number): void;
  /** Draws the frame at a step of the walk. */
  render(step: number): void;
  /** Draws that frame, and reads it. */
  pixelsAt(step: number): Promise<ArrayBufferView>;
  /** A bare frame makes the same calls, but on no vertices and few pixels. */
  setBare?(isBare: boolean): void;
}

/** Each engine has a stage named `plain`, then one named `ours`, and perhaps more. */
export type CreateStages = (bench: Bench, layout: Layout) => Promise<Record<string, Stage>>;

/** It is made in three.js. The other engines copy its meshes, sun and camera. */
export function worldOf(layout: Layout) {
  if (layout === 'partly in view' || layout === 'wholly in view') return smallMeshes(layout, WIDTH / HEIGHT);
  return openWorld({ layout, instances: INSTANCES, shadowSize: SHADOW_SIZE, aspect: WIDTH / HEIGHT });
}

export function arraysOf({ geometry }: Mesh) {
  const { position, normal } = geometry.attributes;
  const indices = [...(geometry.index?.array ?? Array(position.count).keys())];
  return { positions: [...position.array], normals: [...normal.array], indices };
}

export function createCanvas(): HTMLCanvasElement {
  return Object.assign(document.createElement('canvas'), { width: WIDTH, height: HEIGHT });
}
