import { expect, test } from 'vitest';
import { tracePosition } from '../../src/engines/shader/trace.js';

/** A shader in three.js's style that multiplies a point by one uniform, with some code before that. */
const shader = (statements, functions = '') => `
struct objectStruct {
  model : mat4x4<f32>,
  tint : vec4<f32>
};
struct VaryingsStruct { @builtin( position ) builtinClipSpace : vec4<f32>, @location( 0 ) shade : f32 }
var<uniform> object : objectStruct;
var<private> varyings : VaryingsStruct;
var<private> point : vec3<f32>;
${functions}
@vertex
fn main( @location( 0 ) position : vec3<f32>, @location( 1 ) normal : vec3<f32> ) -> VaryingsStruct {
  point = position;
  ${statements}
  varyings.builtinClipSpace = ( object.model * vec4<f32>( point, 1.0 ) );
  return varyings;
}`;

test.each([
  ['nothing', ''],
  ['a copy', 'let copy = point; point = vec3<f32>( 0.0 ); point = copy;'],
  ['a branch that only reads it', 'if ( ( point.x >= 0.0 ) ) { varyings.shade = point.y; }'],
  ['a loop that only reads it', 'for ( var i : i32 = 0; i < 2; i ++ ) { varyings.clip[ i ] = point.x; }'],
  ['a comment', '// point = normal;\n/* point = normal; */'],
  ['a function that hands it back', 'point = same( point );', 'fn same( p: vec3f ) -> vec3f { let q = p; return q; }'],
  ['a local of the same name', '{ var point = normal; point.x += 1.0; }'],
  ['shifts and comparisons', 'var n = 1u << 2u; n >>= 1u; if n >= 2u && n <= 0x1fu { n++; }'],
])('the position is followed past %s', (_, statements, functions) => {
  expect(tracePosition(shader(statements, functions))).toMatchObject({
    origin: 'position',
    steps: [{ kind: 'uniform', name: 'object.model' }],
  });
});

test.each([
  ['another input', 'point = normal;'],
  ['a sum', 'point = ( point ) + ( normal );'],
  ['a sum without brackets', 'point = normal + point.xyz;'],
  ['a sum after a product', 'point = ( object.model * vec4<f32>( point, 1.0 ) + object.tint ).xyz;'],
  ['a product with a vector', 'point = ( object.tint * vec4<f32>( point, 1.0 ) ).xyz;'],
  ['a direction', 'point = ( object.model * vec4<f32>( point, 0.0 ) ).xyz;'],
  ['another swizzle', 'point = point.zyx;'],
  ['a write to one component', 'point.x = 1.0;'],
  ['a write by index', 'point[ 0 ] = 1.0;'],
  ['a compound assignment', 'point += normal;'],
  ['a branch that may not run', 'point = normal; if ( normal.x > 0.0 ) { point = position; }'],
  ["a loop's header", 'for ( point = normal; point.x < 1.0; point = position ) { }'],
  ['a pointer', 'let alias = &point; *alias = normal;'],
  ['a function that writes to it', 'shift();', 'fn shift() { point.x += 1.0; }'],
  ['an else', 'if normal.x > 0.0 { } else { point = normal; }'],
  ['a switch', 'switch 1 { case 1, 2: { point = normal; } default: { } }'],
  ['a call within a sum', 'let a = 1.0 + nudge();', 'fn nudge() -> f32 { point.x += 1.0; return 0.0; }'],
  [
    'a branch in a callee',
    'point = pick( point );',
    'fn pick( p: vec3f ) -> vec3f { if p.x > 0.0 { return -p; } return p; }',
  ],
  ['a pointer to the output', 'bend( &varyings );'],
  ['code that cannot be parsed', 'point = = position;'],
  ['an early return', 'if ( normal.x > 0.0 ) { return varyings; }'],
])('the position is lost at %s', (_, statements, functions) => {
  expect(tracePosition(shader(statements, functions)).origin).not.toBe('position');
});

test('calls that double at each level are given up, and not followed for ever', () => {
  const levels = Array.from(
    { length: 60 },
    (_, k) => `fn f${k}( p: vec3f ) -> vec3f { return f${k + 1}( f${k + 1}( p ) ); }`,
  );
  const functions = `${levels.join('\n')} fn f60( p: vec3f ) -> vec3f { return p; }`;
  expect(tracePosition(shader('point = f0( point );', functions)).steps).toEqual([]);
});
