import { DEPTH_FORMAT, SAMPLES } from './renderer.js';

/** Connects a canvas to the device, and returns the function that gives each frame's size and attachments. */
export function createScreen(device: GPUDevice, canvas: HTMLCanvasElement, format: GPUTextureFormat) {
  const context = canvas.getContext('webgpu') as GPUCanvasContext;
  context.configure({ device, format });
  let textures: GPUTexture[] = [];

  return () => {
    const size = [canvas.clientWidth, canvas.clientHeight].map((length) =>
      Math.max(2, Math.min(Math.round(length * devicePixelRatio), device.limits.maxTextureDimension2D)),
    );
    if (textures[0]?.width !== size[0] || textures[0].height !== size[1]) {
      for (const texture of textures) texture.destroy();
      [canvas.width, canvas.height] = size;
      const usage = GPUTextureUsage.RENDER_ATTACHMENT;
      textures = ([format, DEPTH_FORMAT] as const).map((each) =>
        device.createTexture({ size, format: each, sampleCount: SAMPLES, usage }),
      );
    }
    const [colour, depth] = textures.map((texture) => texture.createView());
    const resolveTarget = context.getCurrentTexture().createView();
    const target: GPURenderPassDescriptor = {
      colorAttachments: [
        { view: colour, resolveTarget, clearValue: [0.063, 0.075, 0.102, 1], loadOp: 'clear', storeOp: 'discard' },
      ],
      depthStencilAttachment: { view: depth, depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'discard' },
    };
    return { size, target };
  };
}
