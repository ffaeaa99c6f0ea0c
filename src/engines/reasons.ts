/** Why a draw is left whole in any engine. Each follows the word 'because', and names the cause and then the remedy. */
export const REASONS = {
  displaced: 'its material moves vertices. Pass maxDisplacement, the farthest that any vertex moves.',
  indirect: 'it has indirect draw arguments of its own. Remove them, or cull it with the passes.',
  unknownPipeline: "its draw does not go through the engine's usual pipelines. Cull it with the passes.",
  noIdInput:
    'its shader reads the instance index, and has no vertex input left to take it from. Interleave or delete some attributes.',
  matrixLayout:
    'its instances are not placed by a matrix in one instance buffer. Give it four float32 vec4 columns in a row there.',
  positionLayout: 'its positions are missing, instanced or of an unusual type. Give it float positions.',
  gpuPositions:
    'its positions are in a storage buffer, which the GPU may write. Upload them from an array, or cull it with the passes.',
  gpuInstances:
    'its instance data is in a storage buffer, which the GPU may write during the frame. Upload it from an array, or cull it with the passes.',
  notFinite: 'some of its positions are not finite. Remove them from the geometry.',
  notAffine:
    'the last row of one of its matrices is not 0, 0, 0, 1. Use affine matrices, and keep other data in an instanced attribute.',
  tooMany: 'its count is more than one of its instance buffers holds. Lower the count.',
  tooLarge:
    "one of its buffers is empty or larger than the device's maxStorageBufferBindingSize. Ask for a higher limit, or split the mesh.",
  notUploaded:
    'its matrices have not been uploaded since culling began, and cannot be read back. Upload them once more.',
};

/** These are only for `report()`. They are normal, and need no remedy. */
export const NOTES = {
  noInstances: 'it has no instances, so the engine culls it as a whole.',
  reading:
    'its buffers were uploaded before culling followed them, and are being read back. It is culled in a frame or two.',
};

export const misread = (error: unknown) =>
  `the engine drew it in an unknown way (${error}). Use a release that the tests run on, or a newer webgpu-broadphase.`;
