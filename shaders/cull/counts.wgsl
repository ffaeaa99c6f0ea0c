#export Counts MAX_VIEWS

const MAX_VIEWS = 32u;

// How many ids all views have together, how many objects there are, and for each view how many ids it has and how
// many the views before it have.
struct Counts { total: u32, objects: u32, visible: array<u32, MAX_VIEWS>, before: array<u32, MAX_VIEWS> }
