/** Why a draw is left whole. Each follows the word 'because', and names the cause and then the remedy. */
export const REASONS = {
  xr: 'it is drawn for XR, where one draw serves several views. Split it, and let the engine cull each part.',
  deformed: 'it is skinned or morphed. Give its instances a mesh with no skin and no morph targets.',
  shaderMaterial: 'its ShaderMaterial may put vertices anywhere. Use a StandardMaterial, with chunks for the changes.',
  glsl: 'its material has only GLSL chunks. Give it their WGSL versions.',
  ownProjection:
    'its shader places vertices on the screen in a way of its own. Return matrix_viewProjection times a world position from getPosition().',
  noBuffer: 'it has no instance buffer. Pass setInstancing() a buffer of matrices.',
  tooFar:
    'it is so far from the origin that float32 cannot tell what is in view. Move the scene and the camera nearer to it.',
};
