import type { Kind } from 'webgpu-broadphase';
import { formatTable } from '../tools/table.js';

export interface KindReport {
  totalVolume: number;
  milliseconds: Record<'fit' | 'transform' | 'pairs' | 'cull', number>;
  /** Null if every answer agrees with the CPU reference. */
  disagreement: string | null;
  /** Each object's world volume. */
  volumes: { name: string; data: number[] }[];
  /** The overlapping objects by name, and by index into `volumes`, since names can repeat. */
  overlapping: string[][];
  pairs: number[][];
  visible: number[];
}

export interface Report {
  adapter: { name: string; software: boolean };
  objects: number;
  vertices: number;
  kinds: Record<Kind, KindReport>;
}

export function disagreements({ kinds }: Report): string[] {
  return Object.entries(kinds).flatMap(([kind, { disagreement }]) => (disagreement ? `${kind}: ${disagreement}` : []));
}

export function formatReport(report: Report, scene: string, picture: string): string {
  const { adapter, objects, vertices, kinds } = report;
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
    `Scene: ${scene}, ${objects} objects, ${vertices} vertices`,
    '',
    formatTable(['kind', 'total volume', 'pairs', 'visible', 'fit ms', 'transform ms', 'pairs ms', 'cull ms'], rows),
    '',
    'Times include upload and readback. Visible is for the middle fifth of the picture.',
    ...(faults.length > 0 ? faults : ['All answers agree with the CPU reference.']),
    `Picture: ${picture}`,
  ].join('\n');
}
