// Reads a matrix and a local volume for each object, and writes its world volume. If SWEPT, that also holds its image under
// the next matrix, and on the way there.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/chosen.wgsl"
#include "../lib/matrix.wgsl"
#include "turn.wgsl"
#option SWEPT: flag

struct Params { ignoreLastRow: Flag, volumeCount: u32 }
@count var<uniform> objectCount: u32;
@span var<storage> matrices: array<u32>;
@span var<storage> nextMatrices: array<u32>;
@span var<storage> boundsIndex: array<u32>;
@span var<storage> volumes: array<u32>;
@span var<storage, read_write> output: array<u32>;
@bind var<storage, read_write> report: Report;

#for span in matrices nextMatrices
fn placingIn_$span(at: u32) -> CheckedMatrix {
  return checkedMatrix(
#for k in 0 4 8 12
    vec4u($span[at + $k], $span[at + $k + 1], $span[at + $k + 2], $span[at + $k + 3]),
#end
    params.ignoreLastRow != 0u,
  );
}
#end

fn imageOf(words: Packed$Kind, matrix: mat4x3f) -> Packed$Kind { return store$Kind(transform$Shape(load$Kind(words), matrix)); }

#if $SWEPT
// Both ends, and then the poses between. A loop, so that there is one copy of the transform to compile.
fn sweptImageOf(words: Packed$Kind, first: mat4x3f, next: mat4x3f) -> Packed$Kind {
  let turns = !haveSameLinearPart(first, next);
  var turn = Turn();
  turn.steps = 1u;
  if turns { turn = turnBetween(first, next, boundsOf$Shape(load$Kind(words))); }
  var swept: Packed$Kind;
  var matrix = first;
  var turned = WORLD_AXES;
  for (var pose = 0u; pose <= turn.steps; pose++) {
    var image = imageOf(words, matrix);
    if pose > 0u && state$Kind(image) == VOLUME_SOLID { image = store$Kind(enclose$Shape(load$Kind(swept), load$Kind(image))); }
    if state$Kind(image) != VOLUME_SOLID { return image; }
    swept = image;
    matrix = next;
    if pose > 0u && pose < turn.steps {
      turned = turn.step * turned;
      matrix = matrixWithin(turn, pose, turned, first[3], next[3]);
    }
  }
  if turns { swept = store$Kind(grow$Shape(load$Kind(swept), turn.stray)); }
  return swept;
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
      result = sweptImageOf(words, placing.matrix, next.matrix);
#else
      result = imageOf(words, placing.matrix);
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
