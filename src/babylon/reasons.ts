/** Why a draw is left whole. Each follows the word 'because', and names the cause and then the remedy. */
export const REASONS = {
  glsl: 'its shader is written in GLSL. Use a stock material without forceGLSL.',
  instanceId: 'its shader reads the instance index, which culling changes. Put the data in an instanced attribute.',
  skinning: 'a skeleton moves its vertices in the shader. Set computeBonesUsingShaders to false, or bake the pose.',
  morphs: 'morph targets move its vertices. Bake the shape into the geometry.',
  baked: 'a baked animation moves its vertices. Split the mesh into tiles, which the engine culls by their bounds.',
  outline: 'the pass of its outline or overlay moves its vertices. Its other passes are culled; use a HighlightLayer.',
  displaced: 'a material plugin moves its vertices. Pass maxDisplacement.',
  foreign:
    'its shader does not place vertices as the stock materials do. Use one of those, and move vertices in a plugin with maxDisplacement.',
  snapshot: 'snapshot rendering replays its draws. Turn engine.snapshotRendering off.',
  indirect: 'it has indirect draw arguments of its own. Remove them, or cull it with the passes.',
  gpuData:
    'the GPU may write its positions or instance data during the frame. Upload them from an array, or cull it with the passes.',
  tooLarge:
    "one of its buffers is empty or larger than the device's maxStorageBufferBindingSize. Ask for a higher limit, or split the mesh.",
  matrixLayout: 'its instance matrices are not packed in one buffer. Set them with thinInstanceSetBuffer.',
  notAffine:
    'one of its instance matrices is a projection. Give each a last row of 0 0 0 1, and keep other data in an instanced attribute.',
  positionLayout: 'its positions are missing, instanced or of an unusual type. Give it float positions.',
  uniforms: 'its pass binds matrices of its own. Draw it through a camera or a render target.',
};
