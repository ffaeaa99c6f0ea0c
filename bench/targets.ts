import type { Row } from './measure.js';

type Lookup = (name: string) => Row | undefined;

export interface Target {
  what: string;
  /** NaN if its rows were not run. */
  value(row: Lookup): number;
  atLeast?: number;
  atMost?: number;
  /** The kind of adapter that it is for, if not both. */
  only?: 'software' | 'hardware';
}

const time = (row: Lookup, name: string, who = 'ours') => row(name)?.ms[who] ?? Number.NaN;

const faster = (name: string, peer: string, atLeast: number): Target => ({
  what: `${name}: times faster than ${peer}`,
  value: (row) => time(row, name, peer) / time(row, name),
  atLeast,
  only: 'software',
});

const costs = (name: string, base: string, atMost: number): Target => ({
  what: `${name}: times the cost of ${base}`,
  value: (row) => time(row, name) / time(row, base),
  atMost,
});

const fact = (name: string, key: string, limit: Pick<Target, 'atLeast' | 'atMost'>): Target => ({
  what: `${name}: ${key}`,
  value: (row) => row(name)?.facts?.[key] ?? Number.NaN,
  ...limit,
});

const gpuTime = (name: string, atMost: number): Target => ({
  what: `${name}: GPU ms (the goal is for an H100-class card)`,
  value: (row) => row(name)?.gpuMs ?? Number.NaN,
  atMost,
  only: 'hardware',
});

export const TARGETS: Target[] = [
  faster('pairs aabb uniform 1M', 'box-intersect', 20),
  faster('pairs aabb mixed 1M', 'box-intersect', 20),
  faster('pairs aabb clustered 1M', 'box-intersect', 10),
  faster('pairs aabb uniform 100k', 'box-intersect', 12),
  faster('pairs aabb uniform 10k', 'box-intersect', 3),
  faster('pairs 100k all moving', 'Rapier', 1.5),
  faster('pairs 10k moving among 990k static', 'our full rebuild', 10),
  faster('cull sphere 1M', 'three.js', 3),
  faster('cull aabb 1M', 'three.js', 2.5),
  faster('fit covariance 1M', 'math.gl', 5),
  costs('pairs aabb uniform 1M', 'pairs aabb uniform 100k', 13),
  costs('pairs aabb uniform 100k', 'pairs aabb uniform 10k', 13),
  costs('pairs aabb mixed 1M', 'pairs aabb uniform 1M', 1.5),
  costs('pairs obb uniform 1M', 'pairs aabb uniform 1M', 2),
  costs('fit tight 1M', 'fit covariance 1M', 20),
  fact('work hardware uniform 1k', 'dispatches', { atMost: 6 }),
  fact('work hardware uniform 1M', 'dispatches', { atMost: 40 }),
  fact('work hardware uniform 1M', 'fewestThreads', { atLeast: 30_000 }),
  fact('work hardware uniform 1M', 'bytesPerObject', { atMost: 128 }),
  fact('work software uniform 1M', 'bytesPerObject', { atMost: 128 }),
  gpuTime('pairs aabb uniform 1M', 2),
  gpuTime('pairs obb uniform 1M', 3),
  gpuTime('cull sphere 1M', 0.1),
  gpuTime('fit covariance 10M', 0.5),
];
