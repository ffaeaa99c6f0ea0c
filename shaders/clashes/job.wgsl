// A job is two parts in a space of their own, whose origin is the middle of the target's box, and in which no point of
// either is farther out than 1. So rounding follows the parts' sizes and not their place, and every slack is a constant.
#include "../meshes/set.wgsl"
#export Part Job

struct PlacedBox { centre: vec3f, axes: mat3x3f }

// A vertex v lies at `linear * (v - origin)`, and the vertices touch every face of the box that `middle` and `axes` make there.
// `extent` is the mesh's own size. No length grows by more than `spread` under `inverse`, which is zero if there is none.
struct Part { linear: mat3x3f, inverse: mat3x3f, axes: mat3x3f, middle: vec3f, extent: f32, origin: vec3f, mesh: u32, spread: f32 }

// Threads share out the walker's tree, and each searches the whole target. The scales are powers of two that take each part
// to the job's space. `outward` is -1 if the target's faces are wound inward, and `width` is 0 if it is closed.
// `walkerIsOneShell` is known only in a search for buried parts.
struct Job {
  offset: vec3f,
  walkerPart: u32,
  targetPart: u32,
  walkerScale: f32,
  targetScale: f32,
  margin: f32,
  tolerance: f32,
  firstThread: u32,
  sharedNodes: u32,
  outward: f32,
  width: f32,
  walkerIsOneShell: u32,
}

// The kernel's `meshQuad` reads the target's set from here on.
const TARGET_SET = 0x80000000u;

// A step is about the work of trying one box.
var<private> stepsLeft: i32;

// `local` brings its mesh's own size to about 1.
struct Placed { mesh: Mesh, origin: vec3f, linear: mat3x3f, shift: vec3f, box: PlacedBox, local: f32 }

fn placedPart(part: Part, firstQuad: u32, scale: f32, shift: vec3f) -> Placed {
  let box = PlacedBox(part.middle * scale + shift, part.axes * scale);
  return Placed(readMesh(firstQuad, part.mesh), part.origin, settledColumns(part.linear * scale), shift, box, unitScale(part.extent));
}

fn placedWalker(job: Job, part: Part) -> Placed { return placedPart(part, 0, job.walkerScale, job.offset); }
fn placedTarget(job: Job, part: Part) -> Placed { return placedPart(part, TARGET_SET, job.targetScale, vec3f(0)); }

fn thrice(point: vec3f) -> mat3x3f { return mat3x3f(point, point, point); }

fn placedFace(part: Placed, face: u32) -> mat3x3f {
  let corners = settledColumns(readFace(part.mesh, face).corners - thrice(part.origin));
  return settledColumns(part.linear * corners + thrice(part.shift));
}

fn placedBox(part: Placed, box: MeshBox) -> PlacedBox {
  return PlacedBox(part.linear * (settled(box.anchor - part.origin) + box.offset) + part.shift, part.linear * box.axes);
}

// Around the boxes of a node's children.
fn boxOfChildren(node: MeshNode) -> MeshBox {
  let isEmpty = node.lo[0] > node.hi[0];
  var lo = vec3f(0);
  var hi = vec3f(0);
#for k in 0..3
  let lows$k = select(node.lo[$k], vec4f(1), isEmpty);
  let highs$k = select(node.hi[$k], vec4f(0), isEmpty);
  lo[$k] = min(smallestOf(lows$k.xyz), lows$k.w);
  hi[$k] = max(largestOf(highs$k.xyz), highs$k.w);
#end
  let offset = node.frame * ((0.5 * (lo + hi) - 0.5) * node.size);
  return MeshBox(node.centre, offset, scaledColumns(node.frame, 0.5 * (hi - lo) * node.size), all(isEmpty));
}

// From the centre to the farthest corner of a box that may be sheared.
fn radiusOfBox(axes: mat3x3f) -> f32 {
  let skew = abs(dot(axes[0], axes[1])) + abs(dot(axes[1], axes[2])) + abs(dot(axes[2], axes[0]));
  return sqrt(dot(axes[0], axes[0]) + dot(axes[1], axes[1]) + dot(axes[2], axes[2]) + 2 * skew);
}
