// Figures, as Markdown.

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
export const rounded = (number, digits = 2) => Number(number.toPrecision(digits));
export const duration = (ms) => (ms < 995 ? `${rounded(ms)} ms` : `${rounded(ms / 1000)} s`);

/** The median time and the highest peak. */
export const cost = (samples) => `${duration(median(samples.map(({ ms }) => ms)))}, ${Math.round(Math.max(...samples.map(({ mb }) => mb)))} MB`;

export const row = (...cells) => console.log(`| ${cells.flat().join(' | ')} |`);

export function table(...titles) {
  console.log();
  row(...titles);
  row(titles.flat().map(() => '---'));
}
