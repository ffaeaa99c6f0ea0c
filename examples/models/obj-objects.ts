// Decides which object each face, line and point of an OBJ file belongs to, and checks its indices.
import { cutOffAt, faultAt, type Statement } from './text.js';

export interface ObjObject {
  name: string;
  /** The vertices of each face, line and list of points, counted from 1. */
  elements: Record<'f' | 'l' | 'p', number[][]>;
  /** The vertices that the file lists under this name. */
  listed: number[];
}

/** The statements that use vertices, and how many other values come first. */
const FIRST_INDEX = new Map(Object.entries({ f: 0, fo: 0, l: 0, p: 0, curv: 2, surf: 4 }));

export function objectsOf(statements: Statement[], vertexCount: number): ObjObject[] {
  const objects: ObjObject[] = [];
  const start = (name: string) => {
    objects.push({ name, elements: { f: [], l: [], p: [] }, listed: [] });
    return objects[objects.length - 1];
  };
  const groups = new Map<string, ObjObject>();
  const used = new Uint8Array(vertexCount + 1);
  let current = start('');
  let verticesSoFar = 0;

  for (const statement of statements) {
    const { keyword, values } = statement;
    if (keyword === 'v') {
      current.listed.push(++verticesSoFar);
    } else if (keyword === 'o' || keyword === 'g') {
      const name = values.join(' ');
      if (keyword === 'o') groups.clear();
      current = groups.get(name) ?? start(name);
      // Names that could not be decoded may look alike and yet differ.
      if (name && !name.includes('\ufffd')) groups.set(name, current);
    } else if (FIRST_INDEX.has(keyword)) {
      const indices = indicesOf(statement, verticesSoFar, vertexCount);
      for (const index of indices) used[index] = 1;
      current.elements[drawnAs(statement, indices.length)].push(indices);
    } else {
      checkHarmless(statement);
    }
  }

  const isEmpty = ({ elements }: ObjObject) => Object.values(elements).every((list) => list.length === 0);
  const hasElements = used.includes(1);
  for (const object of objects) {
    // Unused vertices before the first name are a point cloud only if the file has nothing else.
    const isStray = object === objects[0] && hasElements;
    const isPointCloud = object.listed.length > 0 && isEmpty(object) && !object.listed.some((index) => used[index]);
    if (isPointCloud && !isStray) object.elements.p.push(object.listed);
  }
  return objects.filter((object) => !isEmpty(object));
}

function indicesOf(statement: Statement, verticesSoFar: number, vertexCount: number): number[] {
  const values = statement.values.slice(FIRST_INDEX.get(statement.keyword));
  if (statement.endsFile && values.length < (statement.keyword === 'f' ? 3 : 1)) throw cutOffAt(statement);
  return values.map((value) => {
    if (!/^[+-]?\d+(\/[+-]?\d*){0,2}$/.test(value))
      throw faultAt(statement, `"${value}" is not a vertex index; write whole numbers with spaces between them`);
    const given = Number.parseInt(value, 10);
    const index = given < 0 ? verticesSoFar + 1 + given : given;
    if (index < 1 || index > vertexCount)
      throw faultAt(statement, `there is no vertex ${given}; the file has ${vertexCount}, counted from 1`);
    return index;
  });
}

/** A face or line that is short of vertices still counts. A curve or surface lies within its control points. */
function drawnAs({ keyword }: Statement, vertices: number): 'f' | 'l' | 'p' {
  const isFace = keyword === 'f' || keyword === 'fo';
  if (isFace && vertices >= 3) return 'f';
  return (isFace || keyword === 'l') && vertices >= 2 ? 'l' : 'p';
}

/** Most other statements are about looks. These would change the shape. */
function checkHarmless(statement: Statement): void {
  const { keyword, values } = statement;
  if (keyword === 'call') throw faultAt(statement, '"call" brings in another file; export the model as one file');
  if (keyword === 'cstype' && !values.some((value) => /^(bspline|bezier)$/i.test(value)))
    throw faultAt(statement, `"${values.join(' ')}" curves can leave their control points; export them as a mesh`);
  if (/^[vflp][^a-z_]/.test(keyword))
    throw faultAt(statement, `"${keyword}" is not a keyword; put spaces between the keyword and its values`);
}
