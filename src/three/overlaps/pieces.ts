// Turns each kind of drawable object into vertices, triangles and matrices.
import { type BatchedMesh, type InstancedBufferGeometry, Matrix4, type Mesh } from 'three/webgpu';
import { isOnlyOnGpu, isPerInstance, storedOf } from '../attributes.js';
import { isBatched, isInstanced, isPosed, isWideLine } from '../objects.js';
import { materialCaveat, type Report } from './caveats.js';
import {
  callsOf,
  type Drawn,
  type DrawnRange,
  drawnPoints,
  drawnTriangles,
  drawnVertices,
  type MaterialCall,
} from './drawn-vertices.js';
import { morphsEachInstance, posedPositions } from './pose.js';
import { drawnSegments, radiusOf, segmentBoxes, segmentCountOf, segmentEnds } from './wide-lines.js';

/** An object, or one instance of it. */
export interface Piece {
  object: Mesh;
  instance?: number;
  /** From its shape's positions to the world. */
  matrix: Matrix4;
  /** The same for pieces with the same shape. */
  key: string;
  shape(): Shape;
}

export interface Shape {
  positions: Float64Array;
  /** Only exact clashes need these. */
  triangles(): Drawn;
}

const emptyShape = (): Shape => ({ positions: new Float64Array(), triangles: () => drawnPoints(0) });

/** What an object draws. Whatever cannot be known outside a shader goes to `report`. */
export function piecesOf(object: Mesh, report: Report): Piece[] {
  if ('isSprite' in object) {
    report('left out, because a sprite turns to each camera. Give it a hidden mesh as a child, to stand in for it.');
    return [];
  }
  if (!isInstanced(object) && !isBatched(object) && copiesOf(object) <= 0) return [];
  const calls = callsOf(object);
  for (const material of new Set(calls.map((call) => call.material))) {
    const caveat = materialCaveat(object, material);
    if (caveat) report(caveat);
  }
  const world = object.matrixWorld.clone();
  if (dropLastRow(world))
    report('bounded without the last row of its matrix, which is a projection. Apply the matrix to its geometry.');
  if (isWideLine(object)) return [wideLinePiece(object, calls, world)];

  const { index, attributes } = object.geometry;
  if (!attributes.position?.array || (index && !index.array)) {
    // A geometry that is still empty draws nothing, and needs no warning.
    if (!attributes.position && !index) return [{ object, matrix: world, key: 'empty', shape: emptyShape }];
    report('left out, because its positions or index exist only on the GPU. Give the buffers to the passes.');
    return [];
  }
  if (isOnlyOnGpu(attributes.position))
    report(
      'bounded by the array of its storage positions, which a compute shader may have changed. Give the buffer to the passes, or read it back into a BufferAttribute.',
    );
  return isBatched(object) ? batchedPieces(object, world, report) : meshPieces(object, calls, world, report);
}

/** How often an object without instance matrices is drawn. Only its material can set the copies apart. */
function copiesOf(object: Mesh): number {
  const { isInstancedBufferGeometry, instanceCount } = object.geometry as InstancedBufferGeometry;
  return isInstancedBufferGeometry ? instanceCount : (object.count ?? 1);
}

function meshPieces(mesh: Mesh, calls: MaterialCall[], world: Matrix4, report: Report): Piece[] {
  const { geometry } = mesh;
  const { position } = geometry.attributes;
  // The vertices come from `ranges`, and the triangles from `triangleRanges`.
  let [ranges, triangleRanges]: DrawnRange[][] = [calls, calls];
  const stepsByInstance = isPerInstance(storedOf(position));
  if (geometry.indirect) {
    report('bounded whole, because its indirect arguments choose on the GPU what is drawn. Use setDrawRange instead.');
    ranges = [{ start: 0, end: Number.POSITIVE_INFINITY, topology: 'points' }];
    triangleRanges = [...new Set(calls.map(({ topology }) => topology))].map((topology) => ({
      ...ranges[0],
      topology,
    }));
  }
  let vertices: Uint32Array | undefined;
  // With one position for each instance, as for a cloud of points, neither the index nor the range picks them.
  if (stepsByInstance) vertices = Uint32Array.from({ length: Math.min(copiesOf(mesh), position.count) }, (_, k) => k);
  const shape = (instance: number): Shape => {
    vertices ??= verticesOf(mesh, ranges, report);
    const drawn = vertices;
    return {
      positions: posedPositions(mesh, instance, drawn),
      triangles: () => (stepsByInstance ? drawnPoints(drawn.length) : drawnTriangles(mesh, triangleRanges, drawn)),
    };
  };

  const isOwnShape = isPosed(mesh) || stepsByInstance;
  const key = `g${geometry.id} ${isOwnShape ? `m${mesh.id}` : calls.map((call) => call.key)}`;
  if (!isInstanced(mesh)) return [{ object: mesh, matrix: world, key, shape: () => shape(0) }];

  const { instanceMatrix, count } = mesh;
  if (isOnlyOnGpu(instanceMatrix))
    report(
      'placed by the array of its storage matrices, which a compute shader may have changed. Give the buffer to the passes, or read it back into an InstancedBufferAttribute.',
    );
  if (count > instanceMatrix.count)
    report('cut short, because count is more than instanceMatrix holds. Lower the count.');
  return Array.from({ length: Math.min(count, instanceMatrix.count) }, (_, instance) => ({
    object: mesh,
    instance,
    matrix: placed(world, new Matrix4().fromArray(instanceMatrix.array, 16 * instance)),
    key: morphsEachInstance(mesh) ? `${key} i${instance}` : key,
    shape: () => shape(instance),
  }));
}

