// Draws the visible objects, the edges of their volumes, and the camera's frustum.
// outlines.ts declares DrawnVolume, DRAWN_WORDS and outlinePoint for the chosen kind.
struct View { viewProjection: mat4x4f, frustumToWorld: mat4x4f }

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> matrices: array<mat4x4f>;
// 1 for an object that overlaps another, and 2 for the one under the pointer.
@group(0) @binding(2) var<storage> overlapping: array<u32>;
@group(0) @binding(3) var<storage> volumes: array<DrawnVolume>;
// The normals of a volume's slabs, and then the same reversed.
@group(0) @binding(4) var<storage> normals: array<vec4f>;

struct Point { @builtin(position) clip: vec4f, @location(0) world: vec3f, @location(1) colour: vec3f }

fn pointAt(world: vec3f, colour: vec3f) -> Point { return Point(view.viewProjection * vec4f(world, 1), world, colour); }

@vertex fn solid(@location(0) position: vec3f, @location(1) id: u32) -> Point {
  let colour = select(vec3f(0.42, 0.58, 0.86), vec3f(1, 0.48, 0.27), overlapping[id] != 0u);
  return pointAt((matrices[id] * vec4f(position, 1)).xyz, select(colour, vec3f(1.2), overlapping[id] == 2u));
}

@fragment fn lit(point: Point) -> @location(0) vec4f {
  let normal = normalize(cross(normalize(dpdy(point.world)), normalize(dpdx(point.world))));
  return vec4f(point.colour * (0.62 + 0.38 * dot(normal, normalize(vec3f(0.4, 1, 0.5)))), 1);
}

// One end of one of a box's twelve edges.
fn cornerOfEdge(vertex: u32) -> u32 {
  let corner = vertex % 8u;
  return ((corner | (corner << 3u)) >> (vertex / 8u)) & 7u;
}

fn outlineObb(box: Obb, vertex: u32) -> vec3f { return obbCorner(box, cornerOfEdge(vertex)); }

fn outlineAabb(box: Aabb, vertex: u32) -> vec3f {
  return select(box.lo, box.hi, (vec3u(cornerOfEdge(vertex)) & vec3u(1, 2, 4)) != vec3u(0));
}

fn outlineSphere(sphere: Sphere, vertex: u32) -> vec3f {
  let angle = f32((vertex % 48u + 1u) / 2u) * radians(15.0);
  let p = vec3f(cos(angle), sin(angle), 0) * sphere.radius;
  return sphere.centre + select(select(p, p.yzx, vertex >= 48u), p.zxy, vertex >= 96u);
}

// Each two faces have a line in common. What the other faces leave of it is an edge, or nothing.
fn outlineSlabs(id: u32, vertex: u32) -> vec3f {
  let first = (vertex / 2u) / (DRAWN_WORDS / 2);
  let second = (first + 1u + (vertex / 2u) % (DRAWN_WORDS / 2)) % DRAWN_WORDS;
  let a = face(id, first);
  let b = face(id, second);
  let along = cross(a.xyz, b.xyz);
  let start = intersectPlanes(a, b, vec4f(along, 0));
  var span = vec2f(-1e30, 1e30);
  for (var k = 0u; k < DRAWN_WORDS; k++) {
    let plane = face(id, k);
    let slope = dot(plane.xyz, along);
    let height = dot(plane, vec4f(start.point, 1));
    if slope > 0 { span.x = max(span.x, -height / slope); }
    if slope < 0 { span.y = min(span.y, -height / slope); }
    if slope == 0 && k != first && k != second && height < 0 { span.y = -2e30; }
  }
  return select(vec3f(0), start.point + along * span[vertex % 2u], start.found && span.x < span.y);
}

fn face(id: u32, k: u32) -> vec4f { return vec4f(normals[k].xyz, normals[k].w * bitcast<f32>(volumes[id][k])); }

@vertex fn outline(@builtin(vertex_index) vertex: u32, @location(1) id: u32) -> Point {
  let colour = select(vec3f(0.3, 0.75, 0.6), vec3f(1, 0.75, 0.45), overlapping[id] != 0u);
  return pointAt(outlinePoint(id, vertex), colour);
}

@vertex fn frustum(@builtin(vertex_index) vertex: u32) -> Point {
  let clip = view.frustumToWorld * vec4f(outlineAabb(Aabb(vec3f(-1, -1, 0), vec3f(1)), vertex), 1);
  return pointAt(clip.xyz / clip.w, vec3f(1, 0.95, 0.7));
}

@fragment fn unlit(point: Point) -> @location(0) vec4f { return vec4f(point.colour, 1); }
