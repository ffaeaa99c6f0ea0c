import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { declarationsIn, reachedFrom } from '../../src/gpu/shader-text.js';
import { checkKinds } from '../../tools/shaders/check-kinds.js';
import { parseShader } from '../../tools/shaders/dialect.js';
import { SHADERS, shaderNames } from '../../tools/shaders/files.js';
import { inlineMembers } from '../../tools/shaders/inline.js';
import { globalNameShortener } from '../../tools/shaders/minify.js';
import { moduleOf, textOf } from '../../tools/shaders/module.js';

const parse = (text, name = 'a.wgsl', others = {}) =>
  parseShader(resolve(name), (path) => others[basename(path)] ?? text);
const expand = (text, options) =>
  textOf(parse(text), options)
    .replace(/ \/\/.*/g, '')
    .trim();
const build = (text, others) => moduleOf(parse(text, 'a.kernel.wgsl', others));

describe('the dialect', () => {
  test.each([
    ['false && false', 'no'],
    ['true && !false', 'yes'],
    ['false || $N > 2', 'yes'],
    ['$N == 2 || $Word != Obb', 'no'],
  ])('takes #if %s to be %s', (condition, answer) => {
    const text = `#option N: number\n#option Word: word\n#if ${condition}\nyes\n#else\nno\n#end`;
    expect(expand(text, { N: 3, Word: 'Obb' })).toBe(answer);
  });

  test('repeats over numbers and words', () => {
    expect(expand('#option RUN: number\n#for k in 1..$RUN\n#for a in x y\nv$k.$a\n#end\n#end', { RUN: 3 })).toBe(
      'v1.x\nv1.y\nv2.x\nv2.y',
    );
  });

  test.each([
    ['#if $TYPO\n#end', /a.wgsl:1: \$TYPO is not declared/],
    ['\nlet x = $TYPO;', /a.wgsl:2: \$TYPO is not declared/],
    ['#option N: number\n#if $N\n#end', /a number, where a flag is needed/],
    ['#if true & true\n#end', /a.wgsl:1/],
    ['#if true', /has no #end/],
    ['#else', /has no #if/],
    ['#repeat k 4', /not a directive/],
  ])('refuses %j', (text, error) => {
    expect(() => parse(text)).toThrow(error);
  });

  test.each([
    ['struct Params { m: mat2x2f }', /the parameter m must be one of/],
    ['struct Params { a: u32 }\nfn f() { _ = params.b; }', /has no parameter b/],
    ['fn f() {}', /needs a struct Params/],
    ['struct Params {}\n@spam var<storage> s: array<u32>;', /a binding starts with one of/],
  ])('refuses the kernel %j', (text, error) => {
    expect(() => build(text)).toThrow(error);
  });

  test('refuses a binding outside a kernel', () => {
    expect(() => moduleOf(parse('@bind var<storage> s: array<u32>;'))).toThrow(/belong in a .kernel.wgsl/);
  });

  test('gives each line its origin, except in a release', () => {
    const file = parse('\nfn f() { let a = 1; }');
    expect(moduleOf(file)).toContain('let a = 1; } // a.wgsl:2');
    expect(moduleOf(file, globalNameShortener('fn f() {}'))).toMatch(/fn [A-Z]\(\)\{let a=1;\}`/);
  });

  test('a release writes out small constants, and gives no name that a loop may spell', () => {
    const shorten = globalNameShortener('const FEW_ITEMS = 3u;\nconst TWICE = 1u;\nconst TWICE = 2u;');
    expect(shorten('FEW_ITEMS + TWICE')).toMatch(/^3u \+ [a-zA-Z]+$/);
    expect(shorten('const FEW_ITEMS = 3u;')).toMatch(/^const [a-zA-Z]+ = 3u;$/);
    const names = Array.from({ length: 1500 }, (_, k) => `name${k}`);
    const shortenMany = globalNameShortener(`${names.map((name) => `fn ${name}() {}\n`).join('')}let e$axis = 0;`);
    expect(names.map((name) => shortenMany(`${name}(`)).filter((name) => /^(e.|as|do|if|of)\($/.test(name))).toEqual(
      [],
    );
  });

  test("a release has the values of constants' members, except in strings", () => {
    const code =
      "import { StatusFlag as Flag } from './constants.js'; f('é Flag.BAD_COUNT', Flag.BAD_COUNT, a.Flag.OVERFLOW);";
    expect(inlineMembers(code, 'src/a.ts')).toContain("f('é Flag.BAD_COUNT', (2), a.Flag.OVERFLOW);");
  });

  test('exports sizes with the padding that WGSL gives them', () => {
    const text = '#export S N\nconst N = 2u * 3u;\nstruct S { a: u32, b: vec3f, c: array<u32, N> }';
    expect(moduleOf(parse(text))).toContain(
      'S = {"bytes":64,"words":16,"at":{"a":0,"b":4,"c":7}};\nexport const N = 6;',
    );
  });

  test('puts enable first, and leaves out what is not reached', () => {
    const kept = reachedFrom(declarationsIn('fn used() {}\nfn unused() {}\nenable f16;\nfn entry() { used(); }'), [
      'entry',
    ]);
    expect(kept.map(({ text }) => text)).toEqual(['enable f16;', 'fn used() {}', 'fn entry() { used(); }']);
  });
});

test('the build names what a kind lacks', () => {
  expect(() => checkKinds(parseShader(resolve('shaders/kinds/all.wgsl')))).toThrow(
    /for 'point': stepsToPoint, gapToPoint, overlapPointPoint/,
  );
});

test('a missing, misspelt or mistyped argument of a kernel fails the type check', () => {
  mkdirSync('out', { recursive: true });
  const folder = mkdtempSync('out/types-');
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const calls = [
    'serial: 1, buildReport: null',
    'serial: 1',
    'cereal: 1, buildReport: null',
    'serial: true, buildReport: null',
  ];
  const lines = [
    ...calls.map((args) => `commands.run(kernel, 1, { ${args} });`),
    "import source from '../../shaders/pairs/seal-static.kernel.wgsl';",
    "declare const commands: import('../../src/gpu/commands.js').Commands;",
    "declare const kernel: import('../../src/gpu/kernel.js').Kernel<Parameters<NonNullable<typeof source.takes>>[0]>;",
  ];
  writeFileSync(join(folder, 'calls.ts'), lines.join('\n'));
  writeFileSync(
    join(folder, 'tsconfig.json'),
    JSON.stringify({ extends: '../../tsconfig.json', include: ['calls.ts'] }),
  );
  const { stdout } = spawnSync(`npm run shader-types && npx tsc -p ${folder}`, { shell: true, encoding: 'utf8' });
  expect(stdout.match(/\w+\.ts\(\d+/g)).toEqual(['calls.ts(2', 'calls.ts(3', 'calls.ts(4']);
});

// Firefox and Deno do not carry a member's @align over to its struct, so their layout would differ from the host's.
test('no shader uses @align', () => {
  expect(shaderNames().filter((name) => readFileSync(join(SHADERS, name), 'utf8').includes('@align('))).toEqual([]);
});
