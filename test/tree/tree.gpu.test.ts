import { describe, expect, test } from 'vitest';
import { TreeHeader } from '../../shaders/tree/layout.wgsl';
import { createTreeBuffer } from '../../src/tree/buffer.js';
import { createTreeBuilder } from '../../src/tree/build.js';
import { createSetBinder } from '../../src/tree/object-set.js';
import { createOrdering } from '../../src/tree/ordering.js';
import { countOf } from '../../verify/checks/common.js';
import { checkTree, downloadTree } from '../../verify/checks/tree.js';
import { asObbs, building, SLANT, tracks } from '../../verify/scenes/hard.js';
import { sceneBoxes, sceneVolumes } from '../../verify/scenes/standard.js';
import { runInnerPass, SETUPS } from '../helpers/inner-pass.js';

const categories = (id) => 1 << (id % 29);

async function treeOver(setup, volumes) {
  const count = countOf(volumes);
  const tree = await runInnerPass(setup, (pass) => {
    const options = { kind: volumes.kind, capacity: count, setting: 'count', report: pass.report, firstIndex: 0 };
    const [tree, bind] = [createTreeBuffer(pass, count, 'count'), createSetBinder(pass, options)];
    const [order, build] = [createOrdering(pass, count, count, 'count'), createTreeBuilder(pass, count, 'count')];
    const filters = Uint32Array.from({ length: 2 * count }, (_, at) => categories(at >> 1));
    const inputs = {
      count,
      volumes: { buffer: pass.memory.filled('volumes', volumes.data) },
      filters: { buffer: pass.memory.filled('filters', filters) },
    };
    return (commands) => {
      const set = bind(commands, inputs);
      build(commands, tree, set, order.byPlace(commands, set, true), true);
      return tree;
    };
  });
  return downloadTree(setup.device, tree);
}

describe.each(SETUPS)('a tree tuned for $name', (setup) => {
  const withHoles = ({ kind, data }) => ({ kind, data: data.map((value, at) => (at % 42 === 0 ? NaN : value)) });
  test.each([
    ['one box', () => sceneBoxes('uniform', 1)],
    ['two buckets', () => sceneBoxes('uniform', 5)],
    ['boxes of mixed sizes', () => sceneBoxes('mixed', 70_001)],
    ['boxes of which some are invalid', () => withHoles(sceneBoxes('uniform', 3000))],
    ['one box many times', () => ({ kind: 'aabb', data: new Float32Array(6 * 21_000) })],
    ['tracks', () => tracks(9000)],
  ])('over %s is valid and shallow', async (_, scene) => {
    const volumes = scene();
    expect(checkTree(await treeOver(setup, volumes), countOf(volumes), categories)).toBeLessThan(30);
  });

  test.each([
    ['a building at an angle', 1, () => asObbs(building(2000), SLANT)],
    ['an upright building', 0, () => asObbs(building(2000))],
    ['boxes turned at random', 0, () => sceneVolumes('obb', 'uniform', 2000)],
  ])('over %s has %i in its turned flag', async (_, turned, scene) => {
    const words = await treeOver(setup, scene());
    checkTree(words, 2000, categories);
    expect(words.nodes[TreeHeader.at.frame + 3]).toBe(turned);
  });
});

test.each([
  ['bounds', (words) => words.nodes[TreeHeader.words + 8 * 6]++],
  ['escapes to', (words) => words.nodes[TreeHeader.words + 8 * 2 + 7]++],
  ['each object once', (words) => words.leaves[3]++],
])('the validator notices a break in "%s"', async (fault, damage) => {
  const words = await treeOver(SETUPS[0], sceneBoxes('uniform', 100));
  damage(words);
  expect(() => checkTree(words, 100)).toThrow(fault);
});
