// A depth pyramid. Level 0 has a texel for each pixel of the viewport, and each level above has one for 2 by 2 below, with
// sizes rounded up, so pixel p lies in texel p >> level. A texel holds the least nearness of all its samples. Nearness is
// depth, with the sign that makes it grow toward the eye.
#export DepthView Pyramid MOST_LEVELS

const MOST_LEVELS = 10u;

// `serial` is that of the last encode that ran to its end.
struct Pyramid { serial: u32, texels: array<f32> }

// What the kernels know of the view that drew the depth.
struct DepthView {
  toClip: mat4x4f,
  // Unit vectors: one along the line of sight, and two across it.
  axes: mat3x3f,
  // From normalised device coordinates to pixels of level 0, and nearness.
  scale: vec3f,
  offset: vec3f,
  // How far to the left or right of a sample the rasteriser may take its depth, on the plane of its triangle.
  overshoot: f32,
  // How far from a surface its samples may lie, and how much nearer the texture's format may make them.
  reach: vec3f,
  topLevel: u32,
  // Where each level starts among the texels, and its width and height.
  levels: array<vec4u, MOST_LEVELS>,
}

fn sizeOfLevel(level: u32) -> vec2u { return depthView.levels[level].yz; }
fn texelAt(level: u32, texel: vec2u) -> u32 { return depthView.levels[level].x + texel.y * depthView.levels[level].y + texel.x; }
