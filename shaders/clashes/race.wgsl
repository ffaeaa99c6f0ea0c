#export RACE_HEADER_BYTES Find

// What the threads of a search share: the steps that they have taken in this submit, how many have more to do, and for
// each job the complement of its earliest thread with a find or, in a search for the gap, of the least gap's bits.
struct Race { steps: atomic<u32>, paused: atomic<u32>, leads: array<atomic<u32>> }
const RACE_HEADER_BYTES = 8u;

// Two faces, as the trees number them. Their gap is known only in a search for it.
struct Find { walkerFace: u32, targetFace: u32, gap: f32, isDoubtful: u32 }
const NO_FIND = 0xffffffffu;
