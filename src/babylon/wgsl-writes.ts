// Lists the statements of a WGSL shader that can change a variable.

export interface Write {
  /** The statement, with no white space but that between two words. */
  text: string;
  /** What it declares, assigns to or points at: a variable and its members. A `return` writes `return`. */
  target: string;
  isInMain: boolean;
  /** Whether it stands in `main` and in no inner block, so that it runs exactly once. */
  isCertain: boolean;
}

const DECLARATION = /^(?:var|let|const) (\w+)/;
const ASSIGNMENT = /^([\w.()]+)(?:\[.*?\][\w.)]*)*(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)/;
const POINTER = /(?<![&\w)\]])&(?!&)\(*([\w.]+)/g;

/** The code without comments, and with no white space but that between two words. */
export function compact(code: string): string {
  return code
    .replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ' ')
    .replace(/\s+/g, ' ')
    .replace(/ (?!\w)|(?<!\w) /g, '');
}

/** `code` must be compact. Declarations outside functions are left out. */
export function writesIn(code: string): Write[] {
  const writes: Write[] = [];
  let depth = 0;
  let isInMain = false;
  let isInLoopHead = false;
  for (const [, statement, end] of code.matchAll(/([^;{}]*)([;{}])/g)) {
    if (depth === 0) isInMain = /\bfn main\(/.test(statement);
    isInLoopHead ||= statement.startsWith('for(');
    const text = statement.replace(/^for\(/, '');
    const isCertain = isInMain && depth === 1 && !isInLoopHead;
    if (depth > 0) for (const target of targetsOf(text)) writes.push({ text, target, isInMain, isCertain });
    if (end === '{') depth++;
    if (end === '}') depth--;
    if (end !== ';') isInLoopHead = false;
  }
  return writes;
}

function targetsOf(text: string): string[] {
  const targets = Array.from(text.matchAll(POINTER), (match) => match[1]);
  const written = /^(return)\b/.exec(text) ?? DECLARATION.exec(text) ?? ASSIGNMENT.exec(text);
  if (written) targets.push(written[1].replace(/[()]/g, ''));
  return targets;
}
