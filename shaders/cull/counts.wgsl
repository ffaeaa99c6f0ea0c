#export Counts ViewCounts MAX_VIEWS

const MAX_VIEWS = 32u;

// How many ids a view has, which a user may bind, and how many the views before it have.
struct ViewCounts { @align($BINDING_ALIGNMENT) visible: u32, before: u32 }

// How many ids all views have together, and how many objects there are.
struct Counts { total: u32, objects: u32, views: array<ViewCounts, MAX_VIEWS> }
