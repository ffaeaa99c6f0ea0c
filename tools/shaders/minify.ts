// Makes shaders smaller to download. It knows the layout of this project's shaders, not all of WGSL.
import { SHADER_CONSTANTS } from '../../src/constants.js';
import { NAMES_FOR_TSL, PUBLIC_NAMES } from '../../src/wgsl/public-names.js';

// The commonest letters in minified JavaScript come first, since gzip gives those the shortest codes.
const LETTERS = [...'etnraioscuflpdmhgbvxywkjqz'];
const CAPITALS = LETTERS.map((letter) => letter.toUpperCase());

const RESERVED = ['as', 'do', 'fn', 'if', 'of'];

// A template's < and > have no space before them.
const COMPARISON = / ([<>]+=?) /g;
const SPARE_SPACE = / ?([{}(),;:*/+^[\]]|->|&&?|\|\|?|[-+*/&|^!=]?=(?!=)|(?<!- )-(?! ?-)) ?/g;

/** Whether some word of a text may become this name, once its option is filled in. */
function maySpell(text: string, name: string): boolean {
  return [...text.matchAll(/(?<![\w$])\w{2,}(?=\$)/g)].some(([stem]) => name.startsWith(stem));
}

/** Drops the spaces that part of a line can do without. */
export function squeeze(text: string): string {
  // A type's closing > must not run into an =.
  return text
    .replace(COMPARISON, '$1')
    .replace(/ % /g, '%')
    .replace(SPARE_SPACE, (spaced, operator: string, at: number, whole: string) =>
      operator === '=' && whole[at - 1] === '>' ? spaced : operator,
    );
}

/**
 * Returns an edit that gives some functions' parameters and variables letters that they do not use yet. It leaves alone a
 * text that declares members or bindings, whose names others use.
 */
export function localNameShortener(text: string): (piece: string) => string {
  const sharesNames = /^(struct |@(?!compute))/m.test(text);
  const taken = new Set(text.match(/\w+/g));
  const free = LETTERS.filter((letter) => !taken.has(letter));
  const declarations = [...text.matchAll(/\b(?:let|var) (\w\w+)(?= =|:)|[(,)]\s*(\w\w+):/g)];
  const names = new Set(
    declarations
      .map((match) => match[1] ?? match[2])
      .filter((name) => !maySpell(text, name) && !text.includes(`${name}(`)),
  );
  const letters = new Map(sharesNames ? [] : [...names].map((name, k) => [name, free[k]]));
  return (piece) => piece.replace(/(?<![.\w])\w+/g, (word) => letters.get(word) ?? word);
}

/** The literal of each `u32` constant that is declared once, and is no longer than a name and a declaration would be. */
function smallConstantsIn(allShaders: string): Map<string, string> {
  const literals = new Map<string, string>();
  for (const [, name, value] of allShaders.matchAll(/^const ([A-Z_]{4,}) = \$?(\w+)u;/gm)) {
    const literal = `${Reflect.get(SHADER_CONSTANTS, value) ?? value}u`;
    const isUnique = allShaders.match(new RegExp(`\\bconst ${name}\\b`, 'g'))?.length === 1;
    if (/^\d{1,4}u$/.test(literal) && isUnique && !maySpell(allShaders, name)) literals.set(name, literal);
  }
  return literals;
}

/**
 * Returns an edit that gives the functions, constants and structs of all shaders short names, unless users, the host or
 * an option may spell them. Where a small constant is used, it writes its value.
 */
export function globalNameShortener(allShaders: string): (piece: string) => string {
  const isKept = (name: string) =>
    name === 'entry' ||
    NAMES_FOR_TSL.test(name) ||
    maySpell(allShaders, name) ||
    Object.values(PUBLIC_NAMES)
      .flat()
      .some((pattern) => pattern.test(name));
  const names = [...new Set(allShaders.match(/(?<=^fn )\w+(?=\()|(?<=^const )[A-Z_]{4,}\b|(?<=^struct )\w+/gm))].filter(
    (name) => !isKept(name),
  );
  const uses = new Map<string, number>();
  for (const [word] of allShaders.replace(/\/\/.*/g, '').matchAll(/\w+/g)) uses.set(word, (uses.get(word) ?? 0) + 1);
  const commonest = names.toSorted((a, b) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0)).slice(0, CAPITALS.length);
  // Single small letters are for local names.
  const letters = [...LETTERS, ...CAPITALS];
  const pairs = letters
    .flatMap((first, j) => letters.map((second, k) => ({ name: first + second, rank: j + k })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ name }) => name);
  // A loop may spell a pair, as `a$axis` does.
  const stems = new Set(allShaders.match(/(?<![\w$])\w(?=\$)/g));
  const free = [...CAPITALS, ...pairs].filter(
    (name) => !uses.has(name) && !RESERVED.includes(name) && !stems.has(name[0]),
  );
  const short = new Map(
    [...new Set(['params', ...commonest, 'recordedLap', ...names])].map((name, k) => [name, free[k]]),
  );
  const literals = smallConstantsIn(allShaders);
  return (piece) =>
    piece
      .replace(/(?<!const )\b[A-Z_]{4,}\b/g, (name) => literals.get(name) ?? name)
      .replace(/\w+(?=\()|\b(?:[A-Z]\w+|params\b|recordedLap\b)/g, (name) => short.get(name) ?? name);
}
