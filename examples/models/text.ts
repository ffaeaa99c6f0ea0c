// What the text formats share.
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { Vector3 } from 'three/webgpu';

/** A keyword in lower case and the words after it. `endsFile` is true if not even a line end follows. */
export interface Statement {
  keyword: string;
  values: string[];
  line: number;
  endsFile: boolean;
}

const NUMBER = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: C programs pad with zero bytes, and DOS ends a file with ^Z
const PADDING = /(?<![\0\x1a])[\0\x1a]+$/gm;

/** UTF-8, or the UTF-16 that a byte order mark names. */
export function decode(bytes: ArrayBuffer): string {
  return legacyHookDecode(bytes);
}

export function textOf(bytes: ArrayBuffer): string {
  const text = decode(bytes).replace(PADDING, '');
  if (text.includes('\0'))
    throw new Error('it has zero bytes, so it is binary, or UTF-16 with no byte order mark; save it as UTF-8 text');
  return text;
}

export function linesOf(bytes: ArrayBuffer): string[] {
  return textOf(bytes).split(/\r\n|\r|\n/);
}

export function faultAt({ line }: Statement, cause: string): Error {
  return new Error(`line ${line}: ${cause}`);
}

export function cutOffAt({ line }: Statement): Error {
  return new Error(`the file is cut off in line ${line}`);
}

/** Each vertex's coordinates. A weight or a colour after them is dropped. */
export function readVertices(vertices: Statement[]): Vector3[] {
  const isDecimalComma = (value: string) => value.includes(',') && NUMBER.test(value) && !MAYBE_THOUSANDS.test(value);
  const usesDecimalCommas = vertices.some(({ values }) => values.some(isDecimalComma));

  return vertices.map((vertex) => {
    if (vertex.values.length < 3 && vertex.endsFile) throw cutOffAt(vertex);
    const numbers = vertex.values.map((value) => {
      if (!NUMBER.test(value)) throw faultAt(vertex, `"${value}" is not a number; write numbers as in -1234.5 6e-7 0`);
      if (!usesDecimalCommas && value.includes(',')) {
        const readings = `${value.replace(',', '.')} or ${value.replace(',', '')}`;
        throw faultAt(vertex, `"${value}" could be ${readings}; write it in one of those ways`);
      }
      const number = Number(value.replace(',', '.'));
      if (!Number.isFinite(Math.fround(number)))
        throw faultAt(vertex, `${value} is too large for float32; scale the model down`);
      return number;
    });
    if (numbers.length < 3) throw faultAt(vertex, `a vertex needs 3 coordinates, and this has ${numbers.length}`);
    return new Vector3().fromArray(numbers);
  });
}
