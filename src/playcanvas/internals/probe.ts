// The probe has layers of its own, so that the app's cameras never see it.
import {
  type AppBase,
  BoxGeometry,
  type CameraComponent,
  Entity,
  GraphNode,
  Layer,
  LayerComposition,
  Mesh,
  MeshInstance,
  RenderTarget,
  StandardMaterial,
  Texture,
  VertexBuffer,
  VertexFormat,
} from 'playcanvas';
import type { Probe } from '../../engines/adapter.js';
import { PROBE_DISTANCE, PROBE_PIXELS, PROBE_SHIFT, probeMatrices } from '../../engines/probe.js';
import { deviceOf } from './engine.js';

export function createProbe(app: AppBase): Probe {
  const { graphicsDevice } = app;
  const data = probeMatrices();
  const format = VertexFormat.getDefaultInstancingFormat(graphicsDevice);
  const instances = new VertexBuffer(graphicsDevice, format, data.length / 16, { data: data.buffer });
  const material = Object.assign(new StandardMaterial(), { useLighting: false, useFog: false, useSkybox: false });
  const node = new GraphNode();
  node.setPosition(PROBE_SHIFT, 0, 0);
  const object = new MeshInstance(Mesh.fromGeometry(graphicsDevice, new BoxGeometry()), material, node);
  object.setInstancing(instances);

  const colorBuffer = new Texture(graphicsDevice, { width: PROBE_PIXELS, height: PROBE_PIXELS, mipmaps: false });
  const renderTarget = new RenderTarget({ colorBuffer });
  const [layer, layers, eye] = [new Layer(), new LayerComposition(), new Entity('probe', app)];
  const camera = eye.addComponent('camera', { layers: [layer.id], renderTarget }) as CameraComponent;
  eye.setPosition(PROBE_SHIFT, 0, PROBE_DISTANCE);
  layers.pushOpaque(layer);
  layer.addMeshInstances([object], true);
  layer.addCamera(camera);

  return {
    root: object,
    draw() {
      node.getWorldTransform();
      app.renderComposition(layers);
      deviceOf(app).submit();
      return colorBuffer.read(0, 0, PROBE_PIXELS, PROBE_PIXELS, { immediate: true });
    },
    dispose() {
      for (const each of [eye, object, material, instances, renderTarget, colorBuffer]) each.destroy();
    },
  };
}
