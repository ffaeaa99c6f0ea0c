import { city } from './city.js';
import { clashes } from './clashes.js';
import { moving } from './moving.js';
import { picking } from './picking.js';

/** A scene's name is also its address, after the #. */
export const SCENES = { moving, city, picking, clashes };

export type SceneName = keyof typeof SCENES;
