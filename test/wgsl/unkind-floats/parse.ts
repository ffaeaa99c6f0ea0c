import { WgslParser } from 'wgsl_reflect/wgsl_reflect.module.js';

/** The module's declarations by name. */
export function parse(code) {
  // The parser reads every hex float as 0, and folds constants with its own arithmetic.
  const mended = code
    .replace(/\b0x([\da-f]+)\.?([\da-f]*)p([+-]?\d+)f?/g, (_, whole, fraction, exponent) =>
      (Number.parseInt(whole + fraction, 16) * 2 ** (exponent - 4 * fraction.length)).toExponential(),
    )
    .replace(/\bconst\b/g, 'var');
  return new Map(new WgslParser().parse(mended).map((declaration) => [declaration.name, declaration]));
}
