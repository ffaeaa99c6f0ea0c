// The generalised winding number of a placed mesh about its viewer, in the world's space. A node that is far enough
// counts as one small patch with its faces' area (Barill and others, 2018).
#include "view.wgsl"

// A node is far from this many radii on, if its area times its radius is also under so much of the distance cubed. The
// second keeps the error small where a node holds many layers.
const FAR_RADII = 2f;
const FAR_MOMENT = 0.2f;
const WHOLE_SPHERE = 12.566370614359172;

// How a view changes areas, and the most that it stretches a length and an area. Those are in lengths times `local`.
struct Wrapping { cofactors: mat3x3f, stretch: f32, areaStretch: f32 }

fn mostStretch(m: mat3x3f) -> f32 { return sqrt(largestOf(halfSpan(transpose(m) * m)) + 1e-36); }

fn wrappingOf(view: PartView) -> Wrapping {
  let linear = settledColumns(view.linear * inverseOfScale(view.local));
  let cofactors = cofactorsOf(linear);
  return Wrapping(cofactors, mostStretch(linear), mostStretch(cofactors));
}

struct FarWinding { isFar: bool, winding: f32 }

fn farWinding(view: PartView, wrapping: Wrapping, moments: AreaMoments) -> FarWinding {
  let way = directionAndLength(view.linear * settled(moments.middle - view.anchor) + view.shift);
  let nearness = 1 / max(way.w, 1e-15);
  let radius = settledScalar(moments.radius * view.local) * wrapping.stretch * nearness;
  let areas = bitcast<vec4f>(bitcast<vec4u>(vec4f(moments.vector, moments.area) * view.local)) * view.local;
  let isFar = (way.w > 1e-15) & (FAR_RADII * radius < 1) & (areas.w * wrapping.areaStretch * nearness * nearness * radius < FAR_MOMENT);
  return FarWinding(isFar, dot(wrapping.cofactors * areas.xyz, way.xyz) * nearness * nearness * (1 / WHOLE_SPHERE));
}

// Of a triangle about the origin, after Van Oosterom and Strackee (1983). Sums with the corner that lies opposite the other
// two keep their digits beside a long, thin triangle.
fn triangleWinding(corners: mat3x3f) -> f32 {
  let a = directionAndLength(corners[0]).xyz;
  let b = directionAndLength(corners[1]).xyz;
  let c = directionAndLength(corners[2]).xyz;
  let cosines = vec3f(dot(b, c), dot(c, a), dot(a, b));
  let isFirst = cosines.x >= max(cosines.y, cosines.z);
  let isSecond = cosines.y >= cosines.z;
  let apart = select(select(c, b, isSecond), a, isFirst);
  let u = settled(apart + select(select(a, c, isSecond), b, isFirst));
  let v = settled(apart + select(select(b, a, isSecond), c, isFirst));
  let sine = dot(apart, cross(u, v));
  let cosine = dot(u, v);
  // atan2 has no stated accuracy where either is zero.
  let angle = atan2(abs(sine) + 1e-30, cosine + select(1e-25, -1e-25, cosine < 0));
  return sign(sine) * angle * (2 / WHOLE_SPHERE);
}

// What has been added up before `place`. A walk starts as WindingWalk(FIRST_PLACE, 0, 0), and ends at NO_PLACE.
struct WindingWalk { place: u32, winding: f32, visits: u32 }

// Goes on through the next leaf that is near, or through a few hundred places.
fn windOn(view: PartView, wrapping: Wrapping, given: WindingWalk) -> WindingWalk {
  var walk = given;
  var link: u32;
  loop {
    link = linkAtPlace(view.mesh, walk.place);
    let isLeaf = isLeafLink(link);
    let far = farWinding(view, wrapping, readAreaMoments(view.mesh, select(nodeOfLink(link), 0u, isLeaf)));
    walk.winding += select(0f, far.winding, far.isFar & !isLeaf);
    if isLeaf | far.isFar { walk.place = placeAfter(view.mesh, walk.place); } else { walk.place = firstPlaceUnder(link); }
    walk.visits++;
    continuing { break if isLeaf | (walk.place == NO_PLACE) | (walk.visits - given.visits > 256u); }
  }
  let faces = select(0u, faceCountOfLeaf(link), isLeafLink(link));
  for (var k = 0u; k < faces; k++) {
    let face = readFace(view.mesh, firstFaceOfLeaf(link) + k);
    if face.isValid { walk.winding += triangleWinding(seenCorners(view, face.corners)); }
  }
  walk.visits += faces;
  return walk;
}
