// Bounds the positions in the bytes of a vertex buffer.
import { type Box, boxOf, emptyRange } from './box.js';

export type NumberType = 'int8' | 'uint8' | 'int16' | 'uint16' | 'int32' | 'uint32' | 'float16' | 'float32';

/** Where a buffer's positions lie, in bytes. */
export interface PositionLayout {
  type: NumberType;
  isNormalized: boolean;
  components: number;
  offset: number;
  stride: number;
  /** Infinity for all that the buffer holds. */
  count: number;
}

interface Reader {
  bytes: number;
  read(data: DataView, at: number): number;
  /** What stands for 1 when it is normalized. */
  one: number;
}

const READERS: Record<NumberType, Reader> = {
  int8: { bytes: 1, read: (data, at) => data.getInt8(at), one: 0x7f },
  uint8: { bytes: 1, read: (data, at) => data.getUint8(at), one: 0xff },
  int16: { bytes: 2, read: (data, at) => data.getInt16(at, true), one: 0x7fff },
  uint16: { bytes: 2, read: (data, at) => data.getUint16(at, true), one: 0xffff },
  int32: { bytes: 4, read: (data, at) => data.getInt32(at, true), one: 1 },
  uint32: { bytes: 4, read: (data, at) => data.getUint32(at, true), one: 1 },
  float16: { bytes: 2, read: (data, at) => fromHalf(data.getUint16(at, true)), one: 1 },
  float32: { bytes: 4, read: (data, at) => data.getFloat32(at, true), one: 1 },
};

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits & 0x8000 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return Number.NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

export function boxOfPositions(contents: ArrayBufferLike, layout: PositionLayout): Box {
  const { type, isNormalized, components, offset, stride, count } = layout;
  const { bytes, read, one } = READERS[type];
  const data = new DataView(contents);
  const end = Math.min(offset + count * stride, data.byteLength - components * bytes + 1);
  const range = emptyRange();
  for (let at = offset; at < end; at += stride) {
    for (let k = 0; k < 3; k++) {
      const stored = k < components ? read(data, at + k * bytes) : 0;
      const value = isNormalized && one > 1 ? Math.max(stored / one, -1) : stored;
      range[k] = Math.min(range[k], value);
      range[k + 3] = Math.max(range[k + 3], value);
    }
  }
  return boxOf(range);
}
