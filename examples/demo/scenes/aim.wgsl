// Spreads rays around the pointer as a sunflower does its seeds. The first goes through the pointer itself.
struct Beam { clipToWorld: mat4x4f, pointer: vec2f, spread: vec2f }

@group(0) @binding(0) var<uniform> beam: Beam;
@group(0) @binding(1) var<storage, read_write> rays: array<Ray>;

fn unproject(place: vec2f, depth: f32) -> vec3f {
  let world = beam.clipToWorld * vec4f(place, depth, 1);
  return world.xyz / world.w;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn aim(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&rays) { return; }
  // Whole turns of the golden angle wrap away in integers, which keeps it exact for a million rays.
  let angle = f32(id.x * 0x9e3779b9u) * 0x1p-32f * radians(360.0);
  let place = beam.pointer + beam.spread * sqrt(f32(id.x) / f32(arrayLength(&rays))) * vec2f(cos(angle), sin(angle));
  let near = unproject(place, 1);
  let toFar = unproject(place, 0) - near;
  rays[id.x] = Ray(near, 0, normalize(toFar), length(toFar));
}
