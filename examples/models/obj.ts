import { Group, LineSegments, Mesh, type Object3D, Points, type Vector3 } from 'three/webgpu';
import { float64Geometry, triangulate } from './geometry.js';
import type { Model } from './model.js';
import { type ObjObject, objectsOf } from './obj-objects.js';
import { linesOf, readVertices, type Statement } from './text.js';

const CURVES = 'Curves and surfaces count as their control points, so their clashes are missed; export them as meshes.';

export function parseObj(bytes: ArrayBuffer): Model {
  const statements = statementsOf(linesOf(bytes));
  const vertices = readVertices(statements.filter(({ keyword }) => keyword === 'v'));
  const root = new Group();
  for (const object of objectsOf(statements, vertices.length)) root.add(groupOf(object, vertices));
  const hasCurves = statements.some(({ keyword }) => keyword === 'curv' || keyword === 'surf');
  return { root, partOf: (mesh) => mesh.parent as Object3D, caveat: hasCurves ? CURVES : undefined };
}

function groupOf({ name, elements }: ObjObject, vertices: Vector3[]): Group {
  const pointsOf = (indices: number[]) => indices.map((index) => vertices[index - 1]);
  const segmentsOf = (line: Vector3[]) => line.slice(1).flatMap((end, k) => [line[k], end]);
  const drawn = [
    new Mesh(float64Geometry(elements.f.map(pointsOf).flatMap(triangulate))),
    new LineSegments(float64Geometry(elements.l.map(pointsOf).flatMap(segmentsOf))),
    new Points(float64Geometry(elements.p.flatMap(pointsOf))),
  ];
  const group = Object.assign(new Group(), { name });
  for (const each of drawn) if (each.geometry.attributes.position.count > 0) group.add(Object.assign(each, { name }));
  return group;
}

/** Drops comments, and joins continued lines. */
function statementsOf(lines: string[]): Statement[] {
  const statements: Statement[] = [];
  let continued = false;
  for (const [index, line] of lines.entries()) {
    // In a name, as in "g Bolt #2", the sign starts no comment.
    const text = (/^\s*[og]\s/i.test(line) ? line : line.split('#')[0]).trim();
    const words = text.replace(/\\$/, '').match(/\S+/g) ?? [];
    const endsFile = index === lines.length - 1;
    // A Windows path may end in a backslash too, so a keyword always starts a statement.
    if (continued && !/^[a-z]/i.test(text)) {
      const last = statements[statements.length - 1];
      Object.assign(last, { values: last.values.concat(words), endsFile });
    } else if (words[0]) {
      statements.push({ keyword: words[0].toLowerCase(), values: words.slice(1), line: index + 1, endsFile });
    }
    continued = text.endsWith('\\') && statements.length > 0;
  }
  return statements;
}
