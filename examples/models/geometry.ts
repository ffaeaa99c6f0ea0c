// Makes geometry of a file's own numbers. three.js's OBJ and STL loaders would round them to float32, which at map
// coordinates moves a vertex by a quarter of a metre.
import { BufferAttribute, BufferGeometry, Quaternion, ShapeUtils, Vector2, Vector3 } from 'three/webgpu';

/** `collectParts` reads such a geometry, but a renderer cannot draw it. */
export function float64Geometry(points: Vector3[]): BufferGeometry {
  const positions = new Float64Array(3 * points.length);
  for (const [k, point] of points.entries()) point.toArray(positions, 3 * k);
  return new BufferGeometry().setAttribute('position', new BufferAttribute(positions, 3));
}

/** The corners of triangles that cover a face: a fan, unless that would reach outside it. */
export function triangulate(face: Vector3[]): Vector3[] {
  if (face.length === 3) return face;
  const spokes = face.map((corner) => corner.clone().sub(face[0]));
  const areas = spokes.slice(2).map((spoke, k) => spokes[k + 1].clone().cross(spoke));
  const normal = areas.reduce((sum, area) => sum.add(area), new Vector3());
  if (areas.every((area) => area.dot(normal) >= 0)) return areas.flatMap((_, k) => [face[0], face[k + 1], face[k + 2]]);
  const flatten = new Quaternion().setFromUnitVectors(normal.normalize(), new Vector3(0, 0, 1));
  const outline = spokes.map((spoke) => new Vector2().copy(spoke.applyQuaternion(flatten)));
  const corners = ShapeUtils.triangulateShape(outline, []).flat();
  // A corner that is in line with its neighbours only as seen from above is left out, and must still be bounded.
  const used = new Set(corners);
  const leftOut = face.flatMap((corner, k) =>
    used.has(k) ? [] : [face.at(k - 1), corner, face[(k + 1) % face.length]],
  );
  return [...corners.map((k) => face[k]), ...(leftOut as Vector3[])];
}
