import { expect, test } from 'vitest';
import { mat4, mat4n } from 'wgpu-matrix';
import { Extent } from '../../src/engines/extent.js';
import { Contents } from '../../src/engines/uploads/contents.js';
import { IDENTITY, viewOf } from '../../src/engines/view.js';

const BOX = [0, 0, 0, 0.5, 0.5, 0.5];
const COUNT = 10_000;

test('instances are read only as far as an answer needs, and only once between their changes', () => {
  const matrices = new Float32Array(16 * COUNT);
  for (let id = 0; id < COUNT; id++) matrices.set(mat4.translation([0, 0, 5 + id]), 16 * id);
  const contents = Contents.of(matrices);
  let reads = 0;
  contents.floats = new Proxy(matrices, { get: (array, key) => ++reads && array[key] });
  const extent = new Extent();
  function ask(angle, far) {
    reads = 0;
    extent.follow({ contents, offset: 0, stride: 16 }, COUNT, BOX, 0, 0);
    const toClip = mat4n.multiply(mat4n.perspective(1, 1, 0.5, far), mat4n.rotationY(angle));
    return [extent.whereIn(viewOf({ toClip }), IDENTITY, 0), reads];
  }
  function moveLast(z) {
    matrices[16 * (COUNT - 1) + 14] = z;
    contents.noteChange(16 * (COUNT - 1), 16 * COUNT);
  }

  expect(ask(Math.PI, 30)).toEqual(['across', 12 * 64]);
  expect(ask(0, 30)).toEqual(['outside', 12 * (COUNT - 64)]);
  expect(ask(Math.PI, 2 * COUNT)).toEqual(['inside', 0]);
  moveLast(-5);
  expect(ask(0, 30)).toEqual(['across', 12]);
  moveLast(Number.NaN);
  expect(ask(Math.PI / 2, 1)[0]).toBe('across');
});
