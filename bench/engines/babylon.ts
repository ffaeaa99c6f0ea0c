// Babylon.js with thin instances: plain, and with cullScene.
import { FreeCamera } from '@babylonjs/core/Cameras/freeCamera.js';
import { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { CascadedShadowGenerator } from '@babylonjs/core/Lights/Shadows/cascadedShadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { Material } from '@babylonjs/core/Materials/material.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Quaternion, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { VertexData } from '@babylonjs/core/Meshes/mesh.vertexData.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { Scene } from '@babylonjs/core/scene.js';
import type * as THREE from 'three/webgpu';
import { cullScene } from 'webgpu-broadphase/babylon';
import { CASCADES } from '../../verify/scenes/open-world.js';
import { arraysOf, type CreateStages, createCanvas, HEIGHT, SHADOW_SIZE, type Stage, WIDTH, worldOf } from './stage.js';

function sceneOf(engine: WebGPUEngine, world: ReturnType<typeof worldOf>) {
  const scene = Object.assign(new Scene(engine), { useRightHandedSystem: true });
  const { fov, near, far } = world.camera;
  const camera = Object.assign(new FreeCamera('camera', Vector3.Zero(), scene), {
    fov: (fov * Math.PI) / 180,
    minZ: near,
    maxZ: far,
  });
  const sun = new DirectionalLight('sun', Vector3.FromArray(world.sun.position.toArray()).negate(), scene);
  const cascades = {
    numCascades: CASCADES.cascades,
    shadowMaxZ: CASCADES.maxFar,
    bias: 0.005,
  };
  const shadows = world.sun.castShadow ? Object.assign(new CascadedShadowGenerator(SHADOW_SIZE, sun), cascades) : null;
  const material = new StandardMaterial('props', scene);
  material.sideOrientation = Material.CounterClockWiseSideOrientation;

  function copyOf(source: THREE.Mesh): Mesh {
    const mesh = Object.assign(new Mesh('prop', scene), { material, receiveShadows: true });
    Object.assign(new VertexData(), arraysOf(source)).applyToMesh(mesh);
    return mesh;
  }
  copyOf(world.ground);
  for (const source of world.meshes) {
    const mesh = copyOf(source);
    mesh.thinInstanceSetBuffer('matrix', source.instanceMatrix.array as Float32Array);
    shadows?.addShadowCaster(mesh);
  }
  return { scene, camera };
}

export const createStages: CreateStages = async ({ keep }, layout) => {
  async function stageWith(culls: boolean): Promise<Stage> {
    const engine = new WebGPUEngine(createCanvas(), { antialias: false });
    await engine.initAsync();
    keep({ destroy: () => engine.dispose() });
    engine.setSize(WIDTH, HEIGHT);
    const world = worldOf(layout);
    const { scene, camera } = sceneOf(engine, world);
    if (culls) await cullScene(scene);
    await scene.whenReadyAsync(true);

    function render(step: number): void {
      world.walkTo(step);
      camera.position.fromArray(world.camera.position.toArray());
      camera.rotationQuaternion = Quaternion.FromArray(world.camera.quaternion.toArray());
      engine.beginFrame();
      scene.render();
      engine.endFrame();
    }

    async function pixelsAt(step: number) {
      render(step);
      return new Uint8Array((await engine.readPixels(0, 0, WIDTH, HEIGHT, true, false)).buffer);
    }

    function setBare(isBare: boolean): void {
      for (const mesh of scene.meshes) mesh.subMeshes[0].indexCount = isBare ? 0 : mesh.getTotalIndices();
      engine.setSize(isBare ? 16 : WIDTH, isBare ? 9 : HEIGHT);
    }

    return { device: engine._device, render, pixelsAt, setBare };
  }

  return { plain: await stageWith(false), ours: await stageWith(true) };
};
