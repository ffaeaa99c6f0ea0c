/** Why a draw is left whole. Each follows the word 'because', and names the cause and then the remedy. */
export const REASONS = {
  inBundle: 'it is in a BundleGroup, whose draws are recorded once. Move it out of the group.',
  arrayCamera: 'an ArrayCamera draws all its views with one list of instances. Render each camera in turn.',
  indirect: 'its geometry has indirect arguments of its own. Remove them with setIndirect(null).',
  otherPipeline:
    "renderer.drawingPipeline draws it by its own means, as MeshletDrawingPipeline does with its own culling. Leave it to that, or use three.js's standard pipeline.",
  wasWhole: 'one of its passes could not be culled lately, so three.js culls it in all. See the warning for that pass.',
  staticBatch: 'three.js still draws it from textures that have been replaced. Set static to false for a frame.',
  oldBatch: 'this release of three.js draws its instances one by one, and culls them itself. Use r187 or later.',
  tooFar: 'it is so far from the origin that float32 cannot tell what is in view. Set renderer.highPrecision to true.',
};
