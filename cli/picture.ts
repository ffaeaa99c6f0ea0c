// Draws a model about its own middle, from its parts: three.js would place a far scene's vertices in float32.
import * as THREE from 'three/webgpu';
import { obbCorners, stateOf, volumeAt } from 'webgpu-broadphase/cpu';
import type { Overlaps } from 'webgpu-broadphase/three';
import { matricesAbout } from '../examples/models/framing.js';
import type { Model } from '../examples/models/model.js';
import { gatherParts } from '../src/three/overlaps/gather.js';
import { trianglesOf } from '../src/three/overlaps/triangles.js';

const [WIDTH, HEIGHT] = [1280, 800];
const [ALONE, OVERLAPPING] = [new THREE.Color('#39d98a'), new THREE.Color('#ff6b4a')];
const CLAY = '#aab4c4';
// Corners that differ in one bit share an edge.
const EDGES = [1, 2, 4].flatMap((bit) =>
  [0, 1, 2, 3, 4, 5, 6, 7].flatMap((corner) => (corner & bit ? [] : [corner, corner | bit])),
);

/** A camera that sees a whole sphere, in coordinates that have `origin` as theirs. */
export function cameraFor({ center, radius }: THREE.Sphere, origin: THREE.Vector3): THREE.PerspectiveCamera {
  const [target, reach] = [center.clone().sub(origin), radius || 1];
  const camera = new THREE.PerspectiveCamera(40, WIDTH / HEIGHT, reach / 10, 10 * reach);
  camera.coordinateSystem = THREE.WebGPUCoordinateSystem;
  camera.position
    .set(0.5, 0.4, 1)
    .setLength(2.7 * reach)
    .add(target);
  camera.lookAt(target);
  camera.updateMatrixWorld();
  camera.updateProjectionMatrix();
  return camera;
}

/** Draws what is in a sphere with its OBBs, red where they overlap, and returns a PNG in base64. */
export async function drawPicture(model: Model, found: Overlaps, sphere: THREE.Sphere): Promise<string> {
  const sun = new THREE.DirectionalLight('white', 2);
  sun.position.set(1, 3, 2);
  const scene = new THREE.Scene().add(solids(model, found, sphere.center), outlines(found, sphere.center));
  scene.add(sun, new THREE.AmbientLight('white', 0.6));
  scene.background = new THREE.Color('#14171f');
  const renderer = new THREE.WebGPURenderer({ antialias: true });
  await renderer.init();
  renderer.setSize(WIDTH, HEIGHT);
  renderer.render(scene, cameraFor(sphere, sphere.center));
  const png = renderer.domElement.toDataURL('image/png').split(',')[1];
  renderer.dispose();
  return png;
}

function solids({ root, partOf }: Model, found: Overlaps, center: THREE.Vector3): THREE.Group {
  const drawersByCorners = [
    (geometry: THREE.BufferGeometry) => new THREE.Points(geometry, dots),
    (geometry: THREE.BufferGeometry) => new THREE.LineSegments(geometry, wire),
    (geometry: THREE.BufferGeometry) => new THREE.Mesh(geometry, clay),
  ];
  const dots = new THREE.PointsMaterial({ color: CLAY });
  const wire = new THREE.LineBasicMaterial({ color: CLAY });
  const clay = new THREE.MeshLambertMaterial({ color: CLAY, flatShading: true, side: THREE.DoubleSide });
  const objectsOfMesh = gatherParts(root, partOf).meshes.map((mesh, id) => {
    const position = new THREE.BufferAttribute(found.meshes[id], 3);
    return byCorners(trianglesOf(mesh).indices).flatMap((index, k) =>
      index.length > 0
        ? drawersByCorners[k](new THREE.BufferGeometry().setAttribute('position', position).setIndex(index))
        : [],
    );
  });

  const [group, matrices] = [new THREE.Group(), matricesAbout(found, center)];
  for (const [part, mesh] of found.boundsIndex.entries()) {
    for (const object of objectsOfMesh[mesh]) {
      const copy = Object.assign(object.clone(), { matrixAutoUpdate: false, frustumCulled: false });
      copy.matrix.fromArray(matrices, 16 * part);
      group.add(copy);
    }
  }
  return group;
}

/** The indices of the points, of the segments and of the faces. The first two come as triangles that repeat a corner. */
function byCorners(indices: Uint32Array): number[][] {
  const [points, segments, faces]: number[][] = [[], [], []];
  for (let at = 0; at < indices.length; at += 3) {
    const [a, b, c] = [indices[at], indices[at + 1], indices[at + 2]];
    if (b !== c) faces.push(a, b, c);
    else if (a !== b) segments.push(a, b);
    else points.push(a);
  }
  return [points, segments, faces];
}

function outlines({ volumes, pairs, parts, origin }: Overlaps, center: THREE.Vector3): THREE.LineSegments {
  const overlapping = new Set(pairs);
  const shift = new THREE.Vector3(...origin).sub(center).toArray();
  const [positions, colors]: number[][] = [[], []];
  for (const id of parts.keys()) {
    if (stateOf('obb', volumeAt(volumes, id)) !== 'solid') continue;
    const corners = obbCorners(volumeAt(volumes, id));
    positions.push(...EDGES.flatMap((corner) => shift.map((along, k) => corners[3 * corner + k] + along)));
    colors.push(...EDGES.flatMap(() => (overlapping.has(id) ? OVERLAPPING : ALONE).toArray()));
  }
  const boxes = new THREE.BufferGeometry()
    .setAttribute('position', new THREE.Float32BufferAttribute(positions, 3))
    .setAttribute('color', new THREE.Float32BufferAttribute(colors, 3));
  const lines = new THREE.LineSegments(boxes, new THREE.LineBasicMaterial({ vertexColors: true }));
  return Object.assign(lines, { frustumCulled: false });
}
