// Shaders that no test can have the engine draw with.
import { expect, test } from 'vitest';
import { vertexShaderOf } from '../../src/babylon/internals/vertex-shader.js';
import { REASONS } from '../../src/babylon/reasons.js';

function shaderWith(projection) {
  const vertex = `@vertex fn main(input: VertexInputs) -> FragmentInputs {
    var finalWorld = mat4x4<f32>(vertexInputs.world0, vertexInputs.world1, vertexInputs.world2, vertexInputs.world3);
    finalWorld = mesh.world * finalWorld;
    var worldPos: vec4f = finalWorld * vec4f(vertexInputs.position, 1.0);
    ${projection}
    return vertexOutputs;
  }`;
  return vertexShaderOf({ _pipelineContext: { sources: { vertex }, shaderProcessingContext: { shaderLanguage: 1 } } });
}

// The stock shaders have such a branch, but the WebGPU engine cannot compile it.
test('a shader that chooses between two views, as for multiview, is refused', () => {
  const [left, right] = ['viewProjection', 'viewProjectionR'].map(
    (matrix) => `vertexOutputs.position = scene.${matrix} * worldPos;`,
  );
  expect(shaderWith(left)).toMatchObject({ hasLooseViewProjection: false });
  expect(shaderWith(`if (view == 0u) { ${left} } else { ${right} }`)).toBe(REASONS.foreign);
});
