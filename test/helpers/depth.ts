import { onTestFinished } from 'vitest';
import { submit, upload } from '../../verify/device.js';
import { device } from './gpu.js';

const { RENDER_ATTACHMENT, TEXTURE_BINDING } = GPUTextureUsage;

const code = `@group(0) @binding(0) var<storage> depths: array<f32>;
    @vertex fn cover(@builtin(vertex_index) k: u32) -> @builtin(position) vec4f { return vec4f(vec2f(vec2u(k & 1, k >> 1)) * 4 - 1, 0, 1); }
    // The first number is the width.
    @fragment fn paint(@builtin(position) at: vec4f) -> @builtin(frag_depth) f32 { return depths[1 + u32(at.y) * u32(depths[0]) + u32(at.x)]; }`;

/** Returns the function that fills a texture's layer with `depthAt(x, y)`, and gives the same as an image for the CPU reference. */
export function depthPainter(on) {
  const module = on.createShaderModule({ code });
  const pipeline = on.createRenderPipeline({
    layout: 'auto',
    vertex: { module },
    fragment: { module, targets: [] },
    depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'always' },
  });
  return (texture, layer, depthAt) => {
    const { width, height } = texture;
    const values = Float32Array.from({ length: 1 + width * height }, (_, at) =>
      at === 0 ? width : depthAt((at - 1) % width, Math.floor((at - 1) / width)),
    );
    const resource = upload(on, values);
    submit(on, (encoder) => {
      const view = texture.createView({ dimension: '2d', baseArrayLayer: layer });
      const pass = encoder.beginRenderPass({
        colorAttachments: [],
        depthStencilAttachment: { view, depthClearValue: 0, depthLoadOp: 'clear', depthStoreOp: 'store' },
      });
      pass.setPipeline(pipeline);
      pass.setBindGroup(
        0,
        on.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries: [{ binding: 0, resource }] }),
      );
      pass.draw(3);
      pass.end();
    });
    resource.buffer.destroy();
    return { depth: values.subarray(1), width, height };
  };
}

const paint = depthPainter(device);

export function emptyTexture(size, more = {}) {
  const texture = device.createTexture({
    size,
    format: 'depth32float',
    usage: RENDER_ATTACHMENT | TEXTURE_BINDING,
    ...more,
  });
  onTestFinished(() => texture.destroy());
  return texture;
}

/** A depth texture whose last layer holds `depthAt(x, y)`, and its image. */
export function depthTexture(width, height, depthAt, layers = 1) {
  const texture = emptyTexture([width, height, layers]);
  return { texture, image: paint(texture, layers - 1, depthAt) };
}
