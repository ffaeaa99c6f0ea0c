import * as pc from 'playcanvas';
import { onTestFinished } from 'vitest';
import { cullScene } from 'webgpu-broadphase/playcanvas';
import { createAdapter } from '../../../src/playcanvas/internals/adapter.js';
import { apps, unlitMaterial } from '../../playcanvas/twins.js';

/** An app has one scene, so each twin has an app of its own. */
export function createWorld(twin, size) {
  const app = apps[twin];
  const device = app.graphicsDevice;
  const material = unlitMaterial();
  const root = new pc.Entity('root', app);
  app.root.addChild(root);
  const colorBuffer = new pc.Texture(device, { width: size, height: size, mipmaps: false });
  const renderTarget = new pc.RenderTarget({ colorBuffer });
  const removers = new Set();
  onTestFinished(() => {
    for (const remove of removers) remove();
    for (const each of [root, renderTarget, colorBuffer]) each.destroy();
  });

  function addEntity(component, options) {
    const entity = new pc.Entity(component, app);
    entity.addComponent(component, options);
    root.addChild(entity);
    return entity;
  }
  const camera = addEntity('camera', { fov: 50, nearClip: 0.5, farClip: 100, renderTarget });
  const cuboid = (x, y, z) =>
    pc.Mesh.fromGeometry(device, new pc.BoxGeometry({ halfExtents: new pc.Vec3(x / 2, y / 2, z / 2) }));

  function addMesh(mesh) {
    const object = new pc.MeshInstance(mesh, material);
    const entity = addEntity('render', { meshInstances: [object] });
    let buffer;
    function remove() {
      removers.delete(remove);
      entity.destroy();
      buffer?.destroy();
    }
    removers.add(remove);
    return {
      object,
      upload(matrices, first) {
        new Float32Array(buffer.lock()).set(matrices, 16 * first);
        buffer.unlock();
      },
      replace(matrices) {
        buffer?.destroy();
        const format = pc.VertexFormat.getDefaultInstancingFormat(device);
        buffer = new pc.VertexBuffer(device, format, matrices.length / 16, { data: matrices.slice().buffer });
        object.setInstancing(buffer);
      },
      setCount: (instancingCount) => Object.assign(object, { instancingCount }),
      setVisible: (visible) => Object.assign(object, { visible }),
      moveTo: (...place) => entity.setPosition(...place),
      remove,
    };
  }

  return {
    device: device.wgpu,
    engine: app,
    root: app,
    createAdapter: () => createAdapter(app),
    cull: (options) => cullScene(app, options),
    box: (side) => cuboid(side, side, side),
    add(matrices, side = 1) {
      const handle = addMesh(cuboid(side, side, side));
      handle.replace(matrices);
      return handle;
    },
    addWall(side) {
      const positions = [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0].map((value) => (value * side) / 2);
      const normals = Array(4).fill([0, 0, 1]).flat();
      return addMesh(pc.Mesh.fromGeometry(device, { positions, normals, indices: [0, 1, 2, 0, 2, 3] }));
    },
    look(x, y, z, yaw = 0) {
      camera.setPosition(x, y, z);
      camera.setEulerAngles(0, (yaw * 180) / Math.PI, 0);
    },
    resize: (side) => renderTarget.resize(side, side),
    ready() {},
    draw: () => app.render(),
    drawAndRead() {
      app.render();
      return colorBuffer.read(0, 0, colorBuffer.width, colorBuffer.height, { immediate: true });
    },
  };
}
