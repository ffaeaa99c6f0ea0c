// Shares out items among threads: in runs on a software adapter, and side by side on a GPU.
#option CONSECUTIVE: flag

// The items first, first + step, ... up to end.
struct Share { first: u32, end: u32, step: u32 }

fn shareOf(thread: u32, threads: u32, start: u32, end: u32) -> Share {
#if $CONSECUTIVE
  let run = (end - start + threads - 1u) / threads;
  return Share(start + thread * run, min(start + (thread + 1u) * run, end), 1);
#else
  return Share(start + thread, end, threads);
#end
}
