// Space-filling curves through a grid of 10 bits an axis.

fn interleave(cell: vec3u) -> u32 {
  var v = (cell | (cell << vec3u(16))) & vec3u(0x030000ff);
  v = (v | (v << vec3u(8))) & vec3u(0x0300f00f);
  v = (v | (v << vec3u(4))) & vec3u(0x030c30c3);
  v = (v | (v << vec3u(2))) & vec3u(0x09249249);
  return (v.x << 2u) | (v.y << 1u) | v.z;
}

// After Skilling (2004): undo each level's reflection and rotation, then read the bits as a Gray code.
fn hilbertIndex(cell: vec3u) -> u32 {
  var c = cell;
#for level in 0..9
  {
    const bit = 1u << (9u - $level);
    c.x ^= select(0u, bit - 1u, (c.x & bit) != 0u);
#for axis in y z
    {
      let reflect = select(0u, bit - 1u, (c.$axis & bit) != 0u);
      let exchange = (c.x ^ c.$axis) & ((bit - 1u) ^ reflect);
      c.x ^= reflect | exchange;
      c.$axis ^= exchange;
    }
#end
  }
#end
  var index = interleave(c);
#for shift in 1 2 4 8 16
  index ^= index >> $shift;
#end
  return index;
}
