#export RACE_HEADER_BYTES

// What the threads of a search share: the steps that they have taken in this submit, how many have more to do, and for
// each job the complement of its earliest thread with a clash.
struct Race { steps: atomic<u32>, paused: atomic<u32>, winners: array<atomic<u32>> }
const RACE_HEADER_BYTES = 8u;
