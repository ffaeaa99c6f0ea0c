// How many items there are: a number from the host, lowered by one that the GPU may have written.
@param count: u32;
@bind var<uniform> liveCount: u32;

fn itemCount() -> u32 { return min(params.count, liveCount); }
