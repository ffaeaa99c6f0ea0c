// What `npm start` prints: the shape of its JSON, and the same as text.
import type { Kind } from 'webgpu-broadphase';
import { formatTable } from '../tools/table.js';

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
  milliseconds: number;
  disagreement: string | null;
  /** How many of the candidates that do not clash were tried by brute force. Every clash is checked. */
  confirmedApart: number;
  clashes: {
    names: string[];
    parts: number[];
    triangles: { mesh: string; faceIndex: number | null; index?: number; corners: number[][] }[];
  }[];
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

function formatClashes({ candidates, milliseconds, confirmedApart, clashes }: ClashReport, margin: number): string[] {
  const verb = margin > 0 ? `come within ${margin}` : 'meet';
  return [
    `Of the ${candidates} pairs whose OBBs overlap, ${clashes.length} ${verb} (${milliseconds.toFixed(1)} ms).`,
    ...clashes.map(({ names, triangles }) => {
      const sides = triangles.map(({ faceIndex, index }, k) => {
        return `${printable(names[k])} (${faceIndex === null ? `index ${index}` : `face ${faceIndex}`})`;
      });
      return `  ${sides.join(' and ')}`;
    }),
    '',
    `The reference checked the triangles of each clash, and ${confirmedApart} of the ${candidates - clashes.length} other pairs.`,
  ];
}

export function formatReport(report: Report, scene: string, picture: string): string {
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
    ...(exact ? formatClashes(exact, margin) : []),
    'Times include upload and readback. Visible is for the middle fifth of the picture.',
    ...(faults.length > 0 ? faults : ['All answers agree with the CPU reference.']),
    `Picture: ${picture}`,
  ].join('\n');
}
