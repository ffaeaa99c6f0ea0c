// A canvas with its colour and depth attachments.
import { isSoftwareAdapter } from 'webgpu-broadphase';
import { COLORS } from '../colors.js';

export const DEPTH_FORMAT = 'depth32float';
export const SAMPLES = 4;
export const MAX_SIDE = 2048;
/** A software adapter's time goes mostly on pixels, so a large canvas is drawn smaller and stretched. */
const SOFTWARE_PIXELS = 250_000;

export type Screen = ReturnType<typeof createScreen>;

export function createScreen(device: GPUDevice, canvas: HTMLCanvasElement) {
  const format = navigator.gpu.getPreferredCanvasFormat();
  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  context.configure({ device, format });
  const maxPixels = isSoftwareAdapter(device.adapterInfo) ? SOFTWARE_PIXELS : Infinity;
  let attachments: GPUTexture[] = [];

  /** Follows the canvas's size on the page. */
  function resize(): void {
    const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
    const scale = Math.min(devicePixelRatio, MAX_SIDE / Math.max(width, height), Math.sqrt(maxPixels / width / height));
    const size = [width, height].map((side) => Math.max(1, Math.round(side * scale)));
    if (attachments[0]?.width === size[0] && attachments[0].height === size[1]) return;
    for (const texture of attachments) texture.destroy();
    [canvas.width, canvas.height] = size;
    const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
    attachments = ([format, DEPTH_FORMAT] as const).map((each) =>
      device.createTexture({ size, format: each, sampleCount: SAMPLES, usage }),
    );
  }

  /** Depth is reversed: 0 is the farthest. */
  function beginPass(encoder: GPUCommandEncoder, loadOp: GPULoadOp): GPURenderPassEncoder {
    const [color, depth] = attachments.map((texture) => texture.createView());
    const resolveTarget = context.getCurrentTexture().createView();
    const clearValue = [...COLORS.BACKGROUND, 1];
    return encoder.beginRenderPass({
      colorAttachments: [{ view: color, resolveTarget, clearValue, loadOp, storeOp: 'store' }],
      depthStencilAttachment: { view: depth, depthClearValue: 0, depthLoadOp: loadOp, depthStoreOp: 'store' },
    });
  }

  return { resize, beginPass, depth: () => attachments[1], aspect: () => canvas.width / canvas.height };
}
