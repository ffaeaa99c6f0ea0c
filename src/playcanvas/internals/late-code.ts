// Finds out whether an app has code that runs between a frame's first draw and its submit.
import type { AppBase, CameraComponent } from 'playcanvas';
import { listenersOf } from './engine.js';

/** The events of culling all come before the first draw, and so does the app's own `prerender`. */
const SCENE_EVENTS = ['prerender', 'postrender', 'prerender:layer', 'postrender:layer'];

export function hasLateCode(app: AppBase): boolean {
  const { scene } = app;
  const listeners = [listenersOf(app, 'postrender'), ...SCENE_EVENTS.map((name) => listenersOf(scene, name))].flat();
  // These two listen in every app, and upload no vertices.
  const isEngines = (scope: unknown) => scope === scene.immediate || scope === scene.sky;
  return listeners.some(({ scope }) => !isEngines(scope)) || scene.layers.cameras.some(hasOwnPasses);
}

function hasOwnPasses({ beforePasses, framePasses, afterPasses, onPostprocessing }: CameraComponent): boolean {
  return beforePasses.length + framePasses.length + afterPasses.length > 0 || Boolean(onPostprocessing);
}
