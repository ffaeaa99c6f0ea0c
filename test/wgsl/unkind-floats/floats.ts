// Float32 arithmetic as unkind as the WGSL specification's "Floating Point Evaluation" allows.
import { roundDownToFloat32, roundUpToFloat32 } from '../../../src/math/rounding.js';
import { Scalar } from './values.js';

export const LARGEST = (2 - 2 ** -23) * 2 ** 127;
const SMALLEST_NORMAL = 2 ** -126;
const GARBAGE = [0, 0, 1, -1, LARGEST, -LARGEST, Infinity, NaN];

/**
 * - `rounding`: 'up', 'down', 'toward zero', 'at random', or 'by value', which is at random but treats equal
 *   results alike, as an approximation in hardware does.
 * - `flushing`: the chance that an operation takes a subnormal input or output for zero.
 * - `overflow`: what an overflow, or an operation on Infinity or NaN, gives: 'largest', 'zero' or 'garbage'.
 * - `grouping`: 'as written'; 'fused', where chains of + - * are rounded only when something else needs their
 *   value; or 'reordered', where sums and products are reassociated at random.
 */
export function createFloats({ rounding, flushing, overflow, grouping }, random) {
  const flushed = (x) => (x !== 0 && Math.abs(x) < SMALLEST_NORMAL && random.chance(flushing) ? 0 : x);

  function indeterminate(x) {
    if (overflow === 'largest') return x < 0 ? -LARGEST : LARGEST;
    return overflow === 'zero' ? 0 : random.pick(GARBAGE);
  }

  const directions = new Map();
  function goesUp(x) {
    if (rounding === 'by value') {
      if (!directions.has(x)) directions.set(x, random.chance(0.5));
      return directions.get(x);
    }
    if (rounding === 'at random') return random.chance(0.5);
    return rounding === 'toward zero' ? x < 0 : rounding === 'up';
  }

  function rounded(x, up = goesUp(x)) {
    if (!(Math.abs(x) <= LARGEST)) return new Scalar('f32', indeterminate(x));
    return new Scalar('f32', flushed(up ? roundUpToFloat32(x) : roundDownToFloat32(x)));
  }

  /** Applies a correctly rounded function, such as min or abs. */
  function apply(operation, ...operands) {
    const values = operands.map(({ value }) => flushed(value));
    return rounded(values.every(Number.isFinite) ? operation(...values) : NaN);
  }

  function compare(operation, a, b) {
    if (!Number.isFinite(a.value + b.value)) return random.chance(0.5);
    return operation(flushed(a.value), flushed(b.value));
  }

  /** The farthest float, on one side, that is within some units in the last place of x. */
  function within(ulps, x) {
    const ulp = 2 ** Math.max(Math.ceil(Math.log2(Math.abs(x))) - 24, -149);
    return goesUp(x) ? rounded(x + ulps * ulp, false) : rounded(x - ulps * ulp, true);
  }

  function evaluated(operator, a, b) {
    const [x, y] = [flushed(a.unrounded ?? a.value), flushed(b.unrounded ?? b.value)];
    const exact = operator === '+' ? sumWithTrace(x, y) : x * y;
    const result = rounded(exact);
    if (grouping === 'fused' && Math.abs(exact) <= LARGEST) result.unrounded = exact;
    if (grouping === 'reordered') result.madeFrom = { operator, operands: [a, b] };
    return result;
  }

  /** (x ∘ y) ∘ other may become x ∘ (y ∘ other), and so on down. */
  function combine(operator, a, b) {
    const [made, other] = grouping === 'reordered' && random.chance(0.5) ? [b, a] : [a, b];
    if (made.madeFrom?.operator !== operator || random.chance(0.5)) return evaluated(operator, a, b);
    const [x, y] = random.chance(0.5) ? made.madeFrom.operands : made.madeFrom.operands.toReversed();
    return evaluated(operator, x, combine(operator, y, other));
  }

  function negate(a) {
    const result = apply((x) => -x, a);
    if (a.unrounded !== undefined) result.unrounded = -a.unrounded;
    if (a.madeFrom) {
      const { operator, operands } = a.madeFrom;
      result.madeFrom = {
        operator,
        get operands() {
          return [negate(operands[0]), operator === '+' ? negate(operands[1]) : operands[1]];
        },
      };
    }
    return result;
  }

  function divide(a, b) {
    const hasAccuracy = Math.abs(b.value) >= SMALLEST_NORMAL && Math.abs(b.value) <= 2 ** 126;
    return within(2.5, hasAccuracy ? flushed(a.value) / b.value : NaN);
  }

  return {
    apply,
    compare,
    divide,
    negate,
    rounded,
    add: (a, b) => combine('+', a, b),
    subtract: (a, b) => combine('+', a, negate(b)),
    multiply: (a, b) => combine('*', a, b),
    inverseSqrt: (a) => within(2, Number.isFinite(a.value) ? 1 / Math.sqrt(flushed(a.value)) : NaN),
  };
}

/** x + y, nudged toward whatever float64 lost of it, so that 1 + 1e-30 can still round up. */
function sumWithTrace(x, y) {
  const sum = x + y;
  const lost = Math.abs(x) > Math.abs(y) ? y - (sum - x) : x - (sum - y);
  return Math.fround(sum) === sum ? sum + Math.sign(lost) * Math.abs(sum) * 2 ** -51 : sum;
}
