// Finds out whether one part has a triangle that meets a frustum. A walk that grows long notes its place, and goes on from
// there in the next dispatch.
#include "../gpu/each-thread.wgsl"
#include "../meshes/view.wgsl"
#export SELECTED PASSED_OVER

// The planes have unit normals that point inward, and are relative to `viewer`.
struct Params { mostSteps: u32, viewer: vec4f, left: vec4f, right: vec4f, bottom: vec4f, top: vec4f, front: vec4f, back: vec4f }
@bind var<storage> meshes: array<vec4u>;
@bind var<storage> matrices: array<mat4x4f>;
@bind var<storage> meshIndex: array<u32>;
@bind var<storage, read_write> places: array<u32>;

// The places at which a walk has ended. The second is NO_PLACE.
const SELECTED = 0xfffffffeu;
const PASSED_OVER = 0xffffffffu;

fn meshQuad(at: u32) -> vec4u { return meshes[at]; }

// Three planes, in a view's units. Their normals are the columns.
struct Planes { normals: mat3x3f, offsets: vec3f }

fn planesIn(view: PartView, a: vec4f, b: vec4f, c: vec4f) -> Planes {
  // No part reaches this far.
  let far = vec3f(256 * inverseOfScale(view.scale));
  return Planes(mat3x3f(a.xyz, b.xyz, c.xyz), settled(clamp(shrunk(vec3f(a.w, b.w, c.w)), -far, far)) * view.scale);
}

// A column for each corner, and a row for each plane. Rounding errs toward the inside.
fn heightsOver(planes: Planes, corners: mat3x3f, blur: f32) -> mat3x3f {
  let offsets = planes.offsets + blur;
  return transpose(planes.normals) * corners + mat3x3f(offsets, offsets, offsets);
}

// The shares of a segment between which it is over three planes, given the heights of its ends.
fn sharesOver(start: vec3f, end: vec3f) -> vec2f {
  let crossing = abs(start) / (abs(start) + abs(end) + TINY_LENGTH);
  let enter = select(vec3f(0), select(crossing, vec3f(2), end < vec3f(0)), start < vec3f(0));
  return vec2f(largestOf(enter), smallestOf(select(vec3f(1), crossing, end < vec3f(0))));
}

// Whether any of the segment in which a plane cuts a triangle is inside. `heights` are the corners' over that plane. The cut
// is made a little inside it, so that the plane itself does not rule the segment out.
fn isCutInside(heights: vec3f, lower: mat3x3f, upper: mat3x3f) -> bool {
  let isUnder = heights < vec3f(0);
  let isAlone = vec3f((isUnder != isUnder.yzx) & (isUnder != isUnder.zxy));
  let own = abs(dot(heights, isAlone));
  let shares = own / (own + abs(heights) + TINY_LENGTH);
  let start = mix(isAlone, isAlone.yzx, dot(shares, isAlone.yzx));
  let end = mix(isAlone, isAlone.zxy, dot(shares, isAlone.zxy));
  let first = sharesOver(lower * start, lower * end);
  let second = sharesOver(upper * start, upper * end);
  return any(isUnder) & !all(isUnder) & (max(first.x, second.x) <= min(first.y, second.y));
}

// What a triangle shares with the frustum has a corner of the triangle, or one on a plane.
fn meetsFace(view: PartView, sides: array<Planes, 2>, face: Face) -> bool {
  let corners = seenCorners(view, face.corners);
  let blur = blurWithin(view, reachOfCorners(fromAnchor(view, face.corners)));
  let lower = heightsOver(sides[0], corners, 2 * blur);
  let upper = heightsOver(sides[1], corners, 2 * blur);
  var meets = false;
#for k in 0..3
  meets |= all(min(lower[$k], upper[$k]) >= vec3f(0));
  meets |= isCutInside(transpose(lower)[$k] - blur, lower, upper) | isCutInside(transpose(upper)[$k] - blur, lower, upper);
#end
  return meets & face.isValid;
}

// The least, over the planes, of the box's lowest height and of its highest.
fn heightsOfBox(view: PartView, sides: array<Planes, 2>, box: MeshBox) -> vec2f {
  let offset = settled(box.anchor - view.anchor) + box.offset;
  let centre = view.linear * offset + view.shift;
  let axes = view.linear * box.axes;
  let blur = 4 * blurWithin(view, abs(offset) + abs(box.offset) + halfSpan(box.axes));
  var least = vec2f(LARGEST_FLOAT);
#for k in 0..2
  {
    let heights = centre * sides[$k].normals + sides[$k].offsets;
    let reach = halfSpan(transpose(sides[$k].normals) * axes);
    least = min(least, vec2f(smallestOf(heights - reach), smallestOf(heights + reach) + blur));
  }
#end
  return least;
}

fn main(part: u32) {
  var place = select(places[part], PASSED_OVER, meshIndex[part] == $FREE_SLOTu);
  if place < SELECTED {
    let mesh = readMesh(0, meshIndex[part]);
    let matrix = matrices[part];
    let affine = mat4x3f(matrix[0].xyz, matrix[1].xyz, matrix[2].xyz, matrix[3].xyz);
    let view = viewOf(mesh, cubeAround(boxOfMesh(mesh)), affine, params.viewer.xyz);
    let sides = array(planesIn(view, params.left, params.bottom, params.front), planesIn(view, params.right, params.top, params.back));
    if heightsOfBox(view, sides, boxOfMesh(mesh)).y < 0 { place = PASSED_OVER; }
    for (var step = 0u; (step < params.mostSteps) & (place < SELECTED); step++) {
      let box = boxAtPlace(mesh, place);
      let link = linkAtPlace(mesh, place);
      let heights = heightsOfBox(view, sides, box);
      let mayMeet = !box.isEmpty & (heights.y >= 0);
      var meets = mayMeet & (heights.x >= 0);
      let faces = select(0u, faceCountOfLeaf(link), mayMeet & isLeafLink(link));
      for (var k = 0u; (k < faces) & !meets; k++) { meets = meetsFace(view, sides, readFace(mesh, firstFaceOfLeaf(link) + k)); }
      if meets { place = SELECTED; } else if mayMeet & !isLeafLink(link) { place = firstPlaceUnder(link); } else { place = placeAfter(mesh, place); }
    }
  }
  places[part] = place;
}
