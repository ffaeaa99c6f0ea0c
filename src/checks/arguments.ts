// The options of the one-call functions and their checks, shared with the CPU reference.

import { FREE_SLOT } from '../constants.js';
import { canBeFitted, KINDS, type Kind, kindsMix, type Volumes } from '../kinds/kinds.js';
import type { FitMethod, KindInfo } from '../kinds/types.js';
import { checkElements, checkWorlds, type Elements } from './labels.js';
import { checkArray, checkChoice, checkDistance, checkKind, checkList, checkVolumes } from './values.js';

export interface FitOptions {
  kind: Kind;
  /** OBB only. `'pca'` is the covariance box; `'tight'` (the default) searches for a smaller one. */
  method?: 'tight' | 'pca';
}

export interface TransformOptions {
  /** The local volume of each matrix; `FREE_SLOT` gives an empty volume. By default matrix i takes volume i. */
  boundsIndex?: Uint32Array;
  /** With these, each volume is swept: it holds every vertex anywhere on the straight line between its two places. */
  nextMatrices?: Float32Array;
}

export interface PairOptions {
  /** A second set. Pairs then have i in the first set and j in this one. */
  against?: Volumes;
  /** Category and mask for each volume. A pair needs each category to share a bit with the other's mask. */
  filters?: Uint32Array;
  againstFilters?: Uint32Array;
  /** One for each volume. Two volumes with the same non-zero group never pair. */
  groups?: Uint32Array;
  againstGroups?: Uint32Array;
  /** One for each volume, below 2²⁰. Only volumes of one world pair. `EVERY_WORLD`, the default, is in all. */
  worlds?: Uint32Array;
  againstWorlds?: Uint32Array;
  /** One for each volume. Two that share a vertex index never pair. */
  elements?: Elements;
  againstElements?: Elements;
  /** No pair within this distance is missed. Except between points and spheres, corners may add some. */
  margin?: number;
}

export interface CullOptions {
  /** Also drops volumes that pass every plane but lie off an edge or corner of the frustum. */
  exact?: boolean;
}

/** Returns each mesh's number of vertices. */
export function checkMeshes(meshes: readonly Float32Array[]): number[] {
  checkList('meshes', meshes, 'Float32Arrays, one for each mesh');
  return Array.from(meshes, (mesh, index) => checkArray(`meshes[${index}]`, mesh, 'Float32Array', 3));
}

export function checkFitOptions(options: FitOptions) {
  const kind = checkKind('kind', options?.kind);
  const { fittedFrom }: KindInfo = KINDS[kind];
  if (!fittedFrom) throw new TypeError(`kind is '${kind}', which cannot hold a mesh; fit a sphere, a box or a k-DOP.`);
  return { kind, fittedFrom, method: checkChoice<FitMethod>('method', options.method ?? 'tight', ['tight', 'pca']) };
}

export function checkSweeps(kind: Kind): void {
  if (!canBeFitted(kind))
    throw new TypeError(
      `A '${kind}' cannot hold the way between two places; sweep a sphere, a box or a k-DOP around it.`,
    );
}

/** For the same things at a later time. */
export function checkNext(name: string, next: Float32Array, firstName: string, first: Float32Array): void {
  if (checkArray(name, next, 'Float32Array', 1) === first.length) return;
  throw new RangeError(`${name} has ${next.length} numbers, but ${firstName} has ${first.length}; pass as many.`);
}

export function checkTransform(
  local: Volumes,
  matrices: Float32Array,
  { boundsIndex, nextMatrices }: TransformOptions,
) {
  const volumeCount = checkVolumes('local', local);
  const count = checkArray('matrices', matrices, 'Float32Array', 16);
  if (nextMatrices) {
    checkSweeps(local.kind);
    checkNext('nextMatrices', nextMatrices, 'matrices', matrices);
  }
  checkPerItem('boundsIndex', boundsIndex, 1, count, 'matrices');
  if (!boundsIndex && volumeCount !== count) {
    throw new RangeError(
      `matrices has ${count} matrices, but local has ${volumeCount} volumes; pass one for each, or a boundsIndex.`,
    );
  }
  boundsIndex?.forEach((index, object) => {
    if (index < volumeCount || index === FREE_SLOT) return;
    throw new RangeError(
      `boundsIndex[${object}] is ${index}, but local has ${volumeCount} volumes; use a lower index, or 0xffffffff for none.`,
    );
  });
  return { count, volumeCount };
}

