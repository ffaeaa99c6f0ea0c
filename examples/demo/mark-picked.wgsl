// Marks the object that the ray hit, if any.
@group(0) @binding(0) var<storage> picked: u32;
@group(0) @binding(1) var<storage, read_write> overlapping: array<u32>;

@compute @workgroup_size(1) fn markPicked() {
  if picked < arrayLength(&overlapping) { overlapping[picked] = 2u; }
}
