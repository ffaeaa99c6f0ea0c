#include "../kinds/all.wgsl"

@span var<storage> volumes;

fn readVolume(index: u32) -> Packed$Kind {
  let at = volumesAt(index);
  return Packed$Kind(
#repeat word $WORDS
    volumes[at + $word],
#end
  );
}
