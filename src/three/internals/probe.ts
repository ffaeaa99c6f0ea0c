import {
  BoxGeometry,
  Group,
  InstancedMesh,
  type Material,
  Mesh,
  MeshMatcapNodeMaterial,
  MeshNormalNodeMaterial,
  PerspectiveCamera,
  RenderTarget,
  Scene,
  type WebGPURenderer,
} from 'three/webgpu';
import type { Probe } from '../../engines/adapter.js';
import { PROBE_DISTANCE, PROBE_PIXELS, PROBE_SHIFT, probeMatrices } from '../../engines/probe.js';
import { materialsOf } from '../objects.js';
import { insidesOf } from './backend.js';

export function instancedProbe(): Mesh[] {
  const matrices = probeMatrices();
  const mesh = new InstancedMesh(new BoxGeometry(), new MeshNormalNodeMaterial(), matrices.length / 16);
  mesh.instanceMatrix.set(matrices);
  return [mesh];
}

/** three.js culls none of them. Each has a colour of its own, and a turn that the normals show. */
export function plainProbe(): Mesh[] {
  const [geometry, matrices] = [new BoxGeometry(), probeMatrices()];
  return Array.from({ length: matrices.length / 16 }, (_, k) => {
    const mesh = new Mesh(geometry, new MeshMatcapNodeMaterial({ color: 0xff8040 + 40 * k }));
    mesh.position.fromArray(matrices, 16 * k + 12);
    mesh.rotation.set(k, 2 * k, 0);
    return Object.assign(mesh, { frustumCulled: false });
  });
}

export function createProbe(renderer: WebGPURenderer, meshes: Mesh[]): Probe {
  const root = new Group().add(...meshes);
  root.position.x = PROBE_SHIFT;
  const scene = new Scene().add(root);
  const camera = new PerspectiveCamera();
  camera.position.set(PROBE_SHIFT, 0, PROBE_DISTANCE);
  const target = new RenderTarget(PROBE_PIXELS, PROBE_PIXELS);

  return {
    root,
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
      for (const mesh of meshes)
        for (const each of [mesh, mesh.geometry, ...materialsOf(mesh)]) (each as Partial<Material>).dispose?.();
      target.dispose();
    },
  };
}

function baseClassOf(object: object): new () => object {
  const above = Object.getPrototypeOf(object);
  return above === Object.prototype ? (object.constructor as new () => object) : baseClassOf(above);
}
