// Parses as much of WGSL as tracing a position needs. The maintained parsers are several times the size of an adapter.

export type Expression =
  | { kind: 'name'; name: string }
  | { kind: 'number'; value: number }
  | { kind: 'member'; of: Expression; name: string }
  | { kind: 'index'; of: Expression; index: Expression }
  | { kind: 'call'; name: string; operands: Expression[] }
  | { kind: 'operator'; operator: string; operands: Expression[] };

export type Statement =
  | { kind: 'declare'; name: string; type: string; value?: Expression }
  /** `text` is the statement without white space. */
  | { kind: 'assign'; target: Expression; value: Expression; text: string }
  | { kind: 'evaluate' | 'return'; value?: Expression }
  | { kind: 'block'; body: Statement[] }
  /** Its statements may run any number of times. */
  | { kind: 'branch'; body: Statement[] };

/** A parameter, a result, a member or a module's variable. Attributes are by name, as in `{ location: '3' }`. */
export interface Declared {
  name: string;
  type: string;
  attributes: Record<string, string>;
}

export interface Routine {
  parameters: Declared[];
  result: Declared;
  body: Statement[];
  isVertexEntry: boolean;
}

export interface Module {
  structs: Map<string, Declared[]>;
  routines: Map<string, Routine>;
  /** `space` is as written, such as `<storage,read>`. */
  variables: (Declared & { space: string })[];
}

const TOKEN =
  /0x[\da-f]+[iu]?|(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?[iufh]?|[\p{L}\w]+|->|&&|\|\||\+\+|--|[-+*/%&|^=!]=|\S/giu;
const TAKES_TEMPLATE = /^(vec\d|mat\dx\d|array|ptr|atomic|bitcast|texture_\w+)$/;
/** Only products are followed, so all looser operators can share one precedence. */
const PRODUCTS = ['*', '/', '%'];
const LOOSER = ['+', '-', '<', '>', '==', '!=', '&', '|', '^', '&&', '||'];

export const withoutComments = (code: string) => code.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ' ');

