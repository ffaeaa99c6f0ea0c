import * as THREE from 'three/webgpu';
import { obbCorners, stateOf, volumeAt } from 'webgpu-broadphase/cpu';
import type { Overlaps } from 'webgpu-broadphase/three';
import { type Model, sphereAround } from '../examples/models/model.js';

const [WIDTH, HEIGHT] = [1280, 800];
const [ALONE, OVERLAPPING] = [new THREE.Color('#39d98a'), new THREE.Color('#ff6b4a')];
// Corners that differ in one bit share an edge.
const EDGES = [1, 2, 4].flatMap((bit) =>
  [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) => (corner & bit ? [] : [corner, corner | bit])),
);

/** A camera that sees the whole model. */
export function cameraFor(model: Model): THREE.PerspectiveCamera {
  const { center, radius } = sphereAround(model);
  const reach = radius || 1;
  const camera = new THREE.PerspectiveCamera(40, WIDTH / HEIGHT, reach / 10, 10 * reach);
  camera.coordinateSystem = THREE.WebGPUCoordinateSystem;
  camera.position
    .set(0.5, 0.4, 1)
    .setLength(2.7 * reach)
    .add(center);
  camera.lookAt(center);
  camera.updateMatrixWorld();
  camera.updateProjectionMatrix();
  return camera;
}

/** Draws the model with its OBBs, red where they overlap, and returns a PNG in base64. */
export async function drawPicture(model: Model, { volumes, pairs, parts }: Overlaps): Promise<string> {
  const overlapping = new Set(pairs);
  const [positions, colors]: number[][] = [[], []];
  for (const id of parts.keys()) {
    if (stateOf('obb', volumeAt(volumes, id)) !== 'solid') continue;
    const corners = obbCorners(volumeAt(volumes, id));
    positions.push(...EDGES.flatMap((corner) => corners.slice(3 * corner, 3 * corner + 3)));
    colors.push(...EDGES.flatMap(() => (overlapping.has(id) ? OVERLAPPING : ALONE).toArray()));
  }
  const boxes = new THREE.BufferGeometry()
    .setAttribute('position', new THREE.Float32BufferAttribute(positions, 3))
    .setAttribute('color', new THREE.Float32BufferAttribute(colors, 3));

  const clay = new THREE.MeshLambertMaterial({ color: '#aab4c4', flatShading: true, side: THREE.DoubleSide });
  model.root.traverse((object) => {
    object.frustumCulled = false;
    if ('isMesh' in object) Object.assign(object, { material: clay });
    if ('isLight' in object) object.visible = false;
  });
  const camera = cameraFor(model);
  const sun = new THREE.DirectionalLight('white', 2);
  sun.position.set(1, 3, 2);
  const lines = new THREE.LineSegments(boxes, new THREE.LineBasicMaterial({ vertexColors: true }));
  const scene = new THREE.Scene().add(model.root, lines, sun, new THREE.AmbientLight('white', 0.6));
  scene.background = new THREE.Color('#14171f');
  const renderer = new THREE.WebGPURenderer({ antialias: true });
  await renderer.init();
  renderer.setSize(WIDTH, HEIGHT);
  renderer.render(scene, camera);
  const png = renderer.domElement.toDataURL('image/png').split(',')[1];
  renderer.dispose();
  return png;
}
