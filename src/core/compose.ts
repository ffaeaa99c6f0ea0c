/** A `.wgsl` file as the build leaves it: its includes, then its own text. */
export type ShaderSource = readonly (string | ShaderSource)[];

/** Values for the `$NAME`s in a shader. */
export type Defines = Readonly<Record<string, string | number | boolean>>;

/** The distinct files of a shader, each after those that it includes. */
export function filesOf(source: ShaderSource): string[] {
  return [...new Set(source.flatMap((part) => (typeof part === 'string' ? part : filesOf(part))))];
}

/**
 * Joins a shader's files, fills in `$NAME`s, and expands the blocks that end in `#end`:
 * `#if value`, `#repeat name count` and `#each name a b c`.
 */
export function compose(source: ShaderSource, defines: Defines): string {
  let text = fill(filesOf(source).join(''), defines);
  const innermostBlock = /^#(if|repeat|each) (.*)\n((?:[^#].*\n)*)#end\n/m;
  while (innermostBlock.test(text)) {
    text = text.replace(innermostBlock, (_, keyword: string, header: string, body: string) => {
      if (keyword === 'if') return /^!?(false|0)$/.test(header) === header.startsWith('!') ? body : '';
      const [name, ...rest] = header.split(' ');
      const values = keyword === 'each' ? rest : [...Array(Number(rest[0])).keys()];
      return values.map((value) => fill(body, { [name]: value })).join('');
    });
  }
  return text;
}

// A name in capitals may be followed by a literal's suffix, as in `$BUCKETu`.
function fill(text: string, defines: Defines): string {
  return text.replace(/\$([A-Z_]{2,}|[A-Za-z]+)/g, (whole, name: string) => `${defines[name] ?? whole}`);
}
