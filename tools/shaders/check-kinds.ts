// The WGSL side of the table of kinds: what `tsc` does for src/kinds, this does for shaders/kinds.

import { declarationsIn } from '../../src/gpu/shader-text.js';
import { canBeFitted, inTestOrder, KINDS, type Kind, kindsMix } from '../../src/kinds/kinds.js';
import { closureOf, type ShaderFile } from './dialect.js';
import { textOf } from './module.js';

const FOR_EACH_KIND = ['Packed', 'load', 'store', 'empty', 'state', 'isSolid'];
const FOR_EACH_SHAPE = [
  'stepsTo',
  'gapTo',
  '',
  'boundsOf',
  'hullOf',
  'transform',
  'behind',
  'liesOffEdges',
  'passesPlanes',
  'classify',
];

/** Throws with all that a kind lacks. */
export function checkKinds(all: ShaderFile): void {
  const declared = new Set(
    declarationsIn(
      closureOf(all)
        .map((file) => textOf(file))
        .join(''),
    ).map(({ name }) => name),
  );
  const kinds = Object.keys(KINDS) as Kind[];
  for (const kind of kinds) {
    const { name, shape } = KINDS[kind];
    const tests = kinds.filter((other) => kindsMix(kind, other)).map((other) => inTestOrder(kind, other));
    const missing = [
      ...FOR_EACH_KIND.map((stem) => stem + name),
      ...FOR_EACH_SHAPE.map((stem) => stem + shape),
      ...(canBeFitted(kind) ? [`enclose${shape}`] : []),
      ...tests.map(([first, second]) => `overlap${KINDS[first].shape}${KINDS[second].shape}`),
    ].filter((needed) => !declared.has(needed));
    if (missing.length > 0) throw new Error(`shaders/kinds lacks, for '${kind}': ${missing.join(', ')}.`);
  }
}
