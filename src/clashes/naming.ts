// Gives pairs their kinds. Each stage asks only about the pairs that the earlier ones left open.
import type { Finding } from '../arguments/clashes.js';
import { isSheetLike, leastToleranceOf } from '../math/clash-lengths.js';
import type { Pair } from './parts.js';
import { searchPairs, type Witness } from './search.js';
import { type Aim, type Sounding, sound } from './sound.js';
import type { Workshop } from './workshop.js';

/** A pair whose finding says `'touching'` or `'near'` until more is known. */
export interface Case {
  pair: Pair;
  finding: Finding;
  /** Whether either may go into the other, and whether their surfaces may pass through each other. */
  mayEnter: boolean;
  mayPass: boolean;
  /** For each part, whether it is known to be somewhere more than the tolerance outside the other. */
  sticksOut: boolean[];
}

const SIDES = [0, 1];

/** `onStage` gets the share of the stages that is done. */
export async function nameCases(workshop: Workshop, cases: Case[], onStage: (share: number) => void): Promise<void> {
  /** For each case, a sounding for each part that `isWanted`. */
  async function ask(
    asked: Case[],
    aim: Aim,
    leastOf: (pair: Pair) => number,
    isWanted: (each: Case, side: number) => boolean,
  ) {
    const soundings = new Map<Case, (Sounding | undefined)[]>();
    for (const each of asked) {
      if (!isWanted(each, 0) && !isWanted(each, 1)) continue;
      const { parts } = each.pair;
      const common = { least: leastOf(each.pair), probes: [], isWhole: true };
      soundings.set(
        each,
        SIDES.map((side) =>
          isWanted(each, side) ? { ...common, walker: parts[side], target: parts[1 - side] } : undefined,
        ),
      );
    }
    await sound(
      workshop,
      [...soundings.values()].flat().filter((sounding) => sounding !== undefined),
      aim,
    );
    return soundings;
  }

  const depths = await ask(cases, 'deepest', toleranceOf, ({ mayEnter }) => mayEnter);
  for (const [{ finding }, soundings] of depths) {
    const deepest = deepestOf(soundings);
    if (deepest) Object.assign(finding, { kind: 'crossing', distance: -deepest.gap, point: deepest.point });
    if (soundings.some((each) => each?.isUndecided)) giveUp(finding);
  }
  onStage(1 / 2);

  const exits = await ask(cases, 'outside', toleranceOf, (each, side) => {
    if (each.finding.isUndecided || each.sticksOut[side]) return false;
    return each.finding.kind === 'crossing' ? Boolean(depths.get(each)?.[side]?.found) : !each.sticksOut[1 - side];
  });
  for (const [{ finding }, soundings] of exits) {
    const isWithin = (each?: Sounding) => each && !each.found && !each.isUndecided;
    const mayBeWithin = (each?: Sounding) => each && !each.found;
    const [kind, test] =
      finding.kind === 'crossing' ? (['inside', 'some'] as const) : (['duplicate', 'every'] as const);
    if (soundings[test](isWithin)) Object.assign(finding, { kind, distance: kind === 'inside' ? finding.distance : 0 });
    else if (soundings[test](mayBeWithin)) giveUp(finding);
  }
  onStage(3 / 4);

  const touching = cases.filter(({ finding, mayPass }) => mayPass && finding.kind === 'touching');
  const passages = await findPassages(
    workshop,
    touching.map(({ pair }) => pair),
  );
  const passing = touching.filter(({ pair }) => passages.has(pair));
  // However thin the parts are, their depth is still to be had.
  for (const [{ pair, finding }, soundings] of await ask(
    passing,
    'deepest',
    ({ parts }) => leastToleranceOf(...parts),
    () => true,
  )) {
    const passage = passages.get(pair);
    const isUndecided = passage?.isDoubtful;
    Object.assign(finding, {
      kind: 'crossing',
      distance: 0 - (deepestOf(soundings)?.gap ?? 0),
      point: passage?.point,
      isUndecided,
    });
  }
}

async function findPassages(workshop: Workshop, pairs: Pair[]): Promise<Map<Pair, Witness>> {
  const direct = await searchPairs(workshop, pairs, { goal: 'pass', describes: true });
  const sheets = pairs.filter(
    (pair) =>
      !direct.has(pair) && pair.parts.every((part) => isSheetLike(part, part.outline.enclosure(), pair.tolerance)),
  );
  return new Map([...direct, ...(await searchPairs(workshop, sheets, { goal: 'step', describes: true }))]);
}

const toleranceOf = ({ tolerance }: Pair) => tolerance;

function deepestOf([first, second]: (Sounding | undefined)[]): Sounding['found'] {
  return (first?.found?.gap ?? 0) > (second?.found?.gap ?? 0) ? first?.found : second?.found;
}

function giveUp(finding: Finding): void {
  Object.assign(finding, { kind: 'crossing', distance: Math.min(finding.distance, 0), isUndecided: true });
}
