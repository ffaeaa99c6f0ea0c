import { inject } from 'vitest';

export const dataFolder = inject('dataFolder');

/** Skips the test, and says why, if the real meshes and scenes are not there. */
export function needsData({ skip, task }) {
  if (dataFolder) return;
  console.warn(`Skipped "${task.name}": there is no folder of test data. Set TEST_DATA to run it.`);
  skip();
}
