// Many still meshes of a few instances each, with no shadows. Culling can gain next to nothing here, and shows its cost.
import * as THREE from 'three/webgpu';
import { createRandom } from './random.js';

const [COLUMNS, ROWS, INSTANCES, SPACING] = [30, 20, 6, 6];

export function smallMeshes(share: 'partly in view' | 'wholly in view', aspect: number) {
  const random = createRandom(11);
  const geometry = new THREE.IcosahedronGeometry(0.7);
  const material = new THREE.MeshLambertMaterial({ color: 'olive' });
  const meshes = Array.from({ length: COLUMNS * ROWS }, (_, k) => {
    const mesh = new THREE.InstancedMesh(geometry, material, INSTANCES);
    const [left, front] = [(k % COLUMNS) - COLUMNS / 2, Math.floor(k / COLUMNS) - ROWS / 2];
    for (let id = 0; id < INSTANCES; id++) {
      const [x, z] = [left, front].map((cell) => SPACING * (cell + random.between(0, 1)));
      mesh.setMatrixAt(id, new THREE.Matrix4().makeRotationY(random.between(0, 7)).setPosition(x, 0.7, z));
    }
    return mesh;
  });
  const ground = new THREE.Mesh(
    new THREE.PlaneGeometry(COLUMNS * SPACING, ROWS * SPACING).rotateX(-Math.PI / 2),
    material,
  );
  const sun = new THREE.DirectionalLight('white', 3);
  sun.position.set(60, 100, 40);
  const scene = new THREE.Scene().add(...meshes, ground, sun, new THREE.AmbientLight('white', 0.5));

  const camera = new THREE.PerspectiveCamera(50, aspect, 0.5, 400);
  function walkTo(step: number): void {
    camera.position.set(0.2 * step, share === 'wholly in view' ? 160 : 90, 10);
    camera.rotation.set(-1.5, 0.002 * step, 0, 'YXZ');
  }
  walkTo(0);
  return { scene, camera, meshes, ground, sun, walkTo };
}
