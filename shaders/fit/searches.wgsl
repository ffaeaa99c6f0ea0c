// Several searches run side by side for each mesh, from different starts.
const SEARCHES = $SEARCHESu;

struct Search { u: vec3f, cost: f32, v: vec3f }

@bind var<storage, read_write> searches: array<Search>;

fn axesOf(search: Search) -> mat3x3f { return mat3x3f(search.u, search.v, cross(search.u, search.v)); }
