import { onTestFinished, vi } from 'vitest';

/** Keeps this test's warnings from the console. The function that it returns lists them. */
export function captureWarnings() {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  return () => warn.mock.calls.map(([message]) => message);
}
