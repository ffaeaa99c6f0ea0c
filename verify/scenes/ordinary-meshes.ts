// Scenes of plain `Mesh` objects, as a level, an assembly or a loaded building has them. A camera turns slowly above each.
import * as THREE from 'three/webgpu';
import { createRandom } from './random.js';

export interface MeshWorld {
  scene: THREE.Scene;
  camera: THREE.Camera;
  /** The meshes are under it, and nothing else is. */
  content: THREE.Group;
  /** Whether they move. */
  moves: boolean;
  walkTo(step: number): void;
}

export interface FieldOptions {
  count: number;
  /** How many geometries and materials they share. The default for each is 20, and `count` gives every mesh its own. */
  shapes?: number;
  materials?: number;
  makeMaterial?(color: THREE.Color, k: number): THREE.Material;
  shadow?: boolean;
  moves?: boolean;
  /** Seen whole by an orthographic camera, with a part cut away. */
  asAssembly?: boolean;
  /** Seen from the ground, with a wall before most of it. */
  behindWall?: boolean;
}

const SPACING = 2.5;
const SHADOW_SIZE = 1024;

const SOLIDS = [
  () => new THREE.BoxGeometry(),
  () => new THREE.IcosahedronGeometry(0.7),
  () => new THREE.CylinderGeometry(0.5, 0.5, 1, 7),
  () => new THREE.ConeGeometry(0.6, 1, 8),
  () => new THREE.SphereGeometry(0.6, 6, 4),
];

function stage(content: THREE.Group, side: number, aspect: number, options: Omit<FieldOptions, 'count'>): MeshWorld {
  const { shadow = false, asAssembly, behindWall, moves = false } = options;
  const sun = Object.assign(new THREE.DirectionalLight('white', 2.5), { castShadow: shadow });
  sun.position.set(0.3 * side, side, 0.2 * side);
  const reach = 0.4 * side;
  Object.assign(sun.shadow.camera, {
    left: -reach,
    right: reach,
    top: reach,
    bottom: -reach,
    near: 0.5 * side,
    far: 1.5 * side,
  });
  sun.shadow.mapSize.setScalar(SHADOW_SIZE);
  const clippingPlanes = [new THREE.Plane(new THREE.Vector3(-1, 0, 0.3).normalize(), 0.3 * side)];
  const holder = asAssembly ? Object.assign(new THREE.ClippingGroup(), { clippingPlanes }) : new THREE.Group();
  const scene = new THREE.Scene().add(holder.add(content), sun, new THREE.AmbientLight('white', 0.6));
  if (behindWall) {
    const wall = new THREE.Mesh(new THREE.BoxGeometry(0.16 * side, 0.2 * side, 1), new THREE.MeshLambertMaterial());
    scene.add(wall.translateZ(0.5 * side).translateX(-0.015 * side));
  }
  const camera = asAssembly
    ? new THREE.OrthographicCamera(
        -0.75 * side,
        0.75 * side,
        (0.75 * side) / aspect,
        (-0.75 * side) / aspect,
        0,
        3 * side,
      )
    : new THREE.PerspectiveCamera(50, aspect, 0.02 * side, 3 * side);
  const [height, distance] = asAssembly ? [0.7, 1] : behindWall ? [0.05, 0.6] : [0.3, 0.5];

  function walkTo(step: number): void {
    camera.position.setFromCylindricalCoords(distance * side, 0.002 * step, height * side);
    camera.lookAt(0, 0, 0);
    if (moves) for (const [k, mesh] of content.children.entries()) mesh.rotation.y = k + 0.05 * step;
  }
  walkTo(0);
  return { scene, camera, content, moves, walkTo };
}

export function meshField(options: FieldOptions, aspect: number): MeshWorld {
  const { count, shapes = 20, materials = 20, shadow = false } = options;
  const { makeMaterial = (color) => new THREE.MeshStandardMaterial({ color }) } = options;
  const { between, below } = createRandom(5);
  const geometries = Array.from({ length: shapes }, (_, k) =>
    SOLIDS[k % SOLIDS.length]().scale(between(0.6, 1.4), between(0.6, 2), between(0.6, 1.4)),
  );
  const looks = Array.from({ length: materials }, (_, k) =>
    makeMaterial(new THREE.Color().setHSL(between(0, 1), 0.6, 0.5), k),
  );
  const columns = Math.ceil(Math.sqrt(count));
  const content = new THREE.Group();
  for (let k = 0; k < count; k++) {
    const mesh = new THREE.Mesh(geometries[k % shapes], looks[materials === count ? k : below(materials)]);
    const [x, z] = [k % columns, Math.floor(k / columns)].map(
      (cell) => SPACING * (cell - columns / 2 + between(0, 0.2)),
    );
    mesh.position.set(x, between(0, 2), z);
    mesh.rotation.set(between(0, 0.5), between(0, 7), 0);
    mesh.castShadow = mesh.receiveShadow = shadow;
    content.add(mesh);
  }
  return stage(content, SPACING * columns, aspect, options);
}

/** The copies share the model's geometries and materials. */
export function modelCopies(model: THREE.Object3D, count: number, aspect: number): MeshWorld {
  const box = new THREE.Box3().setFromObject(model);
  const [center, size] = [box.getCenter(new THREE.Vector3()), box.getSize(new THREE.Vector3()).length()];
  const columns = Math.ceil(Math.sqrt(count));
  const content = new THREE.Group();
  for (let k = 0; k < count; k++) {
    const copy = new THREE.Group().add(model.clone());
    copy.position
      .set((k % columns) - (columns - 1) / 2, 0, Math.floor(k / columns) - (columns - 1) / 2)
      .multiplyScalar(size)
      .sub(center);
    content.add(copy);
  }
  return stage(content, size * columns, aspect, {});
}
