#include "../gpu/each-thread.wgsl"
#include "pyramid.wgsl"

// The texel of a level that a thread builds, along with all that lies under it.
fn texelOfThread(thread: u32, level: u32) -> vec2u { return vec2u(thread % sizeOfLevel(level).x, thread / sizeOfLevel(level).x); }

// Builds the levels after `below` up to `top`, under one texel of `top`. The thread reads back only its own writes.
fn reduceUnder(own: vec2u, below: u32, top: u32) {
  for (var level = below + 1u; level <= top; level++) {
    let first = own << vec2u(top - level);
    let end = min((own + 1u) << vec2u(top - level), sizeOfLevel(level));
    let last = sizeOfLevel(level - 1u) - 1u;
    let across = end.x - first.x;
    for (var step = 0u; step < across * (end.y - first.y); step++) {
      let texel = first + vec2u(step % across, step / across);
      let at = texelAt(level - 1u, 2u * texel);
      let next = (min(2u * texel + 1u, last) - 2u * texel) * vec2u(1, last.x + 1u);
      let upper = min(pyramid.texels[at], pyramid.texels[at + next.x]);
      pyramid.texels[texelAt(level, texel)] = min(upper, min(pyramid.texels[at + next.y], pyramid.texels[at + next.y + next.x]));
    }
  }
}
