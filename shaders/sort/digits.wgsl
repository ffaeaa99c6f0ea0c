// A stable radix sort of (key, value) entries moves them once for each digit. Each tile of entries first counts its
// digits, and from all the counts learns where its share of each digit goes.
#export DIGIT_BITS DIGITS LEAST_TILE ALONE_TILES TOGETHER_TILES TILES_IN_A_BAND UNBANDED_ENTRIES

const DIGIT_BITS = 8u;
const DIGITS = 1u << DIGIT_BITS;
const LEAST_TILE = 1024u;
// The most tiles, where a thread sorts each, and where a workgroup does.
const ALONE_TILES = 64u;
const TOGETHER_TILES = 1024u;
// A workgroup adds up the other tiles' counts by itself. Past this many entries, bands of tiles are added up first.
const UNBANDED_ENTRIES = 64u * 2u * LEAST_TILE;
const TILES_IN_A_BAND = 32u;

fn digitOf(key: u32, shift: u32) -> u32 { return (key >> shift) & (DIGITS - 1u); }

struct Tiling { tiles: u32, size: u32 }

fn tilingAlone(count: u32) -> Tiling {
  let tiles = clamp((count + LEAST_TILE - 1u) / LEAST_TILE, 1u, ALONE_TILES);
  return Tiling(tiles, (count + tiles - 1u) / tiles);
}

// The size is a power of two, so that finding an entry's tile takes no division.
fn tilingTogether(count: u32) -> Tiling {
  let least = select(LEAST_TILE, 2u * LEAST_TILE, count > UNBANDED_ENTRIES / 2u);
  let size = max(least, 2u << firstLeadingBit(((max(count, 1u) - 1u) / TOGETHER_TILES) | 1u));
  return Tiling((count + size - 1u) / size, size);
}
