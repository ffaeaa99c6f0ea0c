// The meshes that need another round, in any order. `unfinished` starts with each round's indirect arguments, a
// team for each mesh, and the number of meshes; the list follows.
#export ROUND_WORDS FIRST_UNFINISHED

const MOST_ROUNDS = 4u;
const ROUND_WORDS = 4u;
const FIRST_UNFINISHED = MOST_ROUNDS * ROUND_WORDS;

fn unfinishedCountAt(round: u32) -> u32 { return round * ROUND_WORDS + 3u; }
