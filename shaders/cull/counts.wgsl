#export Counts ViewCounts MAX_VIEWS

const MAX_VIEWS = 32u;

// How many ids a view has, and how many the views before it have. A user may bind `visible`, so the sizes here put each
// at a multiple of 256 bytes.
struct ViewCounts { @size(252) visible: u32, before: u32 }

// How many ids all views have together, and how many objects there are.
struct Counts { @size(252) total: u32, objects: u32, views: array<ViewCounts, MAX_VIEWS> }
