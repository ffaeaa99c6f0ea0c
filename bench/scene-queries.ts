// `queryScene` beside three.js's Raycaster, plain and with three-mesh-bvh. Each time is a whole call, from Rays to Intersections.
import * as THREE from 'three/webgpu';
import { acceleratedRaycast, MeshBVH } from 'three-mesh-bvh';
import { queryScene } from 'webgpu-broadphase/three';
import { fail } from '../verify/checks/common.js';
import { createRandom } from '../verify/scenes/random.js';
import type { Benchmark } from './benchmark.js';
import { inTurns } from './measure.js';

const MESHES = 2000;
const RAY_COUNTS = { '1 ray': 1, '100 rays': 100, '2,000 rays': 2000 };

type Hits = (THREE.Intersection | null)[];

/** Copies of five knots of 4,096 triangles. */
function createKnots(): THREE.Mesh[] {
  const random = createRandom(1);
  const knots = [1, 3, 5, 7, 9].map((turns) => new THREE.TorusKnotGeometry(1, 0.25, 256, 8, 2, turns));
  const material = new THREE.MeshBasicMaterial();
  return Array.from({ length: MESHES }, () => {
    const mesh = new THREE.Mesh(random.pick(knots), material);
    mesh.position.fromArray(random.vector(-30, 30));
    mesh.quaternion.fromArray(random.rotation());
    return mesh;
  });
}

function castEach(meshes: THREE.Mesh[], rays: THREE.Ray[]): () => Hits {
  const scene = new THREE.Scene().add(...meshes);
  scene.updateMatrixWorld();
  const raycaster = Object.assign(new THREE.Raycaster(), { firstHitOnly: true });
  return () => rays.map((ray) => Object.assign(raycaster, { ray }).intersectObject(scene)[0] ?? null);
}

/** A ray that grazes an edge may get the face beyond it, but that must be rare. */
function checkSameHits(peer: string, ours: Hits, theirs: Hits): void {
  const differs = (hit: Hits[0], k: number) =>
    hit?.faceIndex !== theirs[k]?.faceIndex || Math.abs((hit?.distance ?? 0) - (theirs[k]?.distance ?? 0)) > 1e-6;
  const count = ours.filter(differs).length;
  if (count > ours.length / 200) fail(`${count} of ${ours.length} hits are not those of ${peer}.`);
}

function sceneRays(name: string, count: number, moves: boolean): Benchmark {
  return {
    name: `queryScene ${name}${moves ? ', after a move' : ''}`,
    async run({ device, keep }) {
      const random = createRandom(2);
      const somewhere = () => new THREE.Vector3().fromArray(random.vector(-30, 30));
      const rays = Array.from({ length: count }, () => new THREE.Ray(somewhere()).lookAt(somewhere()));
      const [own, plain, accelerated] = [createKnots(), createKnots(), createKnots()];
      for (const mesh of accelerated) {
        mesh.geometry.boundsTree ??= new MeshBVH(mesh.geometry, { indirect: true });
        mesh.raycast = acceleratedRaycast;
      }
      const mover = new THREE.Mesh(own[0].geometry).translateX(1000);
      const queries = await queryScene(device, new THREE.Scene().add(...own, mover));
      keep({ destroy: queries.dispose });
      await queries.castRays(rays);
      const { ms, answers } = await inTurns({
        ours() {
          if (moves) mover.position.y++;
          return queries.castRays(rays);
        },
        Raycaster: castEach(plain, rays),
        'three-mesh-bvh': castEach(accelerated, rays),
      });
      for (const peer of ['Raycaster', 'three-mesh-bvh'] as const) checkSameHits(peer, answers.ours, answers[peer]);
      return {
        ms,
        facts: {
          'hits unlike Raycaster': answers.ours.filter((hit, k) => hit?.faceIndex !== answers.Raycaster[k]?.faceIndex)
            .length,
        },
      };
    },
  };
}

export const SCENE_QUERY_BENCHMARKS = [
  ...Object.entries(RAY_COUNTS).map(([name, count]) => sceneRays(name, count, false)),
  sceneRays('100 rays', 100, true),
];
