#export QueryTask

// A ray or a point, by its index, and its filter.
struct QueryTask { query: u32, mask: u32, ignoreGroup: u32, world: u32 }
