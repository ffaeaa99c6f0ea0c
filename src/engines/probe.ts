// Decides whether culling works on a release of an engine that it was never tested on, by what that release does.
import type { Adapter, Probe } from './adapter.js';
import type { Culler } from './culler.js';
import type { ObjectOptions } from './settings.js';

/** The places of the probe's instances, for a camera at the origin that looks along z, either way. Two are in view. */
const PROBE_PLACES = [
  [0, 0, 0],
  [40, 0, 0],
  [1.5, 1, 0],
  [0, -40, 0],
  [-40, 5, 0],
];
const IN_VIEW = 2;
/** The mesh and the camera both stand this far along x, so that both their matrices matter. */
export const PROBE_SHIFT = 100;
/** From the camera to the mesh. */
export const PROBE_DISTANCE = 6;
export const PROBE_PIXELS = 64;

function isSamePicture(a: ArrayBufferView, b: ArrayBufferView): boolean {
  const [first, second] = [a, b].map(
    ({ buffer, byteOffset, byteLength }) => new Uint32Array(buffer, byteOffset, byteLength / 4),
  );
  return new Set(first).size > 1 && first.every((pixel, k) => pixel === second[k]);
}

/** The hooks are in place only while the probe draws, so that a broken one cannot spoil a frame of the app's. */
export async function passesProbe<T extends object>(
  adapter: Adapter<T, ObjectOptions<unknown>>,
  culler: Culler<T>,
  maker: { createProbe(): Promise<Probe> },
  own: (probe: Probe) => () => void,
): Promise<boolean> {
  let probe: Probe | undefined;
  try {
    probe = await maker.createProbe();
    const { root, draw } = probe;
    const disown = own(probe);
    let culled: Promise<ArrayBufferView> | undefined;
    const counting = culler.count(() => {
      let unhook: (() => void) | undefined;
      try {
        unhook = adapter.hook(culler, culler.start(), new Map([[root, null]]));
        culled = draw();
      } finally {
        disown();
        culler.stop();
        unhook?.();
      }
    });
    const [{ culledInstances }, pixels] = await Promise.all([counting, culled]);
    return culledInstances === IN_VIEW && isSamePicture(await draw(), pixels as ArrayBufferView);
  } catch {
    return false;
  } finally {
    probe?.dispose();
  }
}

/** With this, even so few ordinary meshes are drawn in a batch. */
export const PROBE_MIN_SIZE = 1e-6;

/** The matrices of the probe's instances. */
export function probeMatrices(): Float32Array<ArrayBuffer> {
  return Float32Array.from(PROBE_PLACES.flatMap((place) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, ...place, 1]));
}

/** Whether an object has something at each of some paths, such as `backend.draw`. */
export function hasPaths(object: unknown, paths: string[]): boolean {
  return paths.every((path) => path.split('.').reduce((value, name) => Object(value)[name], object) !== undefined);
}