function batchedPieces(batch: BatchedMesh, world: Matrix4, report: Report): Piece[] {
  const pieces: Piece[] = [];
  const { instanceCount, maxInstanceCount } = batch;
  for (let instance = 0; instance < maxInstanceCount && pieces.length < instanceCount; instance++) {
    const geometryId = geometryIdOf(batch, instance);
    if (geometryId === undefined) continue;
    pieces.push({
      object: batch,
      instance,
      matrix: placed(world, batch.getMatrixAt(instance, new Matrix4())),
      key: `b${batch.id} ${geometryId}`,
      shape() {
        const { start, count } = batch.getGeometryRangeAt(geometryId) ?? { start: 0, count: 0 };
        const ranges: DrawnRange[] = [{ start, end: start + count, topology: 'triangles' }];
        const vertices = verticesOf(batch, ranges, report);
        return {
          positions: posedPositions(batch, instance, vertices),
          triangles: () => drawnTriangles(batch, ranges, vertices),
        };
      },
    });
  }
  return pieces;
}

/** Undefined for an instance that was deleted, which three.js tells only by throwing. */
export function geometryIdOf(batch: BatchedMesh, instance: number): number | undefined {
  try {
    return batch.getGeometryIdAt(instance);
  } catch {
    return undefined;
  }
}

function wideLinePiece(line: Mesh, calls: MaterialCall[], world: Matrix4): Piece {
  const radius = calls.reduce((widest, { material }) => Math.max(widest, radiusOf(material)), 0);
  const isDrawn = calls.some(({ start, end }) => end > start);
  const count = isDrawn ? segmentCountOf(line) : 0;
  const triangles = () => drawnSegments(count, radius > 0);
  if (radius === 0) {
    const shape = () => ({ positions: segmentEnds(line, count), triangles });
    return { object: line, matrix: world, key: `l${line.geometry.id} ${isDrawn}`, shape };
  }
  // The width does not scale with the object, so all but its translation goes into the positions.
  const linear = world.clone().setPosition(0, 0, 0);
  const matrix = new Matrix4().copyPosition(world);
  const shape = () => ({ positions: segmentBoxes(segmentEnds(line, count), linear, radius), triangles });
  return { object: line, matrix, key: `m${line.id}`, shape };
}

function verticesOf(mesh: Mesh, ranges: DrawnRange[], report: Report): Uint32Array {
  const { vertices, hasStrays } = drawnVertices(mesh.geometry, ranges);
  if (hasStrays) report('bounded without some vertices that its index names, which do not exist. Mend the index.');
  return vertices;
}

/** three.js's shaders never look at an instance matrix's last row, so programs keep other data there. */
function placed(world: Matrix4, instanceMatrix: Matrix4): Matrix4 {
  dropLastRow(instanceMatrix);
  return instanceMatrix.premultiply(world);
}

/** Makes a matrix affine, and says whether that changed it by more than rounding. */
function dropLastRow({ elements }: Matrix4): boolean {
  const changed = Math.hypot(elements[3], elements[7], elements[11], elements[15] - 1) > 1e-6;
  [elements[3], elements[7], elements[11], elements[15]] = [0, 0, 0, 1];
  return changed;
}