export function checkPairs(volumes: Volumes, options: PairOptions) {
  const count = checkVolumes('volumes', volumes);
  const againstCount = options.against ? checkVolumes('against', options.against) : 0;
  if (options.against) checkKindsMix(volumes.kind, options.against.kind);
  checkSecondSet(options);
  checkTags(OWN_NAMES, options, count, 'volumes');
  checkTags(AGAINST_NAMES, againstTagsOf(options), againstCount, 'volumes in against');
  return { count, againstCount, margin: checkDistance('margin', options.margin) };
}

/** What may be said of each object of a set, besides its volume. */
export type Tags = Pick<PairOptions, 'filters' | 'groups' | 'worlds' | 'elements'>;
export type TagNames = Record<keyof Tags, string>;

export const OWN_NAMES = { filters: 'filters', groups: 'groups', worlds: 'worlds', elements: 'elements' };
export const AGAINST_NAMES = {
  filters: 'againstFilters',
  groups: 'againstGroups',
  worlds: 'againstWorlds',
  elements: 'againstElements',
} as const;

type AgainstTags<Each, Element> = Partial<Record<'againstFilters' | 'againstGroups' | 'againstWorlds', Each>> & {
  againstElements?: Element;
};

/** The second set's tags, arrays or spans, under the names of the first's. */
export function againstTagsOf<Each, Element>(options: AgainstTags<Each, Element>) {
  return {
    filters: options.againstFilters,
    groups: options.againstGroups,
    worlds: options.againstWorlds,
    elements: options.againstElements,
  };
}

export function checkTags(
  names: TagNames,
  { filters, groups, worlds, elements }: Tags,
  count: number,
  items: string,
): void {
  checkPerItem(names.filters, filters, 2, count, items);
  checkPerItem(names.groups, groups, 1, count, items);
  checkPerItem(names.worlds, worlds, 1, count, items);
  checkWorlds(names.worlds, worlds);
  if (elements === undefined) return;
  checkElements(names.elements, elements);
  checkPerItem(`${names.elements}.indices`, elements.indices, elements.corners, count, items);
}

export function checkSecondSet(options: AgainstTags<unknown, unknown> & { against?: unknown }) {
  for (const name of Object.values(AGAINST_NAMES)) {
    if (options[name] && !options.against)
      throw new TypeError(`${name} was given without against; pass both or neither.`);
  }
}

export function checkKindsMix(kind: Kind, other: Kind): void {
  if (kindsMix(kind, other)) return;
  throw new TypeError(
    `'${kind}' cannot be tested against '${other}': a k-DOP goes with its own kind. Fit both sets alike.`,
  );
}

export function checkPerItem(name: string, array: Uint32Array | undefined, each: number, count: number, items: string) {
  if (array === undefined || checkArray(name, array, 'Uint32Array', 1) === each * count) return;
  throw new RangeError(
    `${name} has ${array.length} numbers, but ${count} ${items} need ${each * count}; pass ${each} for each.`,
  );
}

export function invalidVertex(mesh: number, vertex: number): RangeError {
  return new RangeError(
    `meshes[${mesh}]: the vertex at index ${vertex} is invalid. It holds a NaN or Infinity; fix or remove it.`,
  );
}

export function overflowingFit(mesh: number): RangeError {
  return new RangeError(
    `meshes[${mesh}]: the result at index ${mesh} is invalid. It overflows float32; scale the mesh down.`,
  );
}

export function invalidTransform(index: number): RangeError {
  return new RangeError(
    `The object at index ${index} is invalid: its matrix or local volume is not finite, its matrix is not affine ` +
      '(column-major, with a last row of 0 0 0 1), or the result overflows float32. Fix it or mark it as a free slot.',
  );
}
