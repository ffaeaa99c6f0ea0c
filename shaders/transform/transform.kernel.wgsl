// Reads a matrix and a local volume for each object, and writes its world volume. If SWEPT, that also holds its image under
// the next matrix.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/chosen.wgsl"
#option SWEPT: flag

struct Params { ignoreLastRow: Flag, volumeCount: u32 }
@count var<uniform> objectCount: u32;
@span var<storage> matrices: array<u32>;
@span var<storage> nextMatrices: array<u32>;
@span var<storage> boundsIndex: array<u32>;
@span var<storage> volumes: array<u32>;
@span var<storage, read_write> output: array<u32>;
@bind var<storage, read_write> report: Report;

struct Placing { valid: bool, matrix: mat4x3f }

fn placingOf(x: vec4u, y: vec4u, z: vec4u, w: vec4u) -> Placing {
  let finite = areFinite(x.xyz) & areFinite(y.xyz) & areFinite(z.xyz) & areFinite(w.xyz)
    & areFinite(vec3u(x.w, y.w, z.w)) & areFinite(w.www);
  let lastRow = bitcast<vec4f>(vec4u(x.w, y.w, z.w, w.w));
  let isAffine = (params.ignoreLastRow != 0u) | all(abs(lastRow - vec4f(0, 0, 0, 1)) <= vec4f($AFFINE_TOLERANCE));
  return Placing(all(finite) & isAffine, mat4x3f(bitcast<vec3f>(x.xyz), bitcast<vec3f>(y.xyz), bitcast<vec3f>(z.xyz), bitcast<vec3f>(w.xyz)));
}

#for span in matrices nextMatrices
fn placingIn_$span(at: u32) -> Placing {
  return placingOf(
#for k in 0 4 8 12
    vec4u($span[at + $k], $span[at + $k + 1], $span[at + $k + 2], $span[at + $k + 3]),
#end
  );
}
#end

fn imageOf(words: Packed$Kind, placing: Placing) -> Packed$Kind { return store$Kind(transform$Shape(load$Kind(words), placing.matrix)); }

#if $SWEPT
// A loop, so that there is one copy of the transform to compile.
fn sweptImageOf(words: Packed$Kind, first: Placing, next: Placing) -> Packed$Kind {
  var earlier: Packed$Kind;
  var later: Packed$Kind;
  var placing = first;
  for (var end = 0; end < 2; end++) {
    earlier = later;
    later = imageOf(words, placing);
    if state$Kind(later) != VOLUME_SOLID { return later; }
    placing = next;
  }
  return store$Kind(enclose$Shape(load$Kind(earlier), load$Kind(later)));
}
#end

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
    let placing = placingIn_matrices(matricesAt(object));
    if !placing.valid { return false; }
#if $SWEPT
    let next = placingIn_nextMatrices(nextMatricesAt(object));
    if !next.valid { return false; }
#end

    let words = readVolume(source);
    let state = state$Kind(words);
    if state == VOLUME_INVALID { return false; }
    if state == VOLUME_SOLID {
#if $SWEPT
      result = sweptImageOf(words, placing, next);
#else
      result = imageOf(words, placing);
#end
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
