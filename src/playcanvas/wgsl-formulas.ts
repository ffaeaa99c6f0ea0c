// Works out what a WGSL function returns, as one formula in the shader's inputs. Only plain assignments and calls are
// followed. Whatever else may touch a value, such as a branch or a pointer, leaves a `?` in its formula.

interface Routine {
  parameters: string[];
  body: string;
}

/** A longer formula keeps only its outline, since each substitution could double its length. */
const LONGEST = 600;
/** A name that is not a member of something else. */
const NAME = /(?<![\w.])[a-z_]\w*/gi;
const DECLARATION = /^(?:let|var|const) (\w+)[^=]*(?:=(.*))?$/;

/** Takes WGSL without comments. Formulas have no spaces. */
export function createFormulas(source: string) {
  const code = source.replace(/\s+/g, ' ').replace(/ ?([^\w ]) ?/g, '$1');
  const routines = routinesIn(code);
  const writes = [...routines.values()].map((routine) => ({ routine, names: writtenIn(routine.body) }));
  const pointedAt = new Set([...code.matchAll(/(?<![\w)\]&])&\(*(\w+)/g)].map((match) => match[1]));

  function run(routine: Routine, inputs: string[], body = routine.body): string {
    const values = new Map(routine.parameters.map((name, k) => [name, inputs[k]]));
    const locals = new Set(routine.parameters);

    function read(name: string): string {
      const value = values.get(name) ?? name;
      const isShared = !locals.has(name) && writes.some((other) => other.routine !== routine && other.names.has(name));
      if (isShared || pointedAt.has(name)) return `?(${value})`;
      return isOperand(value) ? value : `(${value})`;
    }

    function expand(expression: string): string {
      let formula = '';
      let done = 0;
      for (const { 0: name, index } of expression.matchAll(NAME)) {
        if (index < done) continue;
        formula += expression.slice(done, index);
        done = index + name.length;
        const callee = expression[done] === '(' && routines.get(name);
        if (callee) {
          const end = closingOf(expression, done);
          const result = run(callee, split(expression.slice(done + 1, end), ',').map(expand));
          formula += isOperand(result) ? result : `(${result})`;
          done = end + 1;
        } else formula += read(name);
      }
      return shorten(unwrap(formula + expression.slice(done)));
    }

    for (const statement of split(body, ';}')) {
      const result = /^return\b ?(.*)$/.exec(statement);
      if (result) return expand(result[1]);
      if (/\breturn\b/.test(statement)) break;
      const declaration = DECLARATION.exec(statement);
      const [, name, expression = '?'] = declaration ?? /^(\w+)=(.*)$/.exec(statement) ?? [];
      if (name) values.set(name, expand(expression));
      else for (const written of writtenIn(statement)) values.set(written, `?(${values.get(written) ?? written})`);
      if (declaration) locals.add(declaration[1]);
    }
    return '?';
  }

  return {
    /** What a function without parameters returns. */
    resultOf(name: string): string {
      const routine = routines.get(name);
      return routine ? run(routine, []) : '?';
    },

    /** One member of the struct that a function fills in and returns. */
    memberOf(name: string, member: string): string {
      const routine = routines.get(name);
      const struct = routine && /\breturn (\w+);$/.exec(routine.body)?.[1];
      if (!struct) return '?';
      // Each member becomes a variable, which holds only if the struct is never used as a whole.
      const body = routine.body
        .replace(new RegExp(`\\b${struct}\\.`, 'g'), `${struct}__`)
        .replace(new RegExp(`\\bvar ${struct}\\b[^;]*;`), '')
        .replace(/;$/, `__${member};`);
      if (new RegExp(`\\b${struct}\\b`).test(body) || pointedAt.has(struct)) return '?';
      return run(routine, routine.parameters, body);
    },
  };
}

/** Whether a formula has no operator outside its brackets. */
export function isOperand(formula: string): boolean {
  return split(formula, '+-*/%<>&|^!=').length === 1;
}

function routinesIn(code: string): Map<string, Routine> {
  const routines = new Map<string, Routine>();
  for (const { 0: head, 1: name, index } of code.matchAll(/\bfn (\w+)\(/g)) {
    const listEnd = closingOf(code, index + head.length - 1);
    const parameters = [...code.slice(index, listEnd).matchAll(/(\w+):/g)].map((match) => match[1]);
    const start = code.indexOf('{', listEnd);
    routines.set(name, { parameters, body: code.slice(start + 1, closingOf(code, start)) });
  }
  return routines;
}

/** Every name on the left of an assignment or an increment, at any depth. */
function writtenIn(code: string): Set<string> {
  const targets = code
    .split(/[;{}]/)
    .filter((part) => !DECLARATION.test(part))
    .map((part) => /^(.*?)(?:\+\+|--|<<=|>>=|(?<![=!<>])=(?!=))/.exec(part)?.[1] ?? '');
  return new Set(targets.flatMap((target) => target.match(NAME) ?? []));
}

function depthStep(character: string): number {
  if ('([{'.includes(character)) return 1;
  return ')]}'.includes(character) ? -1 : 0;
}

function closingOf(text: string, opening: number): number {
  let depth = 0;
  for (let at = opening; at < text.length; at++) {
    depth += depthStep(text[at]);
    if (depth === 0) return at;
  }
  return text.length;
}

/** Splits at each of the `separators` that no bracket holds. */
function split(text: string, separators: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    depth += depthStep(text[at]);
    if (depth > 0 || !separators.includes(text[at])) continue;
    parts.push(text.slice(start, at));
    start = at + 1;
  }
  return [...parts, text.slice(start)];
}

function unwrap(formula: string): string {
  const isWrapped = formula[0] === '(' && closingOf(formula, 0) === formula.length - 1;
  return isWrapped ? unwrap(formula.slice(1, -1)) : formula;
}

/** Replaces what each outer bracket holds by a list of the names in it. */
function shorten(formula: string): string {
  if (formula.length <= LONGEST) return formula;
  const outlines = split(formula, ')').map((part) => {
    const start = part.indexOf('(') + 1;
    if (start === 0) return part;
    return `${part.slice(0, start)}?${[...new Set(part.slice(start).match(/(?<![\w.])[a-z_][\w.]*/gi))].join()}`;
  });
  return outlines.join(')');
}
