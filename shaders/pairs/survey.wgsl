// A sample of the objects, from which the sort's grid is drawn. The scene's bounds would not do: one
// far outlier would put everything else in one cell.

const SAMPLES = $MAX_SAMPLESu;
const HASH_SLOTS = $HASH_SLOTSu;

struct Sample {
  // w is the largest half-size, or -1 for an empty or invalid object.
  centre: vec4f,
  halfSize: vec3f,
}

struct Survey {
  solidSamples: u32,
  medianSize: f32,
  collisions: atomic<u32>,
  // The length of each axis of the grid, before scaling.
  lengths: array<f32, 3>,
  samples: array<Sample, SAMPLES>,
  // For each axis in turn: the sampled centres ascending, their half-sizes, and their places on the grid.
  knots: array<f32, 3 * SAMPLES>,
  knotSizes: array<f32, 3 * SAMPLES>,
  knotPlaces: array<f32, 3 * SAMPLES>,
  // A hash table of cells, to tell whether they are crowded.
  cellCounts: array<atomic<u32>, HASH_SLOTS>,
}

@param samples: u32;
@bind var<storage, read_write> survey: Survey;
