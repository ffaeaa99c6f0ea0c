import source from '../../shaders/kit/tree.wgsl';
import { checkKind } from '../arguments/values.js';
import { declarationsOf } from '../gpu/shader-text.js';
import { KINDS, type Kind, kindOptions } from '../kinds/kinds.js';
import { kitText } from './kit.js';

/** The walks of a tree of one kind. Add it after `geometryWgsl`, and bind `tree.binding` as `tree: array<vec4u>`. */
export function treeWgsl(kind: Kind): string {
  const options = { ...kindOptions(checkKind('kind', kind)), TURNABLE: KINDS[kind].hasAxes, FILTERED: true };
  return kitText('tree', 'geometry', declarationsOf(source, options));
}
