// What a user can say of one object, and the checks of it.
import type { BufferAttribute, InterleavedBufferAttribute, Mesh, Node, WebGPURenderer } from 'three/webgpu';
import { checkDistance } from '../../arguments/values.js';
import { checkLevels, type Level } from './levels.js';
import { type PlaceSource, placeSourceOf } from './place-sources.js';

export interface ObjectOptions {
  /** The farthest that the object's own material moves any vertex, whether before or after the instance's matrix. */
  maxDisplacement?: number;
  /** Smaller instances are not drawn. A size is the share of the view's height that an instance's bounding sphere fills. */
  minSize?: number;
  /** Coarser geometries for smaller instances. */
  levels?: readonly Level[];
  /** For instances that a shader places: where each is, in the object's space. A node may read `instanceIndex`. */
  centers?: BufferAttribute | InterleavedBufferAttribute | Node;
  /** With `centers`: how far any vertex is from its centre, or `'w'` if each centre's fourth component says. */
  radius?: number | 'w';
  /** Instead of `centers`: the matrix with which the shader places each copy of the geometry. */
  matrices?: BufferAttribute | InterleavedBufferAttribute | Node;
}

export interface Settings {
  maxDisplacement: number | undefined;
  minSize: number;
  levels: Level[];
  /** Where the user has stated that the instances are: `centers` if it has a radius, and otherwise `matrices`. */
  stated?: PlaceSource & { radius?: number | 'w' };
}

/** Those that a whole scene can have too. */
export function checkCommonSettings({ maxDisplacement, minSize = 0 }: ObjectOptions): Settings {
  checkDistance('maxDisplacement', maxDisplacement);
  checkDistance('minSize', minSize);
  return { maxDisplacement, minSize, levels: [] };
}

export function checkSettings(renderer: WebGPURenderer, mesh: Mesh, options: ObjectOptions): Settings {
  const { centers, radius, matrices } = options;
  const settings = { ...checkCommonSettings(options), levels: checkLevels(mesh, options.levels ?? []) };
  if (!centers && !matrices && radius === undefined) return settings;
  if (centers && matrices) throw new TypeError('Both centers and matrices are given; pass only one of them.');
  if (centers && radius === undefined)
    throw new TypeError("centers says nothing of size; pass it with a radius, or with radius: 'w'.");
  if (!centers && radius !== undefined)
    throw new TypeError('radius is given without centers; pass both, or matrices alone.');
  if ('isBatchedMesh' in mesh) throw new TypeError('A BatchedMesh has its own matrices; pass no centers or matrices.');
  if (radius !== 'w') checkDistance('radius', radius);
  const source = matrices
    ? placeSourceOf(renderer, 'matrices', matrices, [16])
    : placeSourceOf(renderer, 'centers', centers, radius === 'w' ? [4] : [3, 4]);
  return { ...settings, stated: { ...source, radius } };
}
