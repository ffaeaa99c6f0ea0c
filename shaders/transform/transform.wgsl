// Reads a matrix and a local volume for each object, and writes its world volume.
#include "../gpu/each-thread.wgsl"
#include "../gpu/count.wgsl"
#include "../gpu/report.wgsl"
#include "../gpu/read-volume.wgsl"
#include "../gpu/write-volume.wgsl"
#include "../lib/transform.wgsl"

@param indexed: u32;
@param ignoreLastRow: u32;
@param volumeCount: u32;
@span var<storage> matrices;
@span var<storage> boundsIndex;

fn readColumn(at: u32) -> vec4u {
  return vec4u(matrices[at], matrices[at + 1u], matrices[at + 2u], matrices[at + 3u]);
}

// Returns false if there is no valid volume to write.
fn transformObject(object: u32) -> bool {
  var source = object;
  if params.indexed != 0u { source = boundsIndex[boundsIndexAt(object)]; }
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
  if object >= itemCount() { return; }
  if object == 0u { reportWritten(itemCount()); }
  if !transformObject(object) {
    writeInvalidVolume(object);
    reportInvalid(object);
  }
}
