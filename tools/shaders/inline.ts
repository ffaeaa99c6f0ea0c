// A bundler keeps the whole of an object for the sake of one member, so a release has the members' values in their place.
import { dirname, join } from 'node:path';
import { type ESTree, parseSync, Visitor } from 'vite';
import { StatusFlag } from '../../src/constants.js';
import { parseShader } from './dialect.js';
import { exportsOf } from './reflect.js';

function constantsIn(path: string): Record<string, unknown> {
  if (path.endsWith('.wgsl')) return Object.fromEntries(exportsOf(parseShader(path)));
  return path.endsWith('constants.js') ? { StatusFlag } : {};
}

/** Writes numbers for the likes of `Leaf.bytes`, `Leaf.at.id` and `StatusFlag.OVERFLOW` in a JavaScript module. */
export function inlineMembers(code: string, path: string): string {
  const { program } = parseSync(path, code);
  const imported = new Map<string, unknown>();
  for (const node of program.body) {
    if (node.type !== 'ImportDeclaration') continue;
    const constants = constantsIn(join(dirname(path), node.source.value));
    for (const specifier of node.specifiers) {
      if (specifier.type === 'ImportSpecifier' && specifier.imported.type === 'Identifier')
        imported.set(specifier.local.name, constants[specifier.imported.name]);
    }
  }

  function constantAt(node: ESTree.Node): unknown {
    if (node.type === 'Identifier') return imported.get(node.name);
    if (node.type !== 'MemberExpression' || node.computed) return undefined;
    return (constantAt(node.object) as Record<string, unknown> | undefined)?.[node.property.name];
  }

  let [inlined, done] = ['', 0];
  new Visitor({
    MemberExpression(node) {
      const value = constantAt(node);
      if (typeof value !== 'number') return;
      inlined += `${code.slice(done, node.start)}(${value})`;
      done = node.end;
    },
  }).visit(program);
  return inlined + code.slice(done);
}
