// What `npm start` prints: the shape of its JSON, and the same as text.
import type { Kind } from 'webgpu-broadphase';
import { CLASH_KINDS } from '../src/arguments/clashes.js';
import { formatTable } from '../tools/table.js';
import type { NamedPair } from '../verify/checks/clashes.js';

export interface KindReport {
  totalVolume: number;
  milliseconds: Record<'fit' | 'transform' | 'pairs' | 'cull', number>;
  /** Null if every answer agrees with the CPU reference. */
  disagreement: string | null;
  /** Each object's volume, in the file's coordinates. */
  volumes: { name: string; data: number[] }[];
  /** The overlapping objects by name, and by index into `volumes`, since names can repeat. */
  overlapping: string[][];
  pairs: number[][];
  visible: number[];
}

export interface ClashReport {
  /** How many pairs of OBBs overlap. */
  candidates: number;
  /** Null for the default, which each pair has its own of. */
  tolerance: number | null;
  milliseconds: number;
  disagreement: string | null;
  /** How many of the candidates that do not clash were tried by brute force, and how many clashes were named by it. */
  confirmedApart: number;
  confirmedKinds: number;
  clashes: ReportedClash[];
}

interface ReportedClash extends NamedPair {
  names: string[];
  triangles: { mesh: string; faceIndex: number | null; index?: number; corners: number[][] }[];
}

export interface Report {
  adapter: { name: string; software: boolean };
  objects: number;
  vertices: number;
  margin: number;
  /** What was read only roughly. */
  caveat?: string;
  kinds: Record<Kind, KindReport>;
  exact?: ClashReport;
}

/** What a check finds wrong, or null. */
export function disagreementOf(check: () => void): string | null {
  try {
    check();
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}

export function disagreements({ kinds, exact }: Report): string[] {
  return Object.entries({ ...kinds, exact }).flatMap(([name, part]) =>
    part?.disagreement ? `${name}: ${part.disagreement}` : [],
  );
}

/** A file's own text must not be able to steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

function formatClash({ names, kind, distance, point, undecided, triangles }: ReportedClash): string {
  const sides = triangles.map(({ faceIndex, index }, k) => {
    const where = faceIndex !== null ? ` (face ${faceIndex})` : index !== undefined ? ` (index ${index})` : '';
    return printable(names[k]) + where;
  });
  const amount =
    distance === 0 ? '' : `, ${Number(Math.abs(distance).toPrecision(3))} ${distance < 0 ? 'deep' : 'apart'}`;
  const place = Array.from(point, (value) => Number(value.toFixed(4))).join(', ');
  return `  ${kind}${undecided ? ' (undecided)' : ''}${amount}: ${sides.join(' and ')}, at ${place}`;
}

function formatClashes(exact: ClashReport, margin: number, listsTouches: boolean): string[] {
  const { candidates, tolerance, milliseconds, confirmedApart, confirmedKinds, clashes } = exact;
  const verb = margin > 0 ? `come within ${margin}` : 'meet';
  const counts = CLASH_KINDS.map((kind) => `${clashes.filter((clash) => clash.kind === kind).length} ${kind}`);
  const undecided = clashes.filter((clash) => clash.undecided).length;
  const faults = clashes.filter(({ kind }) => kind !== 'touching').sort((a, b) => a.distance - b.distance);
  const touches = clashes.filter(({ kind }) => kind === 'touching');
  return [
    `Of the ${candidates} pairs whose OBBs overlap, ${clashes.length} ${verb} or lie in one another (${milliseconds.toFixed(1)} ms).`,
    `With ${tolerance === null ? 'the default tolerance' : `a tolerance of ${tolerance}`}: ${counts.join(', ')}.`,
    ...(undecided > 0 ? [`${undecided} of those that are called crossing are undecided.`] : []),
    ...[...faults, ...(listsTouches ? touches : [])].map(formatClash),
    ...(touches.length > 0 && !listsTouches ? ['Add --touches to list the parts that only touch.'] : []),
    '',
    `The reference checked the triangles of each clash, the kinds of ${confirmedKinds}, and ${confirmedApart} of the ${candidates - clashes.length} other pairs.`,
  ];
}

export function formatReport(report: Report, scene: string, picture: string, listsTouches = false): string {
  const { adapter, objects, vertices, margin, caveat, kinds, exact } = report;
  const rows = Object.entries(kinds).map(([kind, { totalVolume, pairs, visible, milliseconds }]) => [
    kind,
    Number(totalVolume.toPrecision(4)),
    pairs.length,
    visible.length,
    ...Object.values(milliseconds).map((ms) => ms.toFixed(1)),
  ]);
  const faults = disagreements(report);
  return [
    `Adapter: ${adapter.name} (${adapter.software ? "software, so these times are not a GPU's" : 'hardware'})`,
    `Scene: ${scene}, ${objects} objects, ${vertices} vertices${margin > 0 ? `, margin ${margin}` : ''}`,
    ...(caveat ? [caveat] : []),
    '',
    formatTable(['kind', 'total volume', 'pairs', 'visible', 'fit ms', 'transform ms', 'pairs ms', 'cull ms'], rows),
    '',
    ...(exact ? formatClashes(exact, margin, listsTouches) : []),
    'Times include upload and readback. Visible is for the middle fifth of the picture.',
    ...(faults.length > 0 ? faults : ['All answers agree with the CPU reference.']),
    `Picture: ${picture}`,
  ].join('\n');
}
