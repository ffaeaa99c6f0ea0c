#export QueryTask Find

// A ray or a point, by its index, and its filter.
struct QueryTask { query: u32, mask: u32, ignoreGroup: u32, world: u32 }

// What a search of parts leaves for each place in its answer: a part, a face of its mesh, and the bits of the distance.
struct Find { id: u32, face: u32, distance: u32 }
