/** Why a draw is left whole. Each follows the word 'because', and names the cause and then the remedy. */
export const REASONS = {
  glsl: 'its shader is written in GLSL. Use a stock material without forceGLSL.',
  skinning: 'a skeleton moves its vertices in the shader. Set computeBonesUsingShaders to false, or bake the pose.',
  morphs: 'morph targets move its vertices. Bake the shape into the geometry.',
  baked: 'a baked animation moves its vertices. Split the mesh into tiles, which the engine culls by their bounds.',
  outline: 'the pass of its outline or overlay moves its vertices. Its other passes are culled; use a HighlightLayer.',
  foreign:
    'its shader does not place vertices as the stock materials do. Use one of those, and move vertices in a plugin with maxDisplacement.',
  snapshot: 'snapshot rendering replays its draws. Turn engine.snapshotRendering off.',
  uniforms: 'its pass binds matrices of its own. Draw it through a camera or a render target.',
  tooFar:
    'it is so far from the origin that float32 cannot tell what is in view. Create the engine with useLargeWorldRendering.',
  ordinaryInstances:
    'its instances are ordinary ones, which the engine culls on the CPU. Thin instances are culled on the GPU.',
};
