import { expect, test } from 'vitest';
import { createBypasses } from '../../src/engines/bypasses.js';
import { captureWarnings } from '../helpers/warnings.js';

test("each of an object's reasons in one frame gets a warning, and the first is listed", () => {
  const warnings = captureWarnings();
  const [bypasses, object] = [createBypasses('cullScene', () => 'grass'), {}];
  for (const reason of ['first', 'second', 'first']) bypasses.note(object, 1, reason);
  expect(warnings().map((text) => text.split(' ').at(-1))).toEqual(['first', 'second']);
  expect(bypasses.list(() => true)).toEqual([{ object, reason: 'first' }]);
});
