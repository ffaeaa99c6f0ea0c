import { expect, onTestFinished, test, vi } from 'vitest';
import { createBypasses } from '../../src/engines/bypasses.js';

test("each of an object's reasons in one frame gets a warning, and the first is listed", () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  const [bypasses, object] = [createBypasses('cullScene', () => 'grass'), {}];
  for (const reason of ['first', 'second', 'first']) bypasses.note(object, 1, reason);
  expect(warn.mock.calls.map(([text]) => text.split(' ').at(-1))).toEqual(['first', 'second']);
  expect(bypasses.list(() => true)).toEqual([{ object, reason: 'first' }]);
});
