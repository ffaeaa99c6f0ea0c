// Marks those of a few entries of one batch that must be drawn. `sums` holds the marks, and from `firstSum` on each word's count.
#include "../gpu/each-thread.wgsl"
#include "batches.wgsl"
#include "volume-tests.wgsl"
// Entries that a thread takes: a power of two up to 32.
#option RUN: number
// As for instances.
#option STAGE: word

struct Params { firstSum: u32 }
@bind var<storage> batches: array<Batch>;
@bind var<storage> runs: array<Run>;
@bind var<storage> entries: array<u32>;
@bind var<storage> objects: array<u32>;
@bind var<storage, read_write> sums: array<atomic<u32>>;
// For each object, whether it was hidden when last tested.
@bind var<storage, read_write> wasHidden: array<u32>;
@bind var<uniform> depthView: DepthView;
@bind var<storage> pyramid: Pyramid;
// The triangles of the occluders, and of the objects that they hid.
@bind var<storage, read_write> triangles: array<atomic<u32>, 2>;

const UNMOVED = mat3x4f(vec4f(1, 0, 0, 0), vec4f(0, 1, 0, 0), vec4f(0, 0, 1, 0));

fn columnOf(entry: Entry, model: u32, column: u32) -> vec4u {
  if model != NOTHING {
    let at = entry.own + model + 4u * column;
    return vec4u(entries[at], entries[at + 1u], entries[at + 2u], entries[at + 3u]);
  }
  let at = entry.object * OBJECT_WORDS + 4u * column;
  return vec4u(objects[at], objects[at + 1u], objects[at + 2u], objects[at + 3u]);
}

fn volumeOf(entry: Entry, run: Run, model: u32) -> Volume {
#for k in 0..4
  let column$k = columnOf(entry, model, $k);
#end
  var volume = boxUnder(array(column0.xyz, column1.xyz, column2.xyz, column3.xyz), run.centre, run.half, run.padding);
  let isAffine = all(magnitudeBits(vec3u(column0.w, column1.w, column2.w)) == vec3u(0)) & (column3.w == bitcast<u32>(1f));
  volume.testable &= isAffine & ((run.flags & RUN_HAS_BOX) != 0u);
  return volume;
}

fn main(thread: u32) {
  let first = thread * $RUN;
  if entryAt(first).run == NOTHING { return; }
  let batch = batches[runs[entryAt(first).run].batch];
#if $STAGE == occluders
  if (batch.flags & BATCH_OCCLUDES) == 0u { return; }
#end
  let projection = projectionOf(UNMOVED, 0, batch.view);
  let sides = planesOf(projection, SIDES);
  let ends = planesOf(projection, ENDS);
  var marks = 0u;
  var counted = 0u;
  for (var index = first; index < first + $RUN; index++) {
    let entry = entryAt(index);
    if entry.run == NOTHING { break; }
    let run = runs[entry.run];
    let volume = volumeOf(entry, run, batch.model);
    let isInVolume = volume.testable & ((run.flags & RUN_IS_IN_BOX) != 0u);
    var keeps = !(isInVolume & (isBehind(sides, volume) | isBehind(ends, volume)));
    if keeps && (run.flags & RUN_HAS_SIZES) != 0u { keeps = hasSizeWithin(run.leastSize, run.sizeLimit, UNMOVED, batch.view, volume); }
#if $STAGE == occluders
    keeps &= wasHidden[entry.object] == 0u;
    counted += u32(keeps) * (run.vertexCount / 3u);
#end
#if $STAGE == unhidden
    if keeps {
      keeps = !(isInVolume && (batch.flags & BATCH_MAY_HIDE) != 0u && isHidden(projection, volume));
      wasHidden[entry.object] = u32(!keeps);
      counted += u32(!keeps) * (run.vertexCount / 3u);
    }
#end
    marks |= u32(keeps) << (index % 32u);
  }
#if $STAGE == occluders
  if counted > 0u { atomicAdd(&triangles[0], counted); }
#end
#if $STAGE == unhidden
  if counted > 0u { atomicAdd(&triangles[1], counted); }
#end
  if marks == 0u { return; }
  atomicOr(&sums[first / 32u], marks);
  atomicAdd(&sums[params.firstSum + first / 32u], countOneBits(marks));
}
