// Checks of swept volumes and of the volumes of a mesh's elements.

import type { ElementOptions, Elements, TransformOptions, Volume, Volumes } from 'webgpu-broadphase/cpu';
import * as cpu from 'webgpu-broadphase/cpu';
import { affineOf } from '../../src/math/affine.js';
import { turnBetween } from '../../src/math/turn.js';
import { lengthOf, xyz } from '../../src/math/vector.js';
import { countOf, fail, sizeOf } from './common.js';
import { checkFit, holdsImage } from './volumes.js';

/** Each volume holds the exact image of its local one at both ends, and is about as small as the reference's. */
export function checkSwept(swept: Volumes, local: Volumes, matrices: Float32Array, options: TransformOptions): void {
  const { kind } = local;
  const expected = cpu.transformBounds(local, matrices, options);
  if (countOf(swept) !== countOf(expected)) fail(`${countOf(swept)} volumes for ${countOf(expected)} matrices`);
  for (let object = 0; object < countOf(swept); object++) {
    const [volume, wanted] = [cpu.volumeAt(swept, object), cpu.volumeAt(expected, object)];
    if (cpu.stateOf(kind, volume) !== cpu.stateOf(kind, wanted))
      fail(`object ${object} has the volume ${volume}, not ${wanted}`);
    if (cpu.stateOf(kind, wanted) === 'empty') continue;
    const source = cpu.volumeAt(local, options.boundsIndex?.[object] ?? object);
    const ends = [matrices, options.nextMatrices as Float32Array].map((all) =>
      all.subarray(16 * object, 16 * object + 16),
    );
    for (const m of ends)
      if (!holdsImage(kind, volume, source, m))
        fail(`object ${object}, ${volume}, does not hold the image of ${source} under ${m}`);

    const measure = (of: Volume) =>
      kind === 'sphere' || kind === 'obb' ? sizeOf(kind, of) : sizeOf('aabb', cpu.boundsOf(kind, of));
    const extent = Math.max(...cpu.boundsOf(kind, source).map(Math.abs));
    const reach = Math.max(
      ...ends.map((m) => extent * Math.max(...m.subarray(0, 12).map(Math.abs)) + lengthOf(xyz(m, 12))),
    );
    const [first, next] = ends.map((m) => affineOf(m).columns);
    const turns = `${first}` !== `${next}`;
    const turn = turnBetween(first, next);
    // Where the matrices barely show the turn, float32 may not see it, and then allows for any.
    if (turns && turn && (turn.doubt > 2 ** -8 || Math.cos(turn.angle / 2) < 2 * turn.doubt)) continue;
    // The steps of a turn are not the reference's.
    const rounding = turns ? 0.1 : kind === 'obb' ? 1e-3 : 1e-5;
    // Boxes may choose other axes, and a k-DOP's reach comes from only three of its slabs.
    const allowed = { sphere: 1.04, aabb: 1 }[kind as string] ?? 3;
    if (measure(volume) > allowed * measure(wanted) + rounding * reach + 1e-25)
      fail(`object ${object} has size ${measure(volume)}, where ${measure(wanted)} would do`);
  }
}

/** AABBs and triangles are exact. A k-DOP holds its element, and is the reference's but for rounding. */
export function checkElementVolumes(
  fitted: Volumes,
  positions: Float32Array,
  elements: Elements,
  options: ElementOptions,
): void {
  const { indices, corners } = elements;
  if (options.kind === 'triangle') {
    const { data } = cpu.fitElements(positions, elements, options);
    if (data.length !== fitted.data.length || data.some((value, k) => value !== fitted.data[k]))
      fail('the triangles differ');
    return;
  }
  const frames = options.nextPositions ? [positions, options.nextPositions] : [positions];
  const meshes = Array.from({ length: indices.length / corners }, (_, element) => {
    const own = [...indices.subarray(corners * element, corners * (element + 1))];
    return Float32Array.from(frames.flatMap((frame) => own.flatMap((vertex) => xyz(frame, 3 * vertex))));
  });
  checkFit(fitted, meshes, { kind: options.kind });
}
