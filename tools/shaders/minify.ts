// Makes shaders smaller to download. It knows the layout of this project's shaders, not all of WGSL.

// Spaces stay around < and >, where they tell a comparison from a template.
const SPARE_SPACE = / ?([{}(),;:*/+^[\]]|->|&&?|\|\|?|[-+*/&|^!=]?=(?!=)|(?<!- )-(?! ?-)) ?/g;

/** Drops the spaces that part of a line can do without. */
export function squeeze(text: string): string {
  // A type's closing > must not run into an =.
  return text.replace(SPARE_SPACE, (spaced, operator: string, at: number) =>
    operator === '=' && text[at - 1] === '>' ? spaced : operator,
  );
}
