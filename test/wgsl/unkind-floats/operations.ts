// WGSL's operators and built-in functions. Each float built-in is the expression that its accuracy is inherited from.
import { each, isMatrix, Scalar } from './values.js';

const COMPARISONS = {
  '==': (x, y) => x === y,
  '!=': (x, y) => x !== y,
  '<': (x, y) => x < y,
  '<=': (x, y) => x <= y,
  '>': (x, y) => x > y,
  '>=': (x, y) => x >= y,
};

const ON_INTEGERS = {
  '+': (x, y) => x + y,
  '-': (x, y) => x - y,
  '*': Math.imul,
  '/': (x, y) => Math.trunc(x / y),
  '%': (x, y) => x % y,
  '&': (x, y) => x & y,
  '|': (x, y) => x | y,
  '^': (x, y) => x ^ y,
  '<<': (x, y) => x << y,
  '>>': (x, y) => Math.floor(x / 2 ** y),
};

const bool = (value) => new Scalar('bool', Number(value));
const commonType = (scalars) => scalars.find(({ type }) => type !== 'abstract')?.type ?? 'abstract';
const rowsOf = (m) => m[0].map((_, row) => m.map((column) => column[row]));

export function createOperations(floats) {
  const onFloats = { '+': floats.add, '-': floats.subtract, '*': floats.multiply, '/': floats.divide };

  function convert(type, scalar) {
    if (scalar.type === type) return scalar;
    return type === 'f32' ? floats.rounded(scalar.value) : new Scalar(type, scalar.value);
  }

  function onScalars(operator, a, b) {
    const type = a.type === 'abstract' ? b.type : a.type;
    const comparison = COMPARISONS[operator];
    if (comparison) return bool(type === 'f32' ? floats.compare(comparison, a, b) : comparison(a.value, b.value));
    return type === 'f32' ? onFloats[operator](a, b) : new Scalar(type, ON_INTEGERS[operator](a.value, b.value));
  }

  function binary(operator, a, b) {
    if (operator === '*' && Array.isArray(a) && isMatrix(b))
      return b.map((column) => (isMatrix(a) ? binary('*', a, column) : dot(a, column)));
    if (operator === '*' && isMatrix(a) && Array.isArray(b)) return rowsOf(a).map((row) => dot(row, b));
    return each((x, y) => onScalars(operator, x, y), a, b);
  }

  function unary(operator, operand) {
    return each((x) => {
      if (x.type === 'f32') return floats.negate(x);
      return operator === '!' ? bool(!x.value) : new Scalar(x.type, operator === '~' ? ~x.value : 0 - x.value);
    }, operand);
  }

  function correctlyRounded(operation) {
    const onComponents = (...scalars) => {
      const type = commonType(scalars);
      if (type === 'f32') return floats.apply(operation, ...scalars);
      return new Scalar(type, operation(...scalars.map(({ value }) => value)));
    };
    return (...operands) => each(onComponents, ...operands);
  }

  const dot = (a, b) => a.map((part, k) => floats.multiply(part, b[k])).reduce((sum, term) => floats.add(sum, term));
  const turned = (v, by) => v.map((_, k) => v[(k + by) % 3]);
  const crossTerms = (a, b) => binary('*', turned(a, 1), turned(b, 2));
  const squareRoot = (x) => (x.value === 0 ? x : floats.divide(floats.rounded(1), floats.inverseSqrt(x)));
  const length = (v) => squareRoot(dot(v, v));

  const builtins = {
    abs: correctlyRounded(Math.abs),
    ceil: correctlyRounded(Math.ceil),
    clamp: correctlyRounded((x, low, high) => Math.min(Math.max(x, low), high)),
    ldexp: correctlyRounded((x, exponent) => x * 2 ** exponent),
    max: correctlyRounded(Math.max),
    min: correctlyRounded(Math.min),
    sign: correctlyRounded(Math.sign),
    transpose: (m) => correctlyRounded((x) => x)(rowsOf(m)),
    all: (v) => bool(v.every(({ value }) => value)),
    any: (v) => bool(v.some(({ value }) => value)),
    select: (...operands) =>
      each((no, yes, pick) => convert(commonType([no, yes]), pick.value ? yes : no), ...operands),
    cross: (a, b) => binary('-', crossTerms(a, b), crossTerms(b, a)),
    determinant: () => floats.rounded(NaN),
    dot,
    fma: (a, b, c) => binary('+', binary('*', a, b), c),
    inverseSqrt: (v) => each(floats.inverseSqrt, v),
    length,
    normalize: (v) => binary('/', v, length(v)),
    sqrt: (v) => each(squareRoot, v),
  };
  return { binary, builtins, convert, unary };
}
