import { expect, test } from 'vitest';
import { createFormulas } from '../../src/playcanvas/wgsl-formulas.js';

const positionOf = (statements, others = '') =>
  createFormulas(`${others}
    fn scaled(v: vec4f, by: f32) -> vec4f { let result: vec4<f32> = v * by; return result; }
    @vertex fn main(@location(0) input: In) -> Out {
      var output: Out;
      ${statements}
      return output;
    }`).memberOf('main', 'position');

test.each([
  ['output.position = m * p;', 'm*p'],
  ['let a = p + q; var b: vec4f; b = scaled(a, 2.0); output.position = m * b;', 'm*((p+q)*2.0)'],
  ['output.position = m * p; output.colour = output.position; output.colour.x += 1;', 'm*p'],
  ['var n = 0; for (var i = 0; i <= 3; i++) { if p.x == 0 && p.y >= 1 { n++; } } output.position = m * p;', 'm*p'],
])('%s is followed', (statements, formula) => {
  expect(positionOf(statements)).toBe(formula);
});

test.each([
  ['a component', 'p.x = 1; output.position = m * p;'],
  ['an element', 'p[0] = 1; output.position = m * p;'],
  ['a compound assignment', 'output.position = m * p; output.position *= 2;'],
  ['a branch', 'output.position = m * p; if far { output.position = q; }'],
  ['an else', 'if far { } else { p = q; } output.position = m * p;'],
  ['a loop', 'for (var i = 0; i < 3; i++) { p += q; } output.position = m * p;'],
  ['a pointer', 'var a = q; let to = &a; a = p; *to = q; output.position = m * a;'],
  ['a pointer to the output', 'output.position = m * p; bend(&output);'],
  ['the whole output', 'output.position = m * p; output = bent(output);'],
  ['an early return', 'if far { return Out(); } output.position = m * p;'],
  ['another function', 'let a = nudge(); output.position = m * p;', 'fn nudge() -> f32 { p.x += 1; return 0; }'],
  ['a branch in a callee', 'output.position = m * pick();', 'fn pick() -> vec4f { if far { return q; } return p; }'],
])('a change through %s is not missed', (_, statements, others) => {
  expect(positionOf(statements, others)).toContain('?');
});

test('a formula that doubles with each statement stays short, and keeps its outline and names', () => {
  const formula = positionOf(`var a = u.p; ${'a = a * sin(a);'.repeat(60)} output.position = m * (a + q);`);
  expect(formula.length).toBeLessThan(1000);
  expect(formula).toMatch(/^m\*\(.*u\.p.*\)$/);
});
