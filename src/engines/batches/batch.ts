// What an adapter says of the objects that take the place of one of its engine's draws.
import type { Box } from '../box.js';
import type { BufferBinding, IndexBinding, VertexRange } from '../recording/pass.js';
import type { Viewer } from '../types.js';
import type { View } from '../view.js';
import type { BatchList } from './list.js';
import type { RowLayout } from './row-shader.js';

/** One draw call: a part of one geometry, for the entries that are kept. */
export interface Run extends VertexRange {
  /** By column. Geometries in one page of the pool have the very same list. */
  vertices: readonly (BufferBinding | undefined)[];
  index: IndexBinding | null;
  /** Null keeps every entry, at its finest level. */
  box: Box | null;
  /** Whether all that is drawn lies within `padding` of the box. If not, that only gives a size. */
  isInBox: boolean;
  padding: number;
  /** The sizes that it takes. */
  least: number;
  limit: number;
  entryCount: number;
  /** The vertices that the engine would have drawn for each entry; 0 if another level's run counts them. */
  wholeCount: number;
}

/** An entry's row in the table of objects, and where its material's numbers and its own start. */
export const ENTRY_NUMBERS = 3;

export class Batch {
  readonly runs: Run[] = [];
  /** Those of each run in turn. */
  readonly entries: number[] = [];
  readonly numbers: number[] = [];
  /** One for each entry, but only while a report is made. */
  readonly objects: object[] = [];
  /** Null keeps every entry. */
  view: View | null = null;
  viewer: Viewer | null = null;
  /** Where the matrix that `view` follows is among an entry's own numbers. Null if it is the object's. */
  model: number | null = null;

  /** Its places in the list that culls it: in entries, in runs, and in words of the output. */
  list!: BatchList;
  firstEntry = 0;
  firstRun = 0;
  output = 0;

  constructor(
    readonly layout: RowLayout,
    /** Which column of a run's `vertices` each of the pipeline's slots takes. */
    readonly columns: readonly number[],
  ) {}

  get entryCount(): number {
    return this.entries.length / ENTRY_NUMBERS;
  }
}
