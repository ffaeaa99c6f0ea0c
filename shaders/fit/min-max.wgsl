// Minima and maxima of finite floats, for hot loops. A software adapter spends most of min() and max()
// on looking for NaN.
#option COOPERATIVE: flag

#for n in 3 4
#if $COOPERATIVE
fn lesser$n(a: vec$n<f32>, b: vec$n<f32>) -> vec$n<f32> { return min(a, b); }
fn greater$n(a: vec$n<f32>, b: vec$n<f32>) -> vec$n<f32> { return max(a, b); }
#else
fn lesser$n(a: vec$n<f32>, b: vec$n<f32>) -> vec$n<f32> { return select(a, b, b < a); }
fn greater$n(a: vec$n<f32>, b: vec$n<f32>) -> vec$n<f32> { return select(a, b, b > a); }
#end
#end
