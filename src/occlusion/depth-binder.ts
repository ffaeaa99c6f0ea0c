import type { Build } from './levels.js';

const TEXTURES = { '2d': 'plain', '2d-array': 'layered', cube: 'cube' } as const;

type Binding = Pick<Build, 'texture' | 'bound' | 'sampler'>;

/** Binds depth textures. A compatibility-level device binds each in only one way, which was chosen when it was made. */
export function createDepthBinder(device: GPUDevice, label: string) {
  const mayBindCubes = !device.features.has('core-features-and-limits');
  const bindings = new WeakMap<GPUTexture, Binding>();

  function bindingOf(depth: GPUTexture): Binding {
    const fixed = mayBindCubes ? (depth.textureBindingViewDimension as keyof typeof TEXTURES) : undefined;
    const dimension = fixed ?? (depth.depthOrArrayLayers > 1 ? '2d-array' : '2d');
    return {
      texture: depth.sampleCount > 1 ? 'multisampled' : TEXTURES[dimension],
      bound: depth.createView({ label, dimension, aspect: 'depth-only', mipLevelCount: 1 }),
      sampler: dimension === 'cube' ? device.createSampler({ label }) : undefined,
    };
  }

  const textures: Build['texture'][] = ['plain', 'multisampled', 'layered'];
  if (mayBindCubes) textures.push('cube');
  return {
    /** Each way in which a texture may be bound on this device. */
    textures,
    bind(depth: GPUTexture): Binding {
      const binding = bindings.get(depth) ?? bindingOf(depth);
      bindings.set(depth, binding);
      return binding;
    },
  };
}
