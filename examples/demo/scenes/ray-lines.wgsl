// Makes lines of a few of the rays, each as far as its hit.
@group(0) @binding(0) var<storage> rays: array<Ray>;
@group(0) @binding(1) var<storage> distances: array<f32>;
@group(0) @binding(2) var<storage, read_write> lines: array<array<f32, 6>>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn rayLines(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&lines) { return; }
  let index = id.x * (arrayLength(&rays) / arrayLength(&lines));
  let ray = rays[index];
  let end = ray.origin + ray.direction * min(distances[index], ray.tMax);
  lines[id.x] = array(ray.origin.x, ray.origin.y, ray.origin.z, end.x, end.y, end.z);
}
