import { check } from './page.js';

postMessage(await check().catch((error) => error.message));
