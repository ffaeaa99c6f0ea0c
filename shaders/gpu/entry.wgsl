// What every entry point shares.
#option WORKGROUP: number

const LANES = $WORKGROUPu;

// A long dispatch is folded into rows.
fn groupIndex(group: vec3u, groups: vec3u) -> u32 { return group.y * groups.x + group.x; }

// Parameters come through a ring, and a later encode may have taken this one's slot. The commands
// themselves carry the lap of the ring that they were recorded in, so a kernel can tell, and do nothing.
fn inputsAreFresh() -> bool { return params.lap == recordedLap; }
