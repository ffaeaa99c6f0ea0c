/** Why an object without instances is left to three.js. Each follows the word 'because'. All are normal, and only for `report()`. */
export const LEFT = {
  off: 'batch is false.',
  oldRelease: 'this release of three.js does not draw in the way that batches rely on.',
  few: 'too few meshes in view are drawn alike for a batch to save time.',
  tooMany: 'the view has more meshes than the buffers of this device can take.',

  arrayCamera: 'an ArrayCamera draws it.',
  otherPipeline: 'renderer.drawingPipeline is not the standard one.',
  ownFunction: 'the render has its own function to draw or to sort objects.',
  orderedTarget: 'its render target has no depth buffer or blends, so the order of the draws shows.',

  notMesh: 'it is not a plain Mesh.',
  posed: 'it is skinned or morphed.',
  callbacks: 'it has a callback, such as onBeforeRender.',
  frozen: 'it is static, so three.js shows only some of its edits. Set static to false, since a batch is quicker.',
  queried: 'it has an occlusion test.',

  transparent: 'it is transparent, and so is drawn in order of depth.',
  ordered:
    'its material blends, uses the stencil, or does not both test and write depth, so the order of the draws shows.',
  wireframe: 'it is a wireframe.',

  unusualGeometry: 'its geometry has no positions, or has indirect arguments, or storage or instanced attributes.',
  dynamicGeometry: 'its geometry has DynamicDrawUsage.',
  levels: 'its levels of detail do not have the very same attributes as its own geometry.',

  readsEarlier: 'its shader reads what was drawn before it, or writes to a buffer or a texture.',
  readsIndex: 'its shader reads instanceIndex or vertexIndex.',
  perObject: 'its shader has a node that is updated for each object, or an attribute that is not in its geometry.',
  noRoom: 'its shader has too few vertex inputs, varyings or bindings to spare.',
};
