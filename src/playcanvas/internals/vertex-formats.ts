// Finds the matrices and the positions in a vertex buffer's format.
import type { VertexBuffer } from 'playcanvas';
import type { PositionLayout } from '../../engines/stored-positions.js';

type Element = VertexBuffer['format']['elements'][number];

/** The engine's `TYPE_` constants, in order. */
const NUMBER_TYPES = ['int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32', 'float32', 'float16'] as const;

const isColumn = ({ dataType, numComponents }: Element) => NUMBER_TYPES[dataType] === 'float32' && numComponents === 4;

/** In bytes. The engine takes an interleaved buffer's stride from its last element. */
export const strideOf = ({ format: { elements } }: VertexBuffer): number => elements[elements.length - 1].stride;

/** In bytes. Null unless the columns with these semantics follow one another. */
export function matrixOffsetIn({ format }: VertexBuffer, columns: string[]): number | null {
  if (!format.interleaved) return null;
  const offset = format.elements.find(({ name }) => name === columns[0])?.offset;
  for (let k = 0; k < 4; k++) {
    const element = format.elements.find(({ name }) => name === columns[k]);
    if (!element || !isColumn(element) || element.offset !== offset + 16 * k) return null;
  }
  return offset;
}

/** Whether a buffer could be given to `setInstancing` to place instances by matrices. */
export function mayHoldMatrices({ format }: VertexBuffer): boolean {
  return format.interleaved && format.elements.filter(isColumn).length >= 4;
}

export function positionLayoutOf(buffer: VertexBuffer): PositionLayout | null {
  const { format, numVertices: count } = buffer;
  const position = format.elements.find(({ name }) => name === 'POSITION');
  if (!position) return null;
  const stride = format.interleaved ? strideOf(buffer) : position.stride;
  const { dataType, normalize, numComponents, offset } = position;
  return { type: NUMBER_TYPES[dataType], isNormalized: normalize, components: numComponents, offset, stride, count };
}
