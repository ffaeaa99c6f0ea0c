// Runs the functions of a WGSL module on the given floats. It knows only as much WGSL as the kit uses.
import { createOperations } from './operations.js';
import { bitcast, each, Scalar } from './values.js';

const BREAK = Symbol('break');
const CONTINUE = Symbol('continue');
const times = (length, make) => Array.from({ length: Number(length) }, (_, k) => make(k));
const scalarTypeOf = (type) => type.format?.name ?? type.name.replace(/^(?:vec\d|mat\dx\d)([fiu])$/, '$132');

/** Returns call(name, ...arguments). Numbers, and flat lists of them, are converted to the parameters' types. */
export function createInterpreter(declarations, floats, bindings = {}) {
  const { binary, builtins, convert, unary } = createOperations(floats);
  const globals = { ...bindings };

  /** The value constructors. With no arguments they give zero. */
  function construct(type, args) {
    const declared = declarations.get(type.name);
    const part = (partType, k) => (args[k] ? typed(partType, args[k]) : construct(partType, []));
    if (declared?.members) return Object.fromEntries(declared.members.map((m, k) => [m.name, part(m.type, k)]));
    if (declared) return construct(declared.type, args);
    if (type.name === 'array') return type.format ? times(type.count, (k) => part(type.format, k)) : args;
    const [, size, columns, rows] = type.name.match(/^vec(\d)|^mat(\d)x(\d)/) ?? [];
    const scalars = args.length > 0 ? args.flat(2) : [new Scalar('abstract', 0)];
    const element = scalarTypeOf(type);
    const at = (k) => {
      const scalar = scalars[scalars.length > 1 ? k : 0];
      return element.startsWith('vec') ? scalar : convert(element, scalar);
    };
    if (size) return times(size, at);
    return columns ? times(columns, (column) => times(rows, (row) => at(column * rows + row))) : at(0);
  }

  /** Gives integer literals the type that their place calls for. */
  function typed(type, value) {
    const first = Array.isArray(value) ? value[0] : value;
    if (first.type !== 'abstract') return value;
    return type ? construct(type, [value]) : each((scalar) => convert('i32', scalar), value);
  }

  function lookUp(name, scope) {
    if (name in scope) return scope[name].value;
    globals[name] ??= evaluate(declarations.get(name).value, {});
    return globals[name];
  }

  function call(name, args) {
    if (builtins[name]) return builtins[name](...args);
    const declared = declarations.get(name);
    if (!declared) throw new Error(`The interpreter has no function ${name}.`);
    if (!declared.body) return construct(declared, args);
    const scope = {};
    for (const [k, { name, type }] of declared.args.entries()) scope[name] = { value: typed(type, args[k]) };
    return typed(declared.returnType, run(declared.body, scope));
  }

  const expressions = {
    literalExpr: ({ type, value }) => new Scalar(type.name === 'x32' ? 'abstract' : type.name, value.data[0]),
    varExpr: ({ name }, scope) => lookUp(name, scope),
    createExpr: ({ type, args }, scope) => construct(type, evaluateAll(args, scope)),
    callExpr: ({ name, args }, scope) => call(name, evaluateAll(args, scope)),
    bitcastExpr: ({ type, value }, scope) => each((x) => bitcast(scalarTypeOf(type), x), evaluate(value, scope)),
    unaryOp: ({ operator, right }, scope) => unary(operator, evaluate(right, scope)),
    binaryOp({ operator, left, right }, scope) {
      const first = evaluate(left, scope);
      if (operator === '&&') return first.value ? evaluate(right, scope) : first;
      if (operator === '||') return first.value ? first : evaluate(right, scope);
      return binary(operator, first, evaluate(right, scope));
    },
  };

  /** The indices or member name that an index, swizzle or member access picks. */
  function keysOf(postfix, value, scope) {
    if (postfix.index) return [evaluate(postfix.index, scope).value];
    return Array.isArray(value) ? [...postfix.value].map((letter) => 'xyzw'.indexOf(letter)) : [postfix.value];
  }

  function evaluate(node, scope) {
    let value = expressions[node.astNodeType](node, scope);
    for (let postfix = node.postfix; postfix; postfix = postfix.postfix) {
      const parts = keysOf(postfix, value, scope).map((key) => value[key]);
      value = parts.length > 1 ? parts : parts[0];
    }
    return value;
  }

  const evaluateAll = (nodes, scope) => (nodes ?? []).map((node) => evaluate(node, scope));
  const holds = (condition, scope) => evaluate(condition, scope).value;

  function replaced(whole, postfix, value, scope) {
    if (!postfix) return value.type === 'abstract' ? convert(whole.type, value) : value;
    const [key] = keysOf(postfix, whole, scope);
    const part = replaced(whole[key], postfix.postfix, value, scope);
    return Array.isArray(whole) ? whole.with(key, part) : { ...whole, [key]: part };
  }

  function assign(variable, operator, operand, scope) {
    const value = operator ? binary(operator, evaluate(variable, scope), operand) : operand;
    const cell = scope[variable.name];
    cell.value = replaced(cell.value, variable.postfix, value, scope);
  }

  function declare({ name, type, value }, scope) {
    scope[name] = { value: value ? typed(type, evaluate(value, scope)) : construct(type, []) };
  }

  function loop({ init, condition, increment, body }, outer) {
    const scope = { ...outer };
    if (init) execute(init, scope);
    while (!condition || holds(condition, scope)) {
      const exit = run(body, scope);
      if (exit && exit !== CONTINUE) return exit === BREAK ? undefined : exit;
      if (increment) execute(increment, scope);
    }
  }

  // A statement gives BREAK, CONTINUE, the function's result, or nothing if the next one is to run.
  const statements = {
    let: declare,
    var: declare,
    assign: (node, scope) => assign(node.variable, node.operator.slice(0, -1), evaluate(node.value, scope), scope),
    increment: ({ variable, operator }, scope) => assign(variable, operator[0], new Scalar('abstract', 1), scope),
    return: ({ value }, scope) => evaluate(value, scope),
    break: ({ condition }, scope) => (!condition || holds(condition, scope) ? BREAK : undefined),
    continue: () => CONTINUE,
    continuing: ({ body }, scope) => run(body, scope),
    for: loop,
    loop,
    if(node, scope) {
      const branch = [node, ...(node.elseif ?? [])].find(({ condition }) => holds(condition, scope));
      return run(branch?.body ?? node.else ?? [], scope);
    },
    switch({ condition, cases }, scope) {
      const { value } = evaluate(condition, scope);
      const chosen = cases.find(({ selectors }) => evaluateAll(selectors, scope).some((s) => s.value === value));
      return run((chosen ?? cases.find(({ selectors }) => !selectors)).body, scope);
    },
  };

  const execute = (node, scope) => (Array.isArray(node) ? run(node, scope) : statements[node.astNodeType](node, scope));

  function run(block, outer) {
    const scope = { ...outer };
    for (const statement of block) {
      const exit = execute(statement, scope);
      if (exit) return exit;
    }
  }

  function argument(type, given) {
    if (typeof given !== 'number' && typeof given[0] !== 'number') return given;
    const scalars = (typeof given === 'number' ? [given] : [...given]).map((x) => {
      return given instanceof Uint32Array ? new Scalar('u32', x) : new Scalar('f32', Math.fround(x));
    });
    return construct(type, scalars);
  }

  return (name, ...given) => {
    const args = declarations.get(name).args.map(({ type }, k) => argument(type, given[k]));
    return call(name, args);
  };
}
