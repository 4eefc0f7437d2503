/** A browser is slow to lay out a longer line. */
export const MAX_LINE_LENGTH = 10_000;

/** The start of a text, and a note of what was left out. `seam` goes between the two. */
export function clip(text: string, limit: number, seam = '') {
  const excess = text.length - limit;
  return excess > 0 ? `${text.slice(0, limit)}${seam} [… ${excess} more characters]` : text;
}
