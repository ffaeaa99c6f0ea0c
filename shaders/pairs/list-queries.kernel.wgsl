// Lists the objects that will search another set's tree, in sorted order if there is one, with their tags.
#include "../gpu/each-thread.wgsl"
#include "../gpu/report.wgsl"
#include "../kinds/chosen.wgsl"
#include "../tree/tags.wgsl"

// Objects that have a tree of their own were reported when it was built.
struct Params { sorted: Flag, reports: Flag }
@count var<uniform> queryCount: u32;
@bind var<storage> entries: array<vec2u>;
@span var<storage> volumes: array<u32>;
@span var<storage> filters: array<u32>;
@span var<storage> groups: array<u32>;
@bind var<storage, read_write> worklist: array<vec2u>;
@bind var<storage, read_write> report: Report;

fn main(query: u32) {
  if query >= queryCount() { return; }
  var id = query;
  if params.sorted != 0u { id = entries[query].y; }
  let state = state$Kind(readVolume(id));
  if state == VOLUME_INVALID && params.reports != 0u { reportInvalid(id); }
  let tag = readTag(id);
  worklist[2u * query] = vec2u(select($FREE_SLOTu, id, state == VOLUME_SOLID), tag.group);
  worklist[2u * query + 1u] = vec2u(tag.categories, tag.mask);
}
