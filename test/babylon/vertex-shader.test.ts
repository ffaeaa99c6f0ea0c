// Shaders that no test can have the engine draw with.
import { expect, test } from 'vitest';
import { REASONS } from '../../src/babylon/internals/reasons.js';
import { readVertexShader } from '../../src/babylon/internals/vertex-shader.js';

function shaderWith(projection) {
  const columns = [0, 1, 2, 3].map((k) => `@location(${k + 1}) world${k}: vec4f`);
  return readVertexShader(`
  struct VertexInputs { @location(0) position: vec3f, ${columns} }
  struct FragmentInputs { @builtin(position) position: vec4f }
  struct Scene { viewProjection: mat4x4f, viewProjectionR: mat4x4f }
  struct Mesh { world: mat4x4f }
  var<uniform> scene: Scene;
  var<uniform> mesh: Mesh;
  var<private> vertexOutputs: FragmentInputs;
  @vertex fn main(vertexInputs: VertexInputs) -> FragmentInputs {
    var finalWorld = mat4x4<f32>(vertexInputs.world0, vertexInputs.world1, vertexInputs.world2, vertexInputs.world3);
    finalWorld = mesh.world * finalWorld;
    var worldPos: vec4f = finalWorld * vec4f(vertexInputs.position, 1.0);
    ${projection}
    return vertexOutputs;
  }`);
}

// The stock shaders have such a branch, but the WebGPU engine cannot compile it.
test('a shader that chooses between two views, as for multiview, is refused', () => {
  const [left, right] = ['viewProjection', 'viewProjectionR'].map(
    (matrix) => `vertexOutputs.position = scene.${matrix} * worldPos;`,
  );
  expect(shaderWith(left)).toMatchObject({ hasLooseViewProjection: false });
  expect(shaderWith(`if (view == 0u) { ${left} } else { ${right} }`)).toBe(REASONS.foreign);
});
