// Parameters come through a ring, and a later encode may have taken this one's slot. The commands
// themselves carry the lap of the ring that they were recorded in, so a kernel can tell, and do nothing.
// `lap` must be the first of every kernel's parameters, so each includes its entry point first.
@param lap: u32;
@param threads: u32;
@bind var<uniform> recordedLap: u32;

fn inputsAreFresh() -> bool { return params.lap == recordedLap; }
