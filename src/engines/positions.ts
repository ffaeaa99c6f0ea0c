// Bounds the positions in a vertex buffer, as the GPU holds them.
import { type Bounds, boundsOf, emptyRange } from './box.js';
import type { Contents } from './uploads/contents.js';

/** A vertex attribute, and where it lies in bytes. */
export interface StoredAttribute {
  contents: Contents;
  offset: number;
  stride: number;
  format: GPUVertexFormat;
}

type Read = (data: DataView, at: number) => number;

const READERS: Record<string, Read> = {
  s8: (data, at) => data.getInt8(at),
  u8: (data, at) => data.getUint8(at),
  s16: (data, at) => data.getInt16(at, true),
  u16: (data, at) => data.getUint16(at, true),
  s32: (data, at) => data.getInt32(at, true),
  u32: (data, at) => data.getUint32(at, true),
  f16: (data, at) => fromHalf(data.getUint16(at, true)),
  f32: (data, at) => data.getFloat32(at, true),
};

function fromHalf(bits: number): number {
  const [sign, exponent, fraction] = [bits & 0x8000 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return Number.NaN;
  return sign * (exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25));
}

const PLAIN_FORMAT = /^([usf])(int|norm|loat)(8|16|32)(?:x(\d))?$/;

/** Packed formats, such as `unorm10-10-10-2`, are not. */
export const isReadableFormat = (format: GPUVertexFormat) => PLAIN_FORMAT.test(format);

/** The contents must have their copy. `count` is how many vertices the buffer holds. */
export function readerOf({ contents, offset, stride, format }: StoredAttribute) {
  const [, sign, type, bits, given = 1] = PLAIN_FORMAT.exec(format) as string[];
  const [components, bytes, read] = [Number(given), Number(bits) / 8, READERS[sign + bits]];
  const one = type === 'norm' ? 2 ** (Number(bits) - Number(sign === 's')) - 1 : 0;
  const { buffer, byteOffset, byteLength } = contents.words as Uint32Array;
  const data = new DataView(buffer, byteOffset, byteLength);
  return {
    components,
    count: Math.floor((byteLength - offset - components * bytes) / (stride || byteLength)) + 1,
    at(vertex: number, component: number): number {
      if (component >= components) return 0;
      const stored = read(data, offset + vertex * stride + component * bytes);
      return one > 0 ? Math.max(stored / one, -1) : stored;
    },
  };
}

const measured = /* @__PURE__ */ new WeakMap<Contents, { version: number; bounds: Map<string, Bounds> }>();

/** Of the vertices from `first` up to `end`. It is measured once for each change, whatever the number of meshes. */
export function boundsOfPositions(positions: StoredAttribute, first: number, end: number): Bounds {
  const { contents, offset, stride, format } = positions;
  let known = measured.get(contents);
  if (known?.version !== contents.version) known = { version: contents.version, bounds: new Map() };
  measured.set(contents, known);
  const key = `${offset} ${stride} ${format} ${first} ${end}`;
  const bounds = known.bounds.get(key) ?? measurePositions(positions, first, end);
  known.bounds.set(key, bounds);
  return bounds;
}

export function measurePositions(positions: StoredAttribute, first: number, end: number): Bounds {
  const { count, at } = readerOf(positions);
  const range = emptyRange();
  const { contents, offset, stride, format } = positions;
  // Nearly all are these, and a model may have millions.
  const floats = format === 'float32x3' ? contents.floats : null;
  for (let vertex = first; vertex < Math.min(end, count); vertex++) {
    for (let k = 0; k < 3; k++) {
      const value = floats ? floats[((offset + vertex * stride) >> 2) + k] : at(vertex, k);
      range[k] = Math.min(range[k], value);
      range[k + 3] = Math.max(range[k + 3], value);
    }
  }
  return boundsOf(range);
}
