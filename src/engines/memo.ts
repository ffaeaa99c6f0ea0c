/** Returns a function that gives what `make` last gave, until one of the inputs changes. */
export function createMemo<T>() {
  let last: { inputs: unknown[]; value: T } | undefined;
  return (inputs: unknown[], make: () => T): T => {
    const known = last?.inputs;
    if (!last || known?.length !== inputs.length || inputs.some((input, k) => input !== known[k]))
      last = { inputs, value: make() };
    return last.value;
  };
}
