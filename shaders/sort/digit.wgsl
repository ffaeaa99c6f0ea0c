// One pass of a stable radix sort on entries of (key, value). Tiles count their digits into
// sums[digit * tiles + tile]; once scanned, that is where each tile's share of each digit goes.
#include "../gpu/count.wgsl"

@param shift: u32;
@param tiles: u32;
@param tileSize: u32;
@bind var<storage> entries: array<vec2u>;

const DIGITS = 1u << $DIGIT_BITS;

fn digitOf(key: u32) -> u32 { return (key >> params.shift) & (DIGITS - 1u); }
fn tileEnd(tile: u32) -> u32 { return min((tile + 1u) * params.tileSize, itemCount()); }
