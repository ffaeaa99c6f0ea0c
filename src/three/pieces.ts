// Turns each kind of drawable object into vertices and matrices.
import { type BatchedMesh, type InstancedBufferGeometry, type InstancedMesh, Matrix4, type Mesh } from 'three/webgpu';
import { materialCaveat, type Report } from './caveats.js';
import { type Call, callsOf, drawnVertices, type Range } from './drawn-vertices.js';
import { isMorphed, isSkinned, morphsEachInstance, posedPositions } from './pose.js';
import { isOnlyOnGpu } from './read-position.js';
import { isWideLine, radiusOf, segmentBoxes, segmentEnds } from './wide-lines.js';

/** An object, or one instance of it. */
export interface Piece {
  instance?: number;
  /** From `positions` to the world. */
  matrix: Matrix4;
  /** The same for pieces with the same positions. */
  key: string;
  positions(): Float64Array;
}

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
    if (attributes.position || index)
      report('left out, because its positions or index exist only on the GPU. Give the buffers to the passes.');
    return attributes.position || index ? [] : [{ matrix: world, key: 'empty', positions: () => new Float64Array() }];
  }
  if (isOnlyOnGpu(attributes.position))
    report(
      'bounded by the array of its storage positions, which a compute shader may have changed. Give the buffer to the passes, or read it back into a BufferAttribute.',
    );
  return isBatched(object) ? batchedPieces(object, world, report) : meshPieces(object, calls, world, report);
}

function isInstanced(object: Mesh): object is InstancedMesh {
  const { isInstancedMesh, instanceMatrix } = object as InstancedMesh;
  return Boolean(isInstancedMesh && instanceMatrix);
}

function isBatched(object: Mesh): object is BatchedMesh {
  return Boolean((object as BatchedMesh).isBatchedMesh);
}

/** How often an object without instance matrices is drawn. Only its material can set the copies apart. */
function copiesOf(object: Mesh): number {
  const { isInstancedBufferGeometry, instanceCount } = object.geometry as InstancedBufferGeometry;
  return isInstancedBufferGeometry ? instanceCount : (object.count ?? 1);
}

function meshPieces(mesh: Mesh, calls: Call[], world: Matrix4, report: Report): Piece[] {
  const { geometry } = mesh;
  const { position } = geometry.attributes;
  let ranges: Range[] = calls;
  const stepsByInstance = ['isInstancedBufferAttribute', 'isInstancedInterleavedBuffer'].some(
    (flag) => flag in ('data' in position ? position.data : position),
  );
  if (geometry.indirect) {
    report('bounded whole, because its indirect arguments choose on the GPU what is drawn. Use setDrawRange instead.');
    ranges = [{ start: 0, end: Number.POSITIVE_INFINITY, topology: 'points' }];
  }
  let vertices: number[] | undefined;
  // With one position for each instance, as for a cloud of points, neither the index nor the range picks them.
  if (stepsByInstance) vertices = Array.from({ length: Math.min(copiesOf(mesh), position.count) }, (_, k) => k);
  const positions = (instance: number) => {
    vertices ??= verticesOf(mesh, ranges, report);
    return posedPositions(mesh, instance, vertices);
  };

  const isOwnShape = isSkinned(mesh) || isMorphed(mesh) || stepsByInstance;
  const key = `g${geometry.id} ${isOwnShape ? `m${mesh.id}` : calls.map((call) => call.key)}`;
  if (!isInstanced(mesh)) return [{ matrix: world, key, positions: () => positions(0) }];

  const { instanceMatrix, count } = mesh;
  if (isOnlyOnGpu(instanceMatrix))
    report(
      'placed by the array of its storage matrices, which a compute shader may have changed. Give the buffer to the passes, or read it back into an InstancedBufferAttribute.',
    );
  if (count > instanceMatrix.count)
    report('cut short, because count is more than instanceMatrix holds. Lower the count.');
  return Array.from({ length: Math.min(count, instanceMatrix.count) }, (_, instance) => ({
    instance,
    matrix: placed(world, new Matrix4().fromArray(instanceMatrix.array, 16 * instance)),
    key: morphsEachInstance(mesh) ? `${key} i${instance}` : key,
    positions: () => positions(instance),
  }));
}

function batchedPieces(batch: BatchedMesh, world: Matrix4, report: Report): Piece[] {
  const pieces: Piece[] = [];
  const { instanceCount, maxInstanceCount } = batch;
  for (let instance = 0; instance < maxInstanceCount && pieces.length < instanceCount; instance++) {
    const geometryId = geometryIdOf(batch, instance);
    if (geometryId === undefined) continue;
    pieces.push({
      instance,
      matrix: placed(world, batch.getMatrixAt(instance, new Matrix4())),
      key: `b${batch.id} ${geometryId}`,
      positions() {
        const { start, count } = batch.getGeometryRangeAt(geometryId) ?? { start: 0, count: 0 };
        const vertices = verticesOf(batch, [{ start, end: start + count, topology: 'triangles' }], report);
        return posedPositions(batch, instance, vertices);
      },
    });
  }
  return pieces;
}

/** Undefined for an instance that was deleted, which three.js tells only by throwing. */
function geometryIdOf(batch: BatchedMesh, instance: number): number | undefined {
  try {
    return batch.getGeometryIdAt(instance);
  } catch {
    return undefined;
  }
}

function wideLinePiece(line: Mesh, calls: Call[], world: Matrix4): Piece {
  const radius = calls.reduce((widest, { material }) => Math.max(widest, radiusOf(material)), 0);
  const isDrawn = calls.some(({ start, end }) => end > start);
  const ends = () => (isDrawn ? segmentEnds(line) : new Float64Array());
  if (radius === 0) return { matrix: world, key: `l${line.geometry.id} ${isDrawn}`, positions: ends };
  // The width does not scale with the object, so all but its translation goes into the positions.
  const linear = world.clone().setPosition(0, 0, 0);
  const matrix = new Matrix4().copyPosition(world);
  return { matrix, key: `m${line.id}`, positions: () => segmentBoxes(ends(), linear, radius) };
}

function verticesOf(mesh: Mesh, ranges: Range[], report: Report): number[] {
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
