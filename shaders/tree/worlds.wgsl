// A tree's leaves are sorted by world first, so each node has a range of worlds, and a walk skips those of others.
#export WORLD_QUADS

// Worlds as they are sorted. Those out of range share a rank. What is in every world comes last: a leaf looks only at
// later ones, so a shared level need not try the worlds one by one.
const BAD_RANK = $MAX_WORLDSu;
const EVERY_RANK = $EVERY_WORLDu;
const RANK_BITS = 21u;
fn rankOf(world: u32) -> u32 { return select(min(world, BAD_RANK), EVERY_RANK, world == $EVERY_WORLDu); }

// The least and the greatest rank.
alias Ranks = vec2u;
const NO_RANKS = Ranks(0xffffffff, 0);
fn uniteRanks(a: Ranks, b: Ranks) -> Ranks { return Ranks(min(a.x, b.x), max(a.y, b.y)); }
fn shareAWorld(a: Ranks, b: Ranks) -> bool { return (max(a.y, b.y) == EVERY_RANK) | ((a.x <= b.y) & (b.x <= a.y)); }

// A table of worlds starts each bucket's entry with a quad for the ranks of the bucket and of the branch with its index.
fn entryOfNode(link: u32) -> u32 { return (link - 1u) / 2u; }
fn ranksOfNode(quad: vec4u, link: u32) -> Ranks { return select(quad.zw, quad.xy, link % 2u == 1u); }
// A shared tree holds a table whose entries go on with the rank of each leaf.
const WORLD_QUADS = 2u;
