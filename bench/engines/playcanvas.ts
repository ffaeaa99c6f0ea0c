// PlayCanvas with hardware instancing: plain, and with cullScene.
import * as pc from 'playcanvas';
import type * as THREE from 'three/webgpu';
import { cullScene } from 'webgpu-broadphase/playcanvas';
import { CASCADES } from '../../verify/scenes/open-world.js';
import { arraysOf, type CreateStages, createCanvas, HEIGHT, SHADOW_SIZE, type Stage, WIDTH, worldOf } from './stage.js';

/** Fills an app, and returns its camera. */
function fill(app: pc.AppBase, world: ReturnType<typeof worldOf>, renderTarget: pc.RenderTarget): pc.Entity {
  const device = app.graphicsDevice;
  const material = new pc.StandardMaterial();

  function add(component: 'render' | 'light' | 'camera', options: object): pc.Entity {
    const entity = new pc.Entity(component, app);
    entity.addComponent(component, options);
    app.root.addChild(entity);
    return entity;
  }
  const copyOf = (source: THREE.Mesh) =>
    new pc.MeshInstance(pc.Mesh.fromGeometry(device, Object.assign(new pc.Geometry(), arraysOf(source))), material);

  add('render', { meshInstances: [copyOf(world.ground)], castShadows: false });
  const format = pc.VertexFormat.getDefaultInstancingFormat(device);
  for (const source of world.meshes) {
    const object = copyOf(source);
    const data = source.instanceMatrix.array.buffer as ArrayBuffer;
    // With a box around its instances, the engine culls the mesh as a whole, as the other engines do.
    object.setInstancing(new pc.VertexBuffer(device, format, source.count, { data }), true);
    source.computeBoundingBox();
    const { min, max } = source.boundingBox as THREE.Box3;
    const box = new pc.BoundingBox();
    box.setMinMax(new pc.Vec3(min.toArray()), new pc.Vec3(max.toArray()));
    (add('render', { meshInstances: [object] }).render as pc.RenderComponent).customAabb = box;
  }

  const shadows = {
    numCascades: CASCADES.cascades,
    shadowDistance: CASCADES.maxFar,
    shadowResolution: 2 * SHADOW_SIZE,
  };
  const sun = add('light', {
    type: 'directional',
    castShadows: world.sun.castShadow,
    normalOffsetBias: 0.1,
    ...shadows,
  });
  sun.setRotation(new pc.Quat().setFromDirections(pc.Vec3.UP, new pc.Vec3(world.sun.position.toArray()).normalize()));
  const { fov, near, far } = world.camera;
  return add('camera', { fov, nearClip: near, farClip: far, renderTarget });
}

export const createStages: CreateStages = async ({ keep }, layout) => {
  async function stageWith(culls: boolean): Promise<Stage> {
    const canvas = createCanvas();
    const graphicsDevice = await pc.createGraphicsDevice(canvas, { deviceTypes: ['webgpu'], antialias: false });
    const app = keep(new pc.Application(canvas, { graphicsDevice }));
    const colorBuffer = new pc.Texture(graphicsDevice, { width: WIDTH, height: HEIGHT, mipmaps: false });
    const world = worldOf(layout);
    const target = new pc.RenderTarget({ colorBuffer });
    const camera = fill(app, world, target);
    if (culls) await cullScene(app);

    function render(step: number): void {
      world.walkTo(step);
      camera.setPosition(new pc.Vec3(world.camera.position.toArray()));
      camera.setRotation(new pc.Quat(world.camera.quaternion.toArray()));
      app.render();
    }

    function pixelsAt(step: number) {
      render(step);
      return colorBuffer.read(0, 0, WIDTH, HEIGHT, { immediate: true });
    }

    function setBare(isBare: boolean): void {
      for (const { meshInstances } of app.root.findComponents('render') as pc.RenderComponent[]) {
        const { primitive, indexBuffer } = meshInstances[0].mesh as pc.Mesh;
        primitive[0].count = isBare ? 0 : indexBuffer[0].numIndices;
      }
      target.resize(isBare ? 16 : WIDTH, isBare ? 9 : HEIGHT);
    }

    return { device: Reflect.get(graphicsDevice, 'wgpu'), render, pixelsAt, setBare };
  }

  return { plain: await stageWith(false), ours: await stageWith(true) };
};
