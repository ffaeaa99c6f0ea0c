// Runs a vertex shader on symbols, from its inputs to the position that it returns.
import { type Declared, type Expression, type Module, parseModule, type Routine, type Statement } from './parse.js';
import {
  builtInResult,
  elementOf,
  inputValue,
  memberOf,
  obscured,
  type Point,
  productOf,
  resourceValue,
  type Step,
  unknownFrom,
  type Value,
} from './values.js';

export interface Trace extends Point {
  /** The vertex inputs, buffers and uniforms that the position may be computed from. */
  reads: Set<string>;
  /** The inputs of each instance matrix among those. */
  instanceMatrices: string[][];
  /** Each vertex input's location, and how many components the shader takes. */
  inputs: Map<string, { location: number; size: number }>;
}

/** Names for statements, which are written without white space. Each becomes a step of the point that it assigns to. */
export type KnownStatements = Record<string, string>;

interface Variable {
  value: Value;
  type: string;
  /** How many branches deep it was declared. What a deeper one assigns to it is unknown. */
  depth: number;
  /** Whether a pointer to it was taken, through which it could change out of sight. */
  hasEscaped?: boolean;
}

/** Calls are followed anew each time, which nested ones could make exponential. */
const MOST_CALLS = 20_000;

/** A shader that cannot be read has no steps. */
export function tracePosition(code: string, known: KnownStatements = {}): Trace {
  const trace: Trace = { steps: [], origin: null, reads: new Set(), instanceMatrices: [], inputs: new Map() };
  let position: Value;
  try {
    position = runEntry(parseModule(code), known, trace.inputs);
  } catch (error) {
    if (error instanceof SyntaxError) return trace;
    throw error;
  }
  for (const read of position.reads) {
    if (typeof read === 'string') trace.reads.add(read);
    else if (read.kind === 'instance') trace.instanceMatrices.push(read.inputs);
  }
  return position.kind === 'vec4' ? { ...trace, steps: position.steps, origin: position.origin } : trace;
}

function runEntry(module: Module, known: KnownStatements, inputs: Trace['inputs']): Value {
  const entries = [...module.routines.values()].filter(({ isVertexEntry }) => isVertexEntry);
  if (entries.length !== 1) return unknownFrom([]);
  const [entry] = entries;

  function given({ name, type, attributes }: Declared): Value {
    const members = module.structs.get(type);
    if (members)
      return { ...unknownFrom([]), kind: 'struct', members: new Map(members.map((m) => [m.name, given(m)])) };
    if (attributes.builtin === 'instance_index') return { kind: 'instanceIndex', reads: new Set() };
    if (!attributes.location) return unknownFrom([]);
    const size = Number(/^vec(\d)/.exec(type)?.[1] ?? 1);
    inputs.set(name, { location: Number(attributes.location), size });
    return inputValue(name, size);
  }

  const result = createInterpreter(module, known)(entry, entry.parameters.map(given));
  const member = module.structs.get(entry.result.type)?.find(({ attributes }) => attributes.builtin === 'position');
  return member ? memberOf(module, result, member.name) : result;
}

