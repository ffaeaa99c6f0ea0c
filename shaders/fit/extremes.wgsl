// Minima and maxima of finite floats, for hot loops. A software adapter spends most of min() and max()
// on looking for NaN.
#each n 3 4
fn lesser$n(a: vec$n<f32>, b: vec$n<f32>) -> vec$n<f32> { if $COOPERATIVE { return min(a, b); } return select(a, b, b < a); }
fn greater$n(a: vec$n<f32>, b: vec$n<f32>) -> vec$n<f32> { if $COOPERATIVE { return max(a, b); } return select(a, b, b > a); }
#end
