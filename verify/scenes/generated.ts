import * as THREE from 'three/webgpu';
import type { Model } from '../../examples/models/model.js';
import { createRandom } from './random.js';
import { sceneMatrices } from './standard.js';

const INSTANCES = 100;

/** A few shapes, each instanced at random in a cube. */
export function generatedScene(): Model {
  const random = createRandom(1);
  const shapes = {
    knot: new THREE.TorusKnotGeometry(0.7, 0.15, 96, 8),
    beam: new THREE.BoxGeometry(3, 0.4, 0.4).rotateZ(0.6),
    cone: new THREE.ConeGeometry(0.6, 2, 24).rotateX(0.8),
    ring: new THREE.TorusGeometry(1, 0.12, 8, 32),
  };
  const root = new THREE.Group();
  for (const [name, geometry] of Object.entries(shapes)) {
    const mesh = Object.assign(new THREE.InstancedMesh(geometry, undefined, INSTANCES), { name });
    mesh.instanceMatrix.set(sceneMatrices(random, INSTANCES, 22));
    root.add(mesh);
  }
  return { root };
}
