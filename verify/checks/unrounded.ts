// Judges findOverlappingMeshes by the scene's own float64 numbers, since the other checks start from its float32 ones.
import { Box3, type Object3D, Vector3 } from 'three/webgpu';
import * as cpu from 'webgpu-broadphase/cpu';
import type { ExactOverlaps, Overlaps } from 'webgpu-broadphase/three';
import { type Gathered, gatherParts } from '../../src/three/overlaps/gather.js';
import { trianglesOf } from '../../src/three/overlaps/triangles.js';
import { checkWitness } from './clashes.js';
import { fail } from './common.js';
import { holder } from './volumes.js';

/** A scene with more has an even sample of each part checked, which is enough to show that one is out of place. */
const MOST_VERTICES = 200_000;
/** How far a reported corner may be from its vertex, as a share of the part's diagonal. */
const CORNER_TOLERANCE = 1e-4;

export type UnroundedChecks = ReturnType<typeof unroundedChecks>;

export function unroundedChecks(root: Object3D, partOf?: (mesh: Object3D) => Object3D) {
  const gathered = gatherParts(root, partOf);
  const { meshes, parts } = gathered;
  const indices: Uint32Array[] = [];
  const placed = new Map<number, PlacedPart>();
  function partAt(part: number): PlacedPart {
    const { mesh } = parts[part];
    indices[mesh] ??= trianglesOf(meshes[mesh]).indices;
    if (!placed.has(part)) placed.set(part, place(verticesOf(gathered, part), indices[mesh]));
    return placed.get(part) as PlacedPart;
  }

  return {
    /** Each volume holds its part's vertices. With right pairs of the volumes, no pair of parts is then lost. */
    checkHeld({ volumes, origin }: Overlaps): void {
      const total = parts.reduce((sum, { mesh }) => sum + meshes[mesh].positions.length / 3, 0);
      const shift = new Vector3(...origin);
      for (const part of parts.keys()) {
        const holds = holder(volumes.kind, cpu.volumeAt(volumes, part));
        for (const vertex of verticesOf(gathered, part, Math.ceil(total / MOST_VERTICES)))
          if (!holds(vertex.clone().sub(shift).toArray()))
            fail(`the vertex at ${vertex.toArray()} of part ${part} is outside its ${volumes.kind}`);
      }
    },

    /** The triangles of each clash stand on their parts' vertices, and meet. */
    checkWitnesses(found: ExactOverlaps, margin = 0): void {
      const scene = { meshes: found.triangleMeshes, matrices: found.matrices, meshIndex: found.boundsIndex, margin };
      for (const [k, triangles] of found.clashes.entries()) {
        const isBuried = triangles[0].faceIndex === null && triangles[0].index === undefined;
        if (isBuried) continue;
        const pair = [found.pairs[2 * k], found.pairs[2 * k + 1]];
        for (const [side, { corners }] of triangles.entries()) {
          const { vertices, box } = partAt(pair[side]);
          const tolerance = CORNER_TOLERANCE * box.min.distanceTo(box.max) + 2 ** -48 * box.max.length();
          if (!corners.every((corner) => vertices.some((vertex) => vertex.distanceTo(corner) <= tolerance)))
            fail(`a triangle of the clash of parts ${pair[0]} and ${pair[1]} is not where part ${pair[side]} is`);
        }
        const [a, b] = triangles.map(({ corners }) => seenFrom(triangles[0].corners[0], corners));
        checkWitness(scene, pair, a, b);
      }
    },

    /** By trying every two triangles whose boxes are near. */
    checkApart([i, j]: number[], margin = 0): void {
      const around = (box: Box3) => box.clone().expandByScalar(margin);
      const [first, second] = [partAt(i), partAt(j)];
      const others = trianglesIn(second, around(first.box));
      for (const { box, corners } of trianglesIn(first, around(second.box))) {
        const [reach, own] = [around(box), seenFrom(corners[0], corners)];
        for (const other of others)
          if (
            reach.intersectsBox(other.box) &&
            cpu.overlapTriangleTriangle(own, seenFrom(corners[0], other.corners), margin)
          )
            fail(`the clash of parts ${i} and ${j} is missing`);
      }
    },
  };
}

/** Every `step`th vertex of a part, in the world. */
function verticesOf({ meshes, parts }: Gathered, part: number, step = 1): Vector3[] {
  const { mesh, matrix } = parts[part];
  const { positions } = meshes[mesh];
  return Array.from({ length: Math.ceil(positions.length / 3 / step) }, (_, k) =>
    new Vector3().fromArray(positions, 3 * step * k).applyMatrix4(matrix),
  );
}

type PlacedPart = ReturnType<typeof place>;

function place(vertices: Vector3[], indices: Uint32Array) {
  return { vertices, indices, box: new Box3().setFromPoints(vertices) };
}

function trianglesIn({ vertices, indices }: PlacedPart, region: Box3) {
  const [found, box] = [[] as { corners: Vector3[]; box: Box3 }[], new Box3()];
  for (let at = 0; at < indices.length; at += 3) {
    const corners = [vertices[indices[at]], vertices[indices[at + 1]], vertices[indices[at + 2]]];
    if (box.setFromPoints(corners).intersectsBox(region)) found.push({ corners, box: box.clone() });
  }
  return found;
}

/** The reference allows for rounding in proportion to the coordinates, so they are made small. */
function seenFrom(point: Vector3, corners: Vector3[]): number[] {
  return corners.flatMap((corner) => corner.clone().sub(point).toArray());
}
