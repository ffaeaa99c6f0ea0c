import * as THREE from 'three/webgpu';
import { onTestFinished } from 'vitest';
import { cullScene } from 'webgpu-broadphase/three';
import { createAdapter } from '../../../src/three/internals/adapter.js';
import { device } from '../../helpers/gpu.js';
import { createRenderer } from '../../three/twins.js';

const renderer = await createRenderer();
const material = new THREE.MeshNormalNodeMaterial();

function handleOf(mesh) {
  function upload(matrices, first) {
    mesh.instanceMatrix.set(matrices, 16 * first);
    Object.assign(mesh.instanceMatrix, { needsUpdate: true }).addUpdateRange(16 * first, matrices.length);
  }
  function replace(matrices) {
    mesh.instanceMatrix.dispose();
    mesh.instanceMatrix = new THREE.InstancedBufferAttribute(matrices.slice(), 16);
    mesh.count = matrices.length / 16;
  }
  return {
    object: mesh,
    upload,
    replace,
    setCount: (count) => Object.assign(mesh, { count }),
    setVisible: (visible) => Object.assign(mesh, { visible }),
    moveTo: (...place) => mesh.position.set(...place),
    remove: () => mesh.removeFromParent().dispose(),
  };
}

export function createWorld(_, size) {
  const scene = new THREE.Scene();
  const camera = new THREE.PerspectiveCamera(50, 1, 0.5, 100);
  const target = new THREE.RenderTarget(size, size);
  onTestFinished(() => target.dispose());
  const box = (side) => new THREE.BoxGeometry(side, side, side);

  function draw() {
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
  }

  return {
    device,
    engine: renderer,
    root: scene,
    createAdapter: () => createAdapter(renderer),
    cull: (options) => cullScene(renderer, scene, options),
    box,
    add(matrices, side = 1) {
      const mesh = new THREE.InstancedMesh(box(side), material, matrices.length / 16);
      mesh.instanceMatrix.set(matrices);
      scene.add(Object.assign(mesh, { frustumCulled: false }));
      return handleOf(mesh);
    },
    addWall(side) {
      const wall = new THREE.Mesh(new THREE.PlaneGeometry(side, side), material);
      scene.add(wall);
      return handleOf(wall);
    },
    look(x, y, z, yaw = 0) {
      camera.position.set(x, y, z);
      camera.rotation.y = yaw;
    },
    resize: (side) => target.setSize(side, side),
    ready() {},
    draw,
    drawAndRead() {
      draw();
      return renderer.readRenderTargetPixelsAsync(target, 0, 0, target.width, target.height);
    },
  };
}
