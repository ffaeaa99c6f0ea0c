// Checks that a release of PlayCanvas has the internals that this folder relies on.
import { type AppBase, version } from 'playcanvas';
import { deviceOf, rendererOf } from './engine.js';

const KNOWN_RELEASE = '2.24';

const DEVICE_METHODS = [
  'draw',
  'submit',
  'bindVertexBuffer',
  'clearVertexBuffer',
  'createVertexBufferImpl',
  'deferDestroy',
] as const;
const RENDERER_METHODS = ['setupViewUniformBuffers', 'setMeshInstanceMatrices'] as const;

/** Why this release cannot be culled, with the remedy. */
export function misfitOf(app: AppBase, release: string = version): string | null {
  const [device, renderer] = [deviceOf(app), rendererOf(app)];
  const fits =
    release.startsWith(`${KNOWN_RELEASE}.`) &&
    '_callbacks' in app &&
    typeof app.renderComposition === 'function' &&
    DEVICE_METHODS.every((name) => typeof device[name] === 'function') &&
    RENDERER_METHODS.every((name) => typeof renderer?.[name] === 'function') &&
    [device.wgpu, device.buffers, device.vertexBuffers, renderer.viewProjId, renderer.modelMatrixId].every(Boolean);
  if (fits) return null;
  return `the insides of this PlayCanvas ${release} are not those of ${KNOWN_RELEASE}, on which culling relies. Install playcanvas@${KNOWN_RELEASE}, or a webgpu-broadphase that fits.`;
}
