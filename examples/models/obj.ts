import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { Group, type Object3D } from 'three/webgpu';
import type { Model } from './model.js';
import { type ObjObject, objectsOf } from './obj-objects.js';
import { linesOf, plainVertices, type Statement } from './text.js';

export function parseObj(bytes: ArrayBuffer): Model {
  const statements = statementsOf(linesOf(bytes));
  const vertices = plainVertices(statements.filter(({ keyword }) => keyword === 'v'));
  const objects = objectsOf(statements, vertices.length);
  const plain = [vertices.map((vertex) => `v ${vertex}`), objects.flatMap(plainObject)].flat().join('\n');

  const root = new Group();
  for (const { name } of objects) root.add(Object.assign(new Group(), { name }));
  for (const mesh of [...new OBJLoader().parse(plain).children]) root.children[Number(mesh.name)].add(mesh);
  return { root, partOf: (mesh) => mesh.parent as Object3D };
}

/** The loader gives an object one way of drawing, so faces, lines and points each get an `o` of their own. */
function plainObject({ elements }: ObjObject, id: number): string[] {
  return Object.entries(elements).flatMap(([keyword, list]) => [
    `o ${id}`,
    ...list.map((indices) => `${keyword} ${indices.join(' ')}`),
  ]);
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
