import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Real meshes and scenes are kept beside the project, not in it. Whatever needs them says so if they are missing. */
export const DATA_FOLDER = resolve(
  process.env.TEST_DATA ?? fileURLToPath(new URL('../../shared/data', import.meta.url)),
);
