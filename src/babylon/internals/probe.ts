// It is loaded only on a release that the tests do not run on, so that other apps need none of these classes.
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { RenderTargetTexture } from '@babylonjs/core/Materials/Textures/renderTargetTexture.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateBox } from '@babylonjs/core/Meshes/Builders/boxBuilder.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { Scene } from '@babylonjs/core/scene.js';
import type { Probe } from '../../engines/adapter.js';
import { PROBE_DISTANCE, PROBE_PIXELS, PROBE_SHIFT, probeMatrices } from '../../engines/probe.js';
import { engineOf } from './engine.js';

export async function createProbe(engine: AbstractEngine): Promise<Probe> {
  const scene = new Scene(engine, { virtual: true });
  scene.detachControl();
  const target = new RenderTargetTexture('probe', PROBE_PIXELS, scene);
  const camera = new TargetCamera('probe', new Vector3(PROBE_SHIFT, 0, -PROBE_DISTANCE), scene);
  camera.outputRenderTarget = target;
  const mesh = CreateBox('probe', {}, scene);
  mesh.position.x = PROBE_SHIFT;
  mesh.material = new StandardMaterial('probe', scene);
  mesh.thinInstanceSetBuffer('matrix', probeMatrices(), 16);
  await scene.whenReadyAsync();

  return {
    root: mesh,
    draw() {
      // The app's own settings would keep the probe from being drawn, or record it for good.
      const settings = ['asynchronousPipelineCreation', 'snapshotRendering'].filter((name) =>
        Reflect.get(engine, name),
      );
      for (const name of settings) Reflect.set(engine, name, false);
      try {
        scene.render();
        engine.restoreDefaultFramebuffer();
        engineOf(engine).flushFramebuffer();
      } finally {
        for (const name of settings) Reflect.set(engine, name, true);
      }
      return target.readPixels() as Promise<ArrayBufferView>;
    },
    dispose: () => scene.dispose(),
  };
}
