// The culler keeps a bit for each object and view, in words of 32, view after view.
#include "../sort/prefix.wgsl"

@param wordsPerView: u32;
@bind var<storage> marks: array<u32>;
@bind var<storage> sums: array<u32>;

fn visibleBeforeView(view: u32) -> u32 { return sumBefore(view * params.wordsPerView); }
