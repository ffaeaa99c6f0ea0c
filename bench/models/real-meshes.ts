/** Each is a sort of mesh, and its file among the test data. */
export const REAL_MESH_NAMES = [
  'CAD featuretype.STL',
  'CAD octagonal_pocket.stl',
  'scan hammer.obj',
  'scan skull_low_resolution.obj',
];
