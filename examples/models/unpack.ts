// Undoes gzip, and names the other wrappings that a model arrives in.

const GZIP = /^1f8b08/;
const UNPACK = 'unpack it first';
/** How each begins, in hexadecimal. */
const WRAPPINGS: [start: RegExp, cause: string][] = [
  [/^504b(0304|0506)/, `it is a zip archive; ${UNPACK}`],
  [/^377abcaf271c/, `it is a 7z archive; ${UNPACK}`],
  [/^526172211a07/, `it is a RAR archive; ${UNPACK}`],
  [/^.{514}7573746172(00|202000)/, `it is a tar archive; ${UNPACK}`],
  [/^425a683.314159265359/, `it is compressed with bzip2; ${UNPACK}`],
  [/^fd377a585a00/, `it is compressed with xz; ${UNPACK}`],
  [/^28b52ffd/, `it is compressed with Zstandard; ${UNPACK}`],
  [/^04224d18/, `it is compressed with LZ4; ${UNPACK}`],
  [/^(62|69)33646d01000000/, 'it is a tile of 3D Tiles; take the .glb out of it'],
  [/^76657273696f6e2068747470733a2f2f6769742d6c6673/, 'it is only a Git LFS pointer; run git lfs pull'],
];
const SIGNATURE_BYTES = 265;

function startOf(bytes: ArrayBuffer): string {
  return Array.from(new Uint8Array(bytes.slice(0, SIGNATURE_BYTES)), (byte) => byte.toString(16).padStart(2, '0')).join(
    '',
  );
}

/** Goes by the bytes, since servers and tools gzip a file and keep its name. */
export async function unpack(given: ArrayBuffer): Promise<ArrayBuffer> {
  const bytes = GZIP.test(startOf(given)) ? await gunzip(given) : given;
  const start = startOf(bytes);
  const wrapping = WRAPPINGS.find(([signature]) => signature.test(start));
  if (wrapping) throw new Error(wrapping[1]);
  if (GZIP.test(start)) throw new Error(`it is gzipped more than once; ${UNPACK}`);
  return bytes;
}

function gunzip(bytes: ArrayBuffer): Promise<ArrayBuffer> {
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')))
    .arrayBuffer()
    .catch((cause) => {
      throw new Error('it is gzipped, and is cut off or damaged', { cause });
    });
}
