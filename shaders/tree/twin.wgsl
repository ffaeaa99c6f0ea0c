// A tree that is sorted by world is of no help to a query in every world, which would have to try them one by one. So it
// has a twin: the same objects, sorted by place alone. A search runs once on each, and skips the other's queries.
#export SKIPS_NONE SKIPS_ONE_WORLD SKIPS_EVERY_WORLD

const SKIPS_NONE = 0u;
const SKIPS_ONE_WORLD = 1u;
const SKIPS_EVERY_WORLD = 2u;

// Marks a leaf or a bucket as the twin's.
const IN_TWIN = 0x40000000u;

fn skipsWorld(skips: u32, world: u32) -> bool { return skips == select(SKIPS_ONE_WORLD, SKIPS_EVERY_WORLD, world == $EVERY_WORLDu); }
