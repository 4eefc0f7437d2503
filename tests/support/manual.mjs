// The manual's examples, which tests take as their inputs.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './scratch.mjs';

/** The texts of a page's code blocks in that language, or only those of the section under `heading`. */
export function examples(page, language, heading = '') {
  const whole = readFileSync(join(ROOT, page), 'utf8');
  const text = heading ? whole.split('\n## ').find((section) => section.startsWith(heading)) : whole;
  const blocks = [...text.matchAll(/^( *)```(\w*)\n([^]*?)^\1```$/gm)].filter((block) => block[2] === language);
  return blocks.map(([, indent, , body]) => body.replaceAll(new RegExp(`^${indent}`, 'gm'), ''));
}

/** The JSON documents in one section of the page on orchestration. */
export const orchestrationExamples = (heading) => examples('docs/orchestration.md', 'json', heading).map((text) => JSON.parse(text));
