import {
  BoxGeometry,
  InstancedMesh,
  MeshNormalNodeMaterial,
  PerspectiveCamera,
  RenderTarget,
  Scene,
  type WebGPURenderer,
} from 'three/webgpu';
import type { Probe } from '../../engines/adapter.js';
import { PROBE_DISTANCE, PROBE_PIXELS, PROBE_SHIFT, probeMatrices } from '../../engines/probe.js';
import { insidesOf } from './backend.js';

export function createProbe(renderer: WebGPURenderer): Probe {
  const matrices = probeMatrices();
  const mesh = new InstancedMesh(new BoxGeometry(), new MeshNormalNodeMaterial(), matrices.length / 16);
  mesh.instanceMatrix.set(matrices);
  mesh.position.x = PROBE_SHIFT;
  const scene = new Scene().add(mesh);
  const camera = new PerspectiveCamera();
  camera.position.set(PROBE_SHIFT, 0, PROBE_DISTANCE);
  const target = new RenderTarget(PROBE_PIXELS, PROBE_PIXELS);

  return {
    root: mesh,
    draw() {
      // What the app has set could keep the probe from being drawn in the plain way.
      const { autoClear, opaque } = renderer;
      const [ownTarget, mrt, renderObject] = [
        renderer.getRenderTarget(),
        renderer.getMRT(),
        renderer.getRenderObjectFunction(),
      ];
      const [face, level] = [renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()];
      const { drawingPipeline } = insidesOf(renderer);
      const standard = drawingPipeline && { drawingPipeline: new (baseClassOf(drawingPipeline))() };
      Object.assign(renderer, { autoClear: true, opaque: true }, standard).setMRT(null).setRenderTarget(target);
      renderer.setRenderObjectFunction(null);
      try {
        renderer.render(scene, camera);
      } finally {
        Object.assign(renderer, { autoClear, opaque }, standard && { drawingPipeline }).setMRT(mrt);
        renderer.setRenderTarget(ownTarget, face, level);
        renderer.setRenderObjectFunction(renderObject);
      }
      return renderer.readRenderTargetPixelsAsync(target, 0, 0, PROBE_PIXELS, PROBE_PIXELS);
    },
    dispose() {
      for (const each of [mesh, mesh.geometry, mesh.material, target]) each.dispose();
    },
  };
}

function baseClassOf(object: object): new () => object {
  const above = Object.getPrototypeOf(object);
  return above === Object.prototype ? (object.constructor as new () => object) : baseClassOf(above);
}
