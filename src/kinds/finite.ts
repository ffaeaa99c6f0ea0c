/** The state of a kind that must be finite, and is empty if its first number is +Infinity. */
export function finiteState(numbers: number[]): 'solid' | 'empty' | 'invalid' {
  if (numbers[0] === Infinity) return 'empty';
  return numbers.every(Number.isFinite) ? 'solid' : 'invalid';
}
