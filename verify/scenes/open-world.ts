// An open world in three.js: scattered props under a sun with four shadow cascades.
import { CSMShadowNode } from 'three/addons/csm/CSMShadowNode.js';
import * as THREE from 'three/webgpu';
import { createRandom } from './random.js';

export interface WorldOptions {
  /** `scattered`: 50 meshes that each cover the whole world. `tiles`: 200 that each cover a patch. */
  layout: 'scattered' | 'tiles';
  instances: number;
  shadowSize: number;
  aspect: number;
}

export const CASCADES = { cascades: 4, maxFar: 80 };
const [WIDTH, DEPTH, TILE] = [1000, 500, 50];

export function openWorld({ layout, instances, shadowSize, aspect }: WorldOptions) {
  const random = createRandom(7);
  const scene = new THREE.Scene();
  const shapes = [
    new THREE.IcosahedronGeometry(0.8, 1),
    new THREE.ConeGeometry(0.8, 3, 12),
    new THREE.CapsuleGeometry(0.4, 1, 3, 6),
  ];
  const materials = ['olive', 'forestgreen', 'sienna', 'gray'].map((color) => new THREE.MeshLambertMaterial({ color }));
  const meshCount = layout === 'tiles' ? (WIDTH * DEPTH) / TILE ** 2 : 50;
  const prop = new THREE.Object3D();
  const meshes = Array.from({ length: meshCount }, (_, k) => {
    const mesh = new THREE.InstancedMesh(
      shapes[k % shapes.length],
      materials[k % materials.length],
      instances / meshCount,
    );
    const [left, front] = [(k * TILE) % WIDTH, TILE * Math.floor((k * TILE) / WIDTH)];
    for (let id = 0; id < mesh.count; id++) {
      const [x, z] =
        layout === 'tiles'
          ? [left + random.between(0, TILE), front + random.between(0, TILE)]
          : [random.between(0, WIDTH), random.between(0, DEPTH)];
      prop.position.set(x - WIDTH / 2, 0.8, z - DEPTH / 2);
      prop.rotation.y = random.between(0, 7);
      prop.scale.setScalar(random.between(0.6, 1.6));
      prop.updateMatrix();
      mesh.setMatrixAt(id, prop.matrix);
    }
    return Object.assign(mesh, { castShadow: true, receiveShadow: true });
  });
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(WIDTH, DEPTH).rotateX(-Math.PI / 2), materials[0]);
  ground.receiveShadow = true;

  const sun = Object.assign(new THREE.DirectionalLight('white', 3), { castShadow: true });
  sun.position.set(60, 100, 40);
  sun.shadow.mapSize.setScalar(shadowSize);
  sun.shadow.bias = -0.001;
  Object.assign(sun.shadow, { shadowNode: new CSMShadowNode(sun, CASCADES) });
  scene.add(...meshes, ground, sun, new THREE.AmbientLight('white', 0.5));

  const camera = new THREE.PerspectiveCamera(50, aspect, 0.5, 120);
  function walkTo(step: number): void {
    camera.position.set(13 + 0.5 * step, 3, 21);
    camera.rotation.set(-0.1, 0.3 + 0.01 * step, 0, 'YXZ');
  }
  walkTo(0);
  return { scene, camera, meshes, ground, sun, walkTo };
}