/** Throws on what it cannot parse. */
export function parseModule(code: string): Module {
  const tokens: string[] = withoutComments(code).match(TOKEN) ?? [];
  let at = 0;

  function next(): string {
    if (at >= tokens.length) throw new SyntaxError('The shader ends too soon.');
    return tokens[at++];
  }
  const takes = (token: string) => tokens[at] === token && Boolean(++at);
  function expect(token: string): void {
    if (!takes(token)) throw new SyntaxError(`The shader has ${tokens[at]} in place of ${token}.`);
  }

  function listUntil<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    while (!takes(closing)) {
      items.push(item());
      takes(',');
    }
    return items;
  }

  function bracketed(opening: string, closing: string): string {
    if (tokens[at] !== opening) return '';
    const start = at;
    for (let depth = 0; at === start || depth > 0; ) {
      const token = next();
      depth += Number(token === opening) - Number(token === closing);
    }
    return tokens.slice(start, at).join('');
  }

  function attributes(): Declared['attributes'] {
    const found: Declared['attributes'] = {};
    while (takes('@')) found[next()] = bracketed('(', ')').slice(1, -1);
    return found;
  }

  const type = () => next() + bracketed('<', '>');
  const declared = (): Declared => ({ attributes: attributes(), name: next(), type: takes(':') ? type() : '' });

  function primary(): Expression {
    const token = next();
    if (token === '(') {
      const inner = expression();
      expect(')');
      return inner;
    }
    if (/^[\d.]/.test(token)) return { kind: 'number', value: Number(token.replace(/(?<!^0x.*)[iufh]$/, '')) };
    const name = TAKES_TEMPLATE.test(token) ? token + bracketed('<', '>') : token;
    return takes('(') ? { kind: 'call', name, operands: listUntil(')', expression) } : { kind: 'name', name };
  }

  function unary(): Expression {
    if (['-', '!', '~', '*', '&'].includes(tokens[at]))
      return { kind: 'operator', operator: next(), operands: [unary()] };
    let of = primary();
    while (true) {
      if (takes('.')) of = { kind: 'member', of, name: next() };
      else if (takes('[')) of = { kind: 'index', of, index: listUntil(']', expression)[0] };
      else return of;
    }
  }

  function chain(operators: string[], operand: () => Expression): Expression {
    let left = operand();
    while (operators.includes(tokens[at])) {
      const operator = next();
      // Shifts and comparisons are two tokens, because `>` also closes a template.
      if (operator === '<' || operator === '>') takes(operator) || takes('=');
      left = { kind: 'operator', operator, operands: [left, operand()] };
    }
    return left;
  }

  const expression = (): Expression => chain(LOOSER, () => chain(PRODUCTS, unary));
  const evaluated = (): Statement => ({ kind: 'evaluate', value: expression() });

  /** What may stand in the head of a `for`. */
  function simpleStatement(): Statement {
    if (tokens[at] === ';' || tokens[at] === ')') return { kind: 'evaluate' };
    if (takes('var') || takes('let') || takes('const')) {
      bracketed('<', '>');
      return { kind: 'declare', ...declared(), value: takes('=') ? expression() : undefined };
    }
    const start = at;
    const target = unary();
    if (target.kind === 'call') return { kind: 'evaluate', value: target };
    let operator = next();
    if (operator === '<' || operator === '>') operator += next() + next();
    const operand = operator === '++' || operator === '--' ? target : expression();
    const value: Expression =
      operator === '=' ? operand : { kind: 'operator', operator: operator[0], operands: [target, operand] };
    return { kind: 'assign', target, value, text: tokens.slice(start, at).join('') };
  }

  function block(): Statement {
    expect('{');
    return { kind: 'block', body: listUntil('}', statement) };
  }

  function switchCase(): Statement {
    while (tokens[at] !== '{') next();
    return block();
  }

  function branchBody(): Statement[] | undefined {
    if (takes('if')) return [evaluated(), block(), ...(takes('else') ? [statement()] : [])];
    if (takes('while')) return [evaluated(), block()];
    if (takes('loop') || takes('continuing')) return [block()];
    if (takes('switch')) {
      const selector = evaluated();
      expect('{');
      return [selector, ...listUntil('}', switchCase)];
    }
    if (!takes('for')) return undefined;
    expect('(');
    const first = simpleStatement();
    expect(';');
    const condition = listUntil(';', evaluated);
    return [first, ...condition, ...listUntil(')', simpleStatement), block()];
  }

  function statement(): Statement {
    attributes();
    if (tokens[at] === '{') return block();
    const body = branchBody();
    if (body) return { kind: 'branch', body };
    if (takes('return')) return { kind: 'return', value: listUntil(';', expression)[0] };
    if (takes('break') || takes('continue') || takes('discard') || takes('const_assert')) {
      takes('if');
      return { kind: 'evaluate', value: listUntil(';', expression)[0] };
    }
    const simple = simpleStatement();
    expect(';');
    return simple;
  }

  const module: Module = { structs: new Map(), routines: new Map(), variables: [] };
  while (at < tokens.length) {
    const own = attributes();
    const keyword = next();
    if (keyword === 'struct') {
      const name = next();
      expect('{');
      module.structs.set(name, listUntil('}', declared));
    } else if (keyword === 'fn') {
      const name = next();
      expect('(');
      const parameters = listUntil(')', declared);
      const hasResult = takes('->');
      const result = { name: '', attributes: attributes(), type: hasResult ? type() : '' };
      module.routines.set(name, { parameters, result, body: [block()], isVertexEntry: 'vertex' in own });
    } else if (keyword !== ';') {
      if (keyword === 'var') module.variables.push({ space: bracketed('<', '>'), ...declared(), attributes: own });
      while (!takes(';')) next();
    }
  }
  return module;
}
