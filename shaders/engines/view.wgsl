// What jobs and batches share.
#export View NOTHING

const NOTHING = 0xffffffffu;

struct View {
  toClip: mat4x4f,
  // How far from where `toClip` puts it a vertex may lie, and how much farther for each unit of padding in the world.
  leeway: vec4f,
  gains: vec4f,
  // Size is a radius times `sizeScale`, over the distance from `eye` if `perspective` is 1.
  eye: vec3f,
  perspective: f32,
  sizeScale: f32,
  changesDepth: u32,
}
