import type { Camera, Scene, WebGPURenderer } from 'three/webgpu';
import {
  insidesOf,
  type RenderContext,
  type RenderItem,
  type RenderList,
  type RenderObject,
} from '../internals/backend.js';

/** Hands single items to the render pass that three.js is making. */
export class ItemPass {
  private readonly insides: ReturnType<typeof insidesOf>;

  constructor(
    renderer: WebGPURenderer,
    readonly scene: Scene,
    private readonly camera: Camera,
    private readonly list: RenderList,
    readonly context: RenderContext,
  ) {
    this.insides = insidesOf(renderer);
  }

  draw({ object, geometry, material, group, clippingContext }: RenderItem): void {
    const { insides, scene, camera, list } = this;
    insides._currentRenderObjectFunction(
      object,
      scene,
      camera,
      geometry,
      material,
      group,
      list.lightsNode,
      clippingContext,
      null,
    );
  }

  /** Goes through three.js's steps for an item up to its shaders, and draws nothing. Undefined if the pass skips it. */
  rehearse<T>(item: RenderItem, examine: (draw: RenderObject) => T): T | undefined {
    const { insides, scene, camera, list, context } = this;
    const { _handleObjectFunction: own, _objects: draws } = insides;
    let result: T | undefined;
    insides._handleObjectFunction = (object, material) => {
      result = examine(
        draws.get(object, material, scene, camera, list.lightsNode, context, item.clippingContext, null),
      );
    };
    try {
      this.draw(item);
    } finally {
      insides._handleObjectFunction = own;
    }
    return result;
  }
}
