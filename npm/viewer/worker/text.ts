// A long text as coloured lines, to be searched and paged out.
import Anser from 'anser';
import { MAX_LINE_LENGTH, clip } from '../clip';

/** About the most rows that a browser can scroll through. Of a longer text, the start and the end are shown. */
const MAX_LINES = 500_000;

export interface Span {
  text: string;
  classes: string;
}
export interface TextLine {
  number: number;
  spans: Span[];
}

/* oxlint-disable no-control-regex */
const ESCAPES = /\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\(B/g;
const UNPRINTABLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const COLOUR = /^\x1b\[[\d;]*m$/;
const NO_COLOUR = '\x1b[0m';
/* oxlint-enable no-control-regex */

export class LongText {
  #lines: string[];
  #omitted: number;

  constructor(text: string) {
    const lines = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r*\n|\r/);
    this.#omitted = Math.max(0, lines.length - MAX_LINES);
    if (this.#omitted > 0)
      lines.splice(MAX_LINES / 2 - 1, this.#omitted + 1, `[… ${this.#omitted + 1} lines are left out …]`);
    this.#lines = lines;
  }

  get length() {
    return this.#lines.length;
  }

  /** The indexes of the lines that hold `query`, in either case. */
  search(query: string) {
    const needle = query.toLowerCase();
    const found: number[] = [];
    for (const [index, line] of this.#lines.entries()) {
      if (line.replace(ESCAPES, '').toLowerCase().includes(needle)) found.push(index);
    }
    return Uint32Array.from(found);
  }

  /** The lines in a range. A colour carries over from line to line within one call. */
  slice(from: number, to: number): TextLine[] {
    const number = (index: number) => index + 1 + (index >= MAX_LINES / 2 ? this.#omitted : 0);
    const texts = this.#lines.slice(from, to).map((line) => clip(withOnlyColours(line), MAX_LINE_LENGTH, NO_COLOUR));
    const lines = texts.map((_, offset) => ({ number: number(from + offset), spans: [] as Span[] }));
    let row = 0;
    for (const entry of Anser.ansiToJson(texts.join('\n'), { use_classes: true, remove_empty: true })) {
      entry.content.split('\n').forEach((text, position) => {
        if (position > 0) row += 1;
        if (text) lines[row]?.spans.push({ text: text.replace(UNPRINTABLE, '\ufffd'), classes: styleClasses(entry) });
      });
    }
    return lines;
  }
}

const withOnlyColours = (line: string) => line.replace(ESCAPES, (code) => (COLOUR.test(code) ? code : ''));

/** The CSS classes of a span. Backgrounds and concealment are not followed, so no text can hide. */
function styleClasses({ fg, decorations }: Anser.AnserJsonEntry) {
  return [fg?.replace('bright-', ''), ...decorations.map((name) => `ansi-${name}`)].filter(Boolean).join(' ');
}
