/** A Markdown table whose columns line up: the first to the left, the others to the right. */
export function formatTable(header: string[], rows: (string | number)[][]): string {
  const cells = [header, ...rows].map((row) => row.map(String));
  const widths = header.map((_, column) => Math.max(3, ...cells.map((row) => row[column].length)));
  const line = (row: string[]) =>
    `| ${row.map((cell, k) => (k === 0 ? cell.padEnd(widths[k]) : cell.padStart(widths[k]))).join(' | ')} |`;
  const rule = widths.map((width, k) => '-'.repeat(width - 1) + (k === 0 ? '-' : ':'));
  return [cells[0], rule, ...cells.slice(1)].map(line).join('\n');
}
