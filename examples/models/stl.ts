import { STLLoader } from 'three/addons/loaders/STLLoader.js';
import { type BufferGeometry, Group, Mesh, type Vector3 } from 'three/webgpu';
import { float64Geometry } from './geometry.js';
import type { Model } from './model.js';
import { cutOffAt, decode, faultAt, linesOf, readVertices, type Statement } from './text.js';

const HEADER_BYTES = 84;
const FACET_BYTES = 50;
/** Five gigabytes. A larger count is some other format's bytes. */
const MOST_FACETS = 1e8;

// Line ends are optional, so a name or a vertex also ends at the next keyword.
const NAMED = /\b((?:end ?)?solid)\b(.*?)(?= facet normal |$)/;
const UNNAMED = /\b(vertex|(?:end ?)?facet)\b(.*?)(?= vertex | end|$)/;
const STATEMENT = new RegExp(`${NAMED.source}|${UNNAMED.source}`, 'gi');

interface Solid {
  name: string;
  geometry: BufferGeometry;
}

export function parseStl(bytes: ArrayBuffer, fileName: string): Model {
  const solids = isText(bytes) ? textSolids(statementsOf(linesOf(bytes))) : [binarySolid(bytes)];
  const root = new Group();
  for (const { name, geometry } of solids) root.add(Object.assign(new Mesh(geometry), { name: name || fileName }));
  return { root };
}

/** The first word is no guide, as many binary files begin with "solid". Their count of facets has a zero byte. */
function isText(bytes: ArrayBuffer): boolean {
  const start = decode(bytes.slice(0, 1024));
  return !start.includes('\0') || /\bouter\s+loop\s+vertex\b/i.test(start.replaceAll('\0', ''));
}

function binarySolid(bytes: ArrayBuffer): Solid {
  if (bytes.byteLength < HEADER_BYTES) throw new Error(`it has ${bytes.byteLength} bytes, too few for a binary STL`);
  const count = new DataView(bytes).getUint32(HEADER_BYTES - 4, true);
  const room = (bytes.byteLength - HEADER_BYTES) / FACET_BYTES;
  const size = HEADER_BYTES + count * FACET_BYTES;
  const rest = new Uint8Array(bytes).subarray(size);
  // Padding and a line of text are harmless. Anything else may be facets that the count leaves out.
  const restMayBeFacets = rest.length >= FACET_BYTES && rest.includes(0) && rest.some((byte) => byte !== 0);
  if (restMayBeFacets || (count > room && Number.isInteger(room)))
    throw new Error(
      `its header counts ${count} triangles, but it has the bytes of ${Math.floor(room)}; export it again`,
    );
  if (count > MOST_FACETS) throw new Error('it is neither a text nor a binary STL file');
  if (count > room) throw new Error(`the file is cut off: it has ${bytes.byteLength} of ${size} bytes`);
  return { name: '', geometry: new STLLoader().parse(bytes.slice(0, size)) };
}

function statementsOf(lines: string[]): Statement[] {
  return lines.flatMap((line, index) =>
    [...line.replace(/\s+/g, ' ').matchAll(STATEMENT)].map((match) => ({
      keyword: (match[1] ?? match[3]).toLowerCase().replace(' ', ''),
      values: (match[2] ?? match[4]).match(/\S+/g) ?? [],
      line: index + 1,
      endsFile: index === lines.length - 1,
    })),
  );
}

function textSolids(statements: Statement[]): Solid[] {
  const last = statements.at(-1);
  if (!last) throw new Error('it is neither a text nor a binary STL file');
  if (last.keyword === 'facet' || last.keyword === 'vertex') throw cutOffAt(last);
  const vertices = readVertices(statements.filter(({ keyword }) => keyword === 'vertex'));
  if (last.keyword !== 'endsolid') throw faultAt(last, 'no "endsolid" follows; if the file is whole, add that line');

  const solids = [{ name: '', points: [] as Vector3[] }];
  let corners: Vector3[] = [];
  let next = 0;
  for (const statement of statements) {
    const { keyword, values } = statement;
    if (keyword === 'vertex') {
      corners.push(vertices[next++]);
      continue;
    }
    if (corners.length > 0) {
      if (corners.length !== 3) throw faultAt(statement, `a facet needs 3 vertices, and this has ${corners.length}`);
      solids[solids.length - 1].points.push(...corners);
      corners = [];
    }
    if (keyword.endsWith('solid')) solids.push({ name: keyword === 'solid' ? values.join(' ') : '', points: [] });
  }
  return solids
    .filter(({ points }) => points.length > 0)
    .map(({ name, points }) => ({ name, geometry: float64Geometry(points) }));
}
