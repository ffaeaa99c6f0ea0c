// Reads a matrix and a local volume for each object, and writes its world volume.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/chosen.wgsl"

struct Params { ignoreLastRow: Flag, volumeCount: u32 }
@count var<uniform> objectCount: u32;
@span var<storage> matrices: array<u32>;
@span var<storage> boundsIndex: array<u32>;
@span var<storage> volumes: array<u32>;
@span var<storage, read_write> output: array<u32>;
@bind var<storage, read_write> report: Report;

fn readColumn(at: u32) -> vec4u {
  return vec4u(matrices[at], matrices[at + 1u], matrices[at + 2u], matrices[at + 3u]);
}

// Returns false if there is no valid volume to write.
fn transformObject(object: u32) -> bool {
  var source = object;
  if boundsIndexGiven() { source = boundsIndex[boundsIndexAt(object)]; }
  var result = empty$Kind();
  if source != $FREE_SLOTu {
    if source >= params.volumeCount {
      reportFlag(STATUS_BAD_INDEX);
      return false;
    }
    let at = matricesAt(object);
    let x = readColumn(at);
    let y = readColumn(at + 4u);
    let z = readColumn(at + 8u);
    let w = readColumn(at + 12u);
    let finite = areFinite(x.xyz) & areFinite(y.xyz) & areFinite(z.xyz) & areFinite(w.xyz)
      & areFinite(vec3u(x.w, y.w, z.w)) & areFinite(w.www);
    if !all(finite) { return false; }
    let lastRow = bitcast<vec4f>(vec4u(x.w, y.w, z.w, w.w));
    if params.ignoreLastRow == 0u && any(abs(lastRow - vec4f(0, 0, 0, 1)) > vec4f($AFFINE_TOLERANCE)) { return false; }

    let words = readVolume(source);
    let state = state$Kind(words);
    if state == VOLUME_INVALID { return false; }
    if state == VOLUME_SOLID {
      let m = mat4x3f(bitcast<vec3f>(x.xyz), bitcast<vec3f>(y.xyz), bitcast<vec3f>(z.xyz), bitcast<vec3f>(w.xyz));
      result = store$Kind(transform$Shape(load$Kind(words), m));
      if state$Kind(result) != VOLUME_SOLID { return false; }
    }
  }
  writeVolume(object, result);
  return true;
}

fn main(object: u32) {
  if object >= objectCount() { return; }
  if object == 0u { reportWritten(objectCount()); }
  if !transformObject(object) {
    writeInvalidVolume(object);
    reportInvalid(object);
  }
}
