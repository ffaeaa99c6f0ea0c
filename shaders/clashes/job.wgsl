#export Job

// Two placed sections to test against each other. Lengths are scaled so that both lie within 1 of the origin, which is
// the target's centre. `margin` includes all that rounding can lose in placing a corner.
struct Job {
  walkerToJob: mat4x3f,
  targetToJob: mat3x3f,
  margin: f32,
  firstThread: u32,
  walkerFirstBucket: u32,
  walkerBuckets: u32,
  targetFirstBucket: u32,
  targetBuckets: u32,
}
