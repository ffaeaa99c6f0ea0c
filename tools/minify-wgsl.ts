// Makes shaders smaller to download. It knows the layout of this project's shaders, not all of WGSL.

const DIRECTIVE = /^(#|@(param|bind|span))/;
// Spaces stay around < and >, where they tell a comparison from a template.
const SPARE_SPACE = / ?([{}(),;:*/+?^[\]]|->|&&?|\|\|?|[-+*/&|^!=]?=(?!=)|(?<!- )-(?! ?-)) ?/g;
// A function is one line, or runs to the next brace at the start of a line.
const FUNCTION = /^fn (?:.*\}$|[\s\S]*?^\})/gm;
const LETTERS = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ'];

/** Drops comments and spare white space, and shortens local names. Directives keep a line each. */
export function minify(source: string): string {
  const lines = source
    .replace(/\/\/.*/g, '')
    .replace(FUNCTION, shortenLocals)
    .split('\n');
  const squeezed = lines
    .map((line) => line.trim())
    .map((line) => (DIRECTIVE.test(line) ? `\n${line}\n` : line.replace(SPARE_SPACE, squeeze).replace(/\w$/, '$& ')));
  return `${squeezed.join('')}\n`
    .replace(/,(?=[)}])/g, '')
    .replace(/\n+/g, '\n')
    .replace(/^\n/, '');
}

// A type's closing > must not run into an =.
function squeeze(spaced: string, operator: string, at: number, line: string): string {
  return operator === '=' && line[at - 1] === '>' ? spaced : operator;
}

/** Gives parameters and variables the letters that the function does not use yet. Names that a `$` may spell stay. */
function shortenLocals(text: string): string {
  const taken = new Set(text.match(/\w+/g));
  const free = LETTERS.filter((letter) => !taken.has(letter));
  const declared = [...text.matchAll(/(?:\b(?:let|var) (\w+[a-z])(?= =|:)|[(,]\s*(\w+[a-z]):)/g)].map(
    (match) => match[1] ?? match[2],
  );
  const letters = new Map([...new Set(declared)].map((name, k) => [name, free[k]]));
  return text.replace(/^#.*|(?<![.\w$])\w+(?![\w$(])/gm, (word) => letters.get(word) ?? word);
}
