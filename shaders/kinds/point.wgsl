#include "sphere.wgsl"

alias PackedPoint = array<u32, 3>;
alias Point = vec3f;

fn loadPoint(w: PackedPoint) -> Point { return floatsOf(w[0], w[1], w[2]); }

fn statePoint(w: PackedPoint) -> u32 { return finiteState(magnitudesOf(loadPoint(w)), w[0]); }
fn isSolidPoint(w: PackedPoint) -> bool { return statePoint(w) == VOLUME_SOLID; }

fn storePoint(point: Point) -> PackedPoint {
  let w = bitcast<vec3u>(point);
  return PackedPoint(w.x, w.y, w.z);
}

fn emptyPoint() -> PackedPoint { return PackedPoint(INFINITY_BITS, 0, 0); }

fn boundsOfPoint(point: Point) -> Bounds { return Bounds(orderKeys(point), orderKeys(point)); }
fn hullOfPoint(point: Point) -> Hull { return hullOfSphere(Sphere(point, 0)); }

// A point cannot grow to hold its exact image, so it is only rounded.
fn transformPoint(point: Point, m: mat4x3f) -> Point {
  let image = roundedImage(point, m);
  return spoiltIf(image.overflows, image.position);
}

fn behindPoint(point: Point, plane: vec4f) -> bool { return behindSphere(Sphere(point, 0), plane); }
fn liesOffEdgesPoint(point: Point, view: u32) -> bool { return false; }
