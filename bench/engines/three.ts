// three.js: plain, with cullScene, and with its own MeshletDrawingPipeline.
import { MeshletDrawingPipeline } from 'three/addons/pipelines/MeshletDrawingPipeline.js';
import { RenderTarget, WebGPURenderer } from 'three/webgpu';
import { cullScene, deviceOf } from 'webgpu-broadphase/three';
import { type CreateStages, HEIGHT, SHADOW_SIZE, type Stage, WIDTH, worldOf } from './stage.js';

export const createStages: CreateStages = async ({ keep }, layout) => {
  async function stageWith(culling: 'plain' | 'ours' | 'meshlets'): Promise<Stage> {
    const renderer = new WebGPURenderer();
    const device = await deviceOf(renderer);
    keep({ destroy: () => renderer.dispose() });
    const [target, world] = [new RenderTarget(WIDTH, HEIGHT), worldOf(layout)];
    renderer.shadowMap.enabled = true;
    renderer.setRenderTarget(target);
    if (culling === 'ours') await cullScene(renderer, world.scene);
    if (culling === 'meshlets') Object.assign(renderer, { drawingPipeline: new MeshletDrawingPipeline() });
    await renderer.compileAsync(world.scene, world.camera);

    function render(step: number): void {
      world.walkTo(step);
      // three.js draws shadows once for each of its frames, which it counts by requestAnimationFrame.
      Reflect.get(renderer, '_nodes').nodeFrame.update();
      renderer.render(world.scene, world.camera);
    }

    function pixelsAt(step: number) {
      render(step);
      return renderer.readRenderTargetPixelsAsync(target, 0, 0, WIDTH, HEIGHT);
    }

    function setBare(isBare: boolean): void {
      for (const { geometry } of [world.ground, ...world.meshes])
        geometry.setDrawRange(0, isBare ? 0 : Number.POSITIVE_INFINITY);
      target.setSize(isBare ? 16 : WIDTH, isBare ? 9 : HEIGHT);
      world.sun.shadow.mapSize.setScalar(isBare ? 16 : SHADOW_SIZE);
    }

    // MeshletDrawingPipeline has no bare frames, since it draws from its own copies of the geometry.
    return { device, render, pixelsAt, setBare: culling === 'meshlets' ? undefined : setBare };
  }

  return {
    plain: await stageWith('plain'),
    ours: await stageWith('ours'),
    MeshletDrawingPipeline: await stageWith('meshlets'),
  };
};
