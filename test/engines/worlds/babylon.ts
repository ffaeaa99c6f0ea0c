import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import { CreatePlane } from '@babylonjs/core/Meshes/Builders/planeBuilder.js';
import { onTestFinished, vi } from 'vitest';
import { cullScene } from 'webgpu-broadphase/babylon';
import { createAdapter } from '../../../src/babylon/internals/adapter.js';
import { createScene, sharedEngine as engine } from '../../babylon/twins.js';

function handleOf(mesh) {
  return {
    object: mesh,
    upload: (matrices, first) => mesh.thinInstancePartialBufferUpdate('matrix', matrices, 16 * first),
    replace: (matrices) => mesh.thinInstanceSetBuffer('matrix', matrices.slice(), 16, false),
    setCount: (thinInstanceCount) => Object.assign(mesh, { thinInstanceCount }),
    setVisible: (isVisible) => Object.assign(mesh, { isVisible }),
    moveTo: (...place) => mesh.position.set(...place),
    remove: () => mesh.dispose(),
  };
}

export function createWorld(_, size) {
  const { scene } = createScene(engine);
  scene.useRightHandedSystem = true;
  // A camera takes its handedness when it is made.
  const camera = new FreeCamera('right-handed', Vector3.Zero(), scene);
  scene.activeCamera = Object.assign(camera, { fov: (50 * Math.PI) / 180, minZ: 0.5, maxZ: 100 });
  const material = Object.assign(new StandardMaterial('plain', scene), { backFaceCulling: false });
  const before = engine.getRenderWidth();
  onTestFinished(() => engine.setSize(before, before));
  let side = size;

  function draw() {
    engine.setSize(side, side);
    engine.beginFrame();
    scene.render();
    engine.endFrame();
  }

  return {
    device: engine._device,
    engine,
    root: scene,
    createAdapter: () => createAdapter(engine),
    cull: (options) => cullScene(scene, options),
    box: (size) => Object.assign(CreateBox('level', { size }, scene), { isVisible: false }),
    add(matrices, size = 1) {
      const mesh = Object.assign(CreateBox('boxes', { size }, scene), { material, alwaysSelectAsActiveMesh: true });
      handleOf(mesh).replace(matrices);
      return handleOf(mesh);
    },
    addWall: (size) => handleOf(Object.assign(CreatePlane('wall', { size }, scene), { material })),
    look(x, y, z, yaw = 0) {
      camera.position.set(x, y, z);
      camera.setTarget(new Vector3(x - Math.sin(yaw), y, z - Math.cos(yaw)));
    },
    resize(size) {
      side = size;
    },
    ready: () => vi.waitUntil(() => scene.isReady(), { timeout: 60_000, interval: 5 }),
    draw,
    drawAndRead() {
      draw();
      return engine.readPixels(0, 0, side, side, true, false);
    },
  };
}
