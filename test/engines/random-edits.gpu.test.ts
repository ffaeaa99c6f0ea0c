// Seeded edits of twin scenes, one of them culled. Every frame must give the same picture.
import { describe, expect, test } from 'vitest';
import { createRandom } from '../../verify/scenes/random.js';
import { reasonsOf } from '../helpers/reasons.js';
import { cull, ENGINES, expectSamePicture, expectSameWithinBorder, scatter, twinsOf } from './twins.js';

const STEPS = 80;

/** Each gives a change that is the same for both twins. `sizes` has the capacity of each of their meshes. */
function createEdits(random, sizes) {
  const { between, below } = random;
  const place = (reach) => [between(-reach, reach), between(-3, 3), between(-reach, reach)];
  const some = (count) => scatter(count, below(1e6), Array(3).fill([1, 6, 30][below(3)]), place(20));
  const count = () => [1, 6, 32, 33, 64, 65, 300][below(7)];
  const onMesh = (make) => () => {
    const k = below(sizes.length);
    const change = make(k);
    return ({ meshes }) => change(meshes[k], meshes);
  };

  return {
    look() {
      const view = [...place(15), between(0, 7)];
      return ({ look }) => look(...view);
    },
    add() {
      const matrices = some(count());
      sizes.push(matrices.length / 16);
      return ({ meshes, add }) => meshes.push(add(matrices));
    },
    moveWall() {
      const to = place(10);
      return ({ wall }) => wall.moveTo(...to);
    },
    remove: onMesh((k) => {
      if (sizes.length === 1) return () => {};
      sizes.splice(k, 1);
      return (_, meshes) => meshes.splice(k, 1)[0].remove();
    }),
    upload: onMesh((k) => {
      const first = below(sizes[k]);
      const matrices = some(1 + below(sizes[k] - first));
      return (mesh) => mesh.upload(matrices, first);
    }),
    replace: onMesh((k) => {
      sizes[k] = count();
      const matrices = some(sizes[k]);
      return (mesh) => mesh.replace(matrices);
    }),
    setCount: onMesh((k) => {
      const drawn = 1 + below(sizes[k]);
      return (mesh) => mesh.setCount(drawn);
    }),
    setVisible: onMesh(() => {
      const isVisible = below(3) > 0;
      return (mesh) => mesh.setVisible(isVisible);
    }),
    move: onMesh(() => {
      const to = place(15);
      return (mesh) => mesh.moveTo(...to);
    }),
  };
}

const build = ({ add, addWall }) => ({
  meshes: [1, 2].map((k) => add(scatter(300, k, [20, 4, 20]))),
  wall: addWall(12),
});

describe.each(ENGINES)('%s', (_, engine) => {
  test.each([
    [1, false],
    [2, true],
  ])('seed %i, occlusion %s', async (seed, occlusion) => {
    const random = createRandom(seed);
    const edits = createEdits(random, [300, 300]);
    const names = [...Object.keys(edits), 'look', 'add'];
    const { culled, step } = twinsOf(engine, build, occlusion ? expectSameWithinBorder : expectSamePicture);
    const culling = await cull(culled, { occlusion });
    const boxes = { plain: 0, culled: 0 };
    for (let k = 0; k < STEPS; k++) {
      const chosen = Array.from({ length: 1 + random.below(3) }, () => names[random.below(names.length)]);
      const changes = chosen.map((name) => edits[name]());
      const frames = await step((world) => changes.map((change) => change(world)), `step ${k}: ${chosen}`);
      for (const twin of ['plain', 'culled']) boxes[twin] += frames[twin].boxes;
    }
    expect(reasonsOf(culling)).toEqual([]);
    expect([boxes.culled > 5 * STEPS, boxes.culled < boxes.plain / 3]).toEqual([true, true]);
  });
});
