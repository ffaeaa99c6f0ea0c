import { expect, test } from 'vitest';
import { tracePosition } from '../../../src/three/cull/trace-position.js';

/** A shader in three.js's style that multiplies a point by one uniform, with some code before that. */
const shader = (statements, functions = '') => `
struct objectStruct {
  model : mat4x4<f32>,
  tint : vec4<f32>
};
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
])('the position is followed past %s', (_, statements) => {
  expect(tracePosition(shader(statements))).toMatchObject({
    fromPosition: true,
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
  ['an early return', 'if ( normal.x > 0.0 ) { return varyings; }'],
])('the position is lost at %s', (_, statements, functions) => {
  expect(tracePosition(shader(statements, functions)).fromPosition).toBe(false);
});
