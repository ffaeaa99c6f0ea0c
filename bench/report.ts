import { formatTable } from '../tools/table.js';
import type { Row } from './measure.js';
import type { Results } from './suite.js';
import { TARGETS } from './targets.js';

export function rounded(value: number | undefined): string {
  if (value === undefined || !Number.isFinite(value)) return '';
  return (value >= 100 ? Math.round(value) : Number(value.toPrecision(3))).toLocaleString('en', {
    maximumFractionDigits: 3,
  });
}

export function isTimed({ ms }: Row): boolean {
  return Number.isFinite(ms.ours);
}

export function othersIn({ ms }: Row): [string, number][] {
  return Object.entries(ms).filter(([name]) => name !== 'ours');
}

export function describeRun({ adapter }: Results): string {
  return `${adapter.name}, ${adapter.software ? "a software adapter: these are not a GPU's times" : 'a hardware adapter'}`;
}

/** The results as Markdown. */
export function formatResults(results: Results): string {
  const { rows, adapter } = results;
  const timed = rows.filter(isTimed);
  const times = timed.map((row) => [
    row.name,
    rounded(row.ms.ours),
    rounded(row.gpuMs),
    othersIn(row)
      .map(([name, ms]) => `${name} ${rounded(ms)} (${rounded(ms / row.ms.ours)}×)`)
      .join(', '),
  ]);
  const kernels = timed
    .filter(({ name, gpuMs }) => gpuMs && /M\b|meshes|static|^query.*00k/.test(name))
    .map(({ name, kernels = {}, gpuMs = 0 }) => [
      name,
      Object.entries(kernels)
        .filter(([, ms]) => ms > gpuMs / 50)
        .map(([kernel, ms]) => `${kernel.replace(/^\w+ | alone| together/g, '')} ${rounded(ms)}`)
        .join(', '),
    ]);
  const frames = rows
    .flatMap((row) => row.frames ?? [])
    .map(({ culling, ...figures }) => [culling, ...Object.values(figures).map(rounded)]);
  const engineFrames = rows.flatMap(({ name, engineFrames = [] }) =>
    engineFrames.map(({ culling, ...figures }) => [name, culling, ...Object.values(figures).map(rounded)]),
  );
  const counted = rows.filter((row) => !isTimed(row) && row.facts);
  const loops = rows.flatMap((row) => Object.entries(row.loops ?? {})).sort((a, b) => b[1] - a[1]);
  const factNames = [...new Set(counted.flatMap((row) => Object.keys(row.facts ?? {})))];
  const facts = counted.map(({ name, facts = {} }) => [name, ...factNames.map((fact) => rounded(facts[fact]))]);
  const targets = TARGETS.filter(({ only }) => !only || (only === 'software') === adapter.software).flatMap(
    ({ what, value, atLeast = 0, atMost }) => {
      const found = value((name) => rows.find((row) => row.name === name));
      const met = found >= atLeast && found <= (atMost ?? Infinity);
      return Number.isNaN(found)
        ? []
        : [[what, rounded(found), atMost ? `≤ ${rounded(atMost)}` : `≥ ${rounded(atLeast)}`, met ? 'met' : 'MISSED']];
    },
  );
  const tables: [string[], string[][]][] = [
    [['work', 'our ms', 'GPU ms', "others' ms (times ours; under 1× we lose)"], times],
    [['culling', 'objects drawn', 'objects that own a pixel', 'frame ms', 'JS ms', 'of which in encode'], frames],
    [
      ['work', 'culling', 'submits', 'dispatches', 'draws', 'instances', 'frame ms', 'JS ms', 'JS ms, bare'],
      engineFrames,
    ],
    [['work', 'GPU ms by stage'], kernels],
    [['work', ...factNames], facts],
    [['kernel', "a thread's most turns over global memory"], loops.map(([kernel, turns]) => [kernel, rounded(turns)])],
    [['target', 'measured', 'wanted', ''], targets],
  ];
  return [
    `Adapter: ${describeRun(results)}.`,
    ...tables.filter(([, body]) => body.length > 0).map(([header, body]) => formatTable(header, body)),
  ].join('\n\n');
}
