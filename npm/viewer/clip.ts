/** The longest line that is shown whole. A browser is slow to lay out a longer one. */
export const MAX_LINE_LENGTH = 10_000;

/** The start of a text, and a note of what was left out. `separator` goes between the two. */
export function clip(text: string, limit: number, separator = '') {
  const excess = text.length - limit;
  return excess > 0 ? `${text.slice(0, limit)}${separator} [… ${excess} more characters]` : text;
}
