// Always 0, but the compiler cannot know.
@param zero: u32;

// Stops the compiler from merging the arithmetic before this point with the arithmetic after it.
fn settled(v: vec3f) -> vec3f { return bitcast<vec3f>(bitcast<vec3u>(v) ^ vec3u(params.zero)); }
