import { formatTable } from '../tools/table.js';
import type { EngineFigure, Row } from './benchmark.js';
import type { Results } from './suite.js';
import { TARGETS } from './targets.js';

interface Table {
  header: string[];
  body: string[][];
}

const CITY_COLUMNS = {
  drawn: 'objects drawn',
  owners: 'objects that own a pixel',
  frameMs: 'frame ms',
  scriptMs: 'JS ms',
  encodeMs: 'of which in encode',
};
const ENGINE_COLUMNS: Record<EngineFigure, string> = {
  submits: 'submits',
  dispatches: 'dispatches',
  draws: 'draws',
  instances: 'instances',
  vertices: 'vertices',
  changedPixels: 'changed pixels',
  firstScriptMs: 'JS ms, first frame',
  frameMs: 'frame ms',
  scriptMs: 'JS ms',
  bareScriptMs: 'JS ms, bare',
};
/** The benchmarks that take long enough for the times of their stages to mean something. */
const LARGE_WORK = /M\b|meshes|static|^query.*00k/;
/** A stage with less of the whole time is left out. */
const LEAST_STAGE_SHARE = 0.02;

export function rounded(value: number | undefined): string {
  if (value === undefined || !Number.isFinite(value)) return '';
  return (value >= 100 ? Math.round(value) : Number(value.toPrecision(3))).toLocaleString('en', {
    maximumFractionDigits: 3,
  });
}

/** The contenders besides us, and their times as multiples of ours. */
export function othersIn({ ms: times }: Row): { name: string; ms: number; ratio: number }[] {
  if (!times) return [];
  const { ours, ...others } = times;
  return Object.entries(others).map(([name, ms]) => ({ name, ms, ratio: ms / ours }));
}

export function describeRun({ adapter }: Results): string {
  return `${adapter.name}, ${adapter.software ? "a software adapter: these are not a GPU's times" : 'a hardware adapter'}`;
}

/** The results as Markdown. */
export function formatResults(results: Results): string {
  const tables = [timeTable, cityTable, engineTable, stageTable, factTable, loopTable, targetTable]
    .map((tableOf) => tableOf(results))
    .filter(({ body }) => body.length > 0);
  return [`Adapter: ${describeRun(results)}.`, ...tables.map(({ header, body }) => formatTable(header, body))].join(
    '\n\n',
  );
}

function timeTable({ rows }: Results): Table {
  const describeOthers = (row: Row) =>
    othersIn(row)
      .map(({ name, ms, ratio }) => `${name} ${rounded(ms)} (${rounded(ratio)}×)`)
      .join(', ');
  return {
    header: ['work', 'our ms', 'GPU ms', "others' ms (times ours; under 1× we lose)"],
    body: rows
      .filter(({ ms }) => ms)
      .map((row) => [row.name, rounded(row.ms?.ours), rounded(row.gpuMs), describeOthers(row)]),
  };
}

function cityTable({ rows }: Results): Table {
  const figures = Object.keys(CITY_COLUMNS) as (keyof typeof CITY_COLUMNS)[];
  return {
    header: ['culling', ...Object.values(CITY_COLUMNS)],
    body: rows.flatMap(({ frames = [] }) =>
      frames.map((frame) => [frame.culling, ...figures.map((figure) => rounded(frame[figure]))]),
    ),
  };
}

function engineTable({ rows }: Results): Table {
  const figures = Object.keys(ENGINE_COLUMNS) as EngineFigure[];
  return {
    header: ['work', 'culling', ...Object.values(ENGINE_COLUMNS)],
    body: rows.flatMap(({ name, engineFrames = [] }) =>
      engineFrames.map((frame) => [name, frame.culling, ...figures.map((figure) => rounded(frame[figure]))]),
    ),
  };
}

function stageTable({ rows }: Results): Table {
  // A kernel's label starts with its folder, and may end with the tuning's variant of it.
  const stageOf = (kernel: string) => kernel.replace(/^\w+ | alone| together/g, '');
  const describeStages = ({ kernels = {}, gpuMs = 0 }: Row) =>
    Object.entries(kernels)
      .filter(([, ms]) => ms > LEAST_STAGE_SHARE * gpuMs)
      .map(([kernel, ms]) => `${stageOf(kernel)} ${rounded(ms)}`)
      .join(', ');
  return {
    header: ['work', 'GPU ms by stage'],
    body: rows
      .filter(({ name, gpuMs }) => gpuMs && LARGE_WORK.test(name))
      .map((row) => [row.name, describeStages(row)]),
  };
}

function factTable({ rows }: Results): Table {
  const counted = rows.filter(({ ms, facts }) => !ms && facts);
  const names = [...new Set(counted.flatMap(({ facts = {} }) => Object.keys(facts)))];
  return {
    header: ['work', ...names],
    body: counted.map(({ name, facts = {} }) => [name, ...names.map((fact) => rounded(facts[fact]))]),
  };
}

function loopTable({ rows }: Results): Table {
  const longestFirst = rows.flatMap(({ loops = {} }) => Object.entries(loops)).sort((a, b) => b[1] - a[1]);
  return {
    header: ['kernel', "a thread's most turns over global memory"],
    body: longestFirst.map(([kernel, turns]) => [kernel, rounded(turns)]),
  };
}

function targetTable({ rows, adapter }: Results): Table {
  const targets = TARGETS.filter(({ only }) => !only || (only === 'software') === adapter.software);
  const body = targets.flatMap(({ what, value, atLeast = 0, atMost = Infinity }) => {
    const found = value((name) => rows.find((row) => row.name === name));
    if (Number.isNaN(found)) return [];
    const wanted = atMost < Infinity ? `≤ ${rounded(atMost)}` : `≥ ${rounded(atLeast)}`;
    return [[what, rounded(found), wanted, found >= atLeast && found <= atMost ? 'met' : 'MISSED']];
  });
  return { header: ['target', 'measured', 'wanted', ''], body };
}