function createInterpreter(module: Module, known: KnownStatements) {
  const globals = new Map<string, Variable>();
  let scopes = [globals];
  let depth = 0;
  let calls = 0;
  /** What the running function has returned so far, and whether any running function may have returned. */
  let returned: Value[] = [];
  let mayHaveReturned = false;

  function blank(type: string): Value {
    return module.structs.has(type) ? { ...unknownFrom([]), kind: 'struct', members: new Map() } : obscured(type, []);
  }
  for (const { name, type, space } of module.variables)
    globals.set(name, { value: space === '<private>' ? blank(type) : resourceValue(name, type), type, depth });

  function variableIn(target: Expression): Variable | undefined {
    if (target.kind === 'name') return scopes.findLast((scope) => scope.has(target.name))?.get(target.name);
    if (target.kind === 'operator') return variableIn(target.operands[0]);
    return 'of' in target ? variableIn(target.of) : undefined;
  }

  function inBranch<T>(work: () => T): T {
    depth++;
    const result = work();
    depth--;
    return result;
  }

  function evaluate(expression: Expression): Value {
    switch (expression.kind) {
      case 'number':
        return { ...expression, reads: new Set() };
      case 'name': {
        const variable = variableIn(expression);
        if (!variable) return unknownFrom([]);
        return variable.hasEscaped ? obscured(variable.type, [variable.value]) : variable.value;
      }
      case 'member':
        return memberOf(module, evaluate(expression.of), expression.name);
      case 'index':
        return elementOf(evaluate(expression.of), evaluate(expression.index));
      case 'call': {
        const operands = expression.operands.map(evaluate);
        const routine = module.routines.get(expression.name);
        return routine ? call(routine, operands) : builtInResult(expression.name, operands);
      }
      case 'operator':
        return operate(expression.operator, expression.operands);
    }
  }

  function operate(operator: string, operands: Expression[]): Value {
    if (operator === '&&' || operator === '||') return unknownFrom(inBranch(() => operands.map(evaluate)));
    const values = operands.map(evaluate);
    const pointedAt = operator === '&' && operands.length === 1 && variableIn(operands[0]);
    if (pointedAt && pointedAt.value.kind !== 'resource') pointedAt.hasEscaped = true;
    return operator === '*' && values.length === 2 ? productOf(values[0], values[1]) : obscured('', values);
  }

  /** `old` after an assignment to a path within it. An empty name in the path stands for an index or a pointer. */
  function changed(old: Value, [member, ...rest]: string[], value: Value, isCertain: boolean, step?: Step): Value {
    const reads = unknownFrom([old, value]).reads;
    if (old.kind === 'struct' && member) {
      const inner = changed(memberOf(module, old, member), rest, value, isCertain, step);
      return { kind: 'struct', members: new Map(old.members).set(member, inner), reads };
    }
    if (old.kind === 'vec4' && member === 'z') return { ...old, steps: [{ kind: 'depth' }, ...old.steps], reads };
    if (old.kind === 'vec4' && step && isCertain) return { ...old, steps: [step, ...old.steps], reads };
    return member === undefined && isCertain ? value : obscured('', [old, value]);
  }

  function pathOf(target: Expression): string[] {
    if (target.kind === 'name') return [];
    if (target.kind === 'index') evaluate(target.index);
    return 'of' in target ? [...pathOf(target.of), target.kind === 'member' ? target.name : ''] : [''];
  }

  function assign(target: Expression, value: Value, text: string): void {
    const variable = variableIn(target);
    if (!variable) return;
    const isCertain = variable.depth === depth && !mayHaveReturned;
    const step: Step | undefined = Object.hasOwn(known, text) ? { kind: 'known', name: known[text] } : undefined;
    const result = changed(variable.value, pathOf(target), value, isCertain, step);
    variable.value = result.kind === 'unknown' ? obscured(variable.type, [result]) : result;
  }

  function run(statement: Statement, routineDepth: number): void {
    if ('body' in statement) {
      const runBody = () => {
        for (const inner of statement.body) run(inner, routineDepth);
      };
      scopes.push(new Map());
      if (statement.kind === 'branch') inBranch(runBody);
      else runBody();
      scopes.pop();
      return;
    }
    const value = statement.value && evaluate(statement.value);
    if (statement.kind === 'declare') {
      const { name, type } = statement;
      const first = value?.kind === 'unknown' ? obscured(type, [value]) : (value ?? blank(type));
      scopes[scopes.length - 1].set(name, { value: first, type, depth });
    } else if (statement.kind === 'assign') {
      assign(statement.target, value as Value, statement.text);
    } else if (statement.kind === 'return') {
      returned.push(value && depth === routineDepth ? value : unknownFrom(value ? [value] : []));
      mayHaveReturned = true;
    }
  }

  function call({ parameters, result, body }: Routine, operands: Value[]): Value {
    if (++calls > MOST_CALLS) throw new SyntaxError('The shader makes too many calls.');
    const outer = { scopes, returned, mayHaveReturned };
    scopes = [globals, new Map(parameters.map(({ name, type }, k) => [name, { value: operands[k], type, depth }]))];
    returned = [];
    for (const statement of body) run(statement, depth);
    const value = returned.length === 1 ? returned[0] : obscured(result.type, returned);
    ({ scopes, returned, mayHaveReturned } = outer);
    return value;
  }

  return call;
}
