// Drifts and spins each object about a home that its id decides.
struct Clock { time: f32, radius: f32 }

@group(0) @binding(0) var<uniform> clock: Clock;
@group(0) @binding(1) var<storage, read_write> matrices: array<mat4x4f>;

fn random(seed: u32) -> vec3f {
  var v = vec3u(3u * seed, 3u * seed + 1u, 3u * seed + 2u) * 0x9e3779b9u;
  v = (v ^ (v >> vec3u(16))) * 0x85ebca6bu;
  v = (v ^ (v >> vec3u(13))) * 0xc2b2ae35u;
  return vec3f(bitcast<vec3i>(v ^ (v >> vec3u(16)))) * 0x1p-31f;
}

fn turn(v: vec3f, axis: vec3f, angle: f32) -> vec3f {
  return mix(axis * dot(axis, v), v, cos(angle)) + cross(axis, v) * sin(angle);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn moveObjects(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&matrices) { return; }
  let phase = random(3u * id.x + 1u);
  let place = random(3u * id.x + 3u) * clock.radius * vec3f(1, 0.4, 1) + 1.5 * sin(3 * phase + 0.5 * clock.time * phase.yzx);
  let axis = normalize(random(3u * id.x + 2u));
  let angle = 9 * phase.x + clock.time * phase.y;
  let x = normalize(turn(vec3f(1, 0, 0), axis, angle));
  let z = normalize(cross(x, turn(vec3f(0, 1, 0), axis, angle)));
  matrices[id.x] = mat4x4f(vec4f(x, 0), vec4f(cross(z, x), 0), vec4f(z, 0), vec4f(place, 1));
}
