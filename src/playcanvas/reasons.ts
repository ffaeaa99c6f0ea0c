/** Why a draw is left whole. Each follows the word 'because', and names the cause and then the remedy. */
export const REASONS = {
  xr: 'it is drawn for XR, where one draw serves several views. Split it, and let the engine cull each part.',
  deformed: 'it is skinned or morphed. Give its instances a mesh with no skin and no morph targets.',
  shaderMaterial: 'its ShaderMaterial may put vertices anywhere. Use a StandardMaterial, with chunks for the changes.',
  glsl: 'its material has only GLSL chunks. Give it their WGSL versions.',
  instanceId: 'its shader reads the instance index, which culling changes. Put the data in the instance buffer.',
  ownProjection:
    'its shader places vertices on the screen in a way of its own. Return matrix_viewProjection times a world position from getPosition().',
  displaced: 'a chunk of its material moves vertices. Pass maxDisplacement, the farthest that any vertex moves.',
  ownCommands: 'it has indirect or multi-draw commands of its own. Remove them, or cull them with the passes.',
  noBuffer: 'it has no instance buffer or no vertex buffer. Pass setInstancing() a buffer of matrices.',
  noMatrix:
    'its instances are not placed by a matrix in their buffer. Interleave four float32 vec4 columns in a row, and multiply matrix_model by them in getModelMatrix().',
  noPositions: 'its mesh has no positions. Give it some with setPositions().',
  tooLarge: "one of its buffers is empty or larger than the device's maxStorageBufferBindingSize. Split the mesh.",
  notAffine: 'the last row of one of its instance matrices is not 0, 0, 0, 1. Use affine matrices.',
  tooMany: 'its instancingCount is more than its instance buffer holds. Lower the count.',
  unknownMatrices:
    'its instance buffer is a storage buffer, which the GPU may write, or was never uploaded. Fill a plain VertexBuffer, or cull it with the passes.',
  unknownPositions:
    'its positions are in a storage buffer, which the GPU may write, or were never uploaded. Use a Mesh without storageVertex, or cull it with the passes.',
};
