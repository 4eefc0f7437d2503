// Bundles the viewer's sources into generated/, from which the builder assembles the page.
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const HERE = fileURLToPath(new URL('.', import.meta.url));
const ENTRIES = { 'page.js': 'page/main.tsx', 'worker.js': 'worker/main.ts', 'page.css': 'style/main.css' };

/** Each generated file's path, with the text that it should have. */
export function bundles() {
  return Object.entries(ENTRIES).map(([name, entry]) => {
    const { outputFiles, metafile } = buildSync({
      absWorkingDir: HERE,
      entryPoints: [entry],
      bundle: true,
      minify: true,
      lineLimit: 500,
      legalComments: 'none',
      target: ['chrome123', 'firefox120', 'safari17.5'],
      metafile: true,
      write: false,
    });
    const heading = [
      'Generated from npm/viewer by `make viewer`. Do not edit.',
      ...licences(Object.keys(metafile.inputs)),
    ];
    return { path: join(HERE, 'generated', name), text: `/* ${heading.join('\n\n')} */\n${outputFiles[0]?.text}` };
  });
}

/** The licence of each package that these files come from. @param {string[]} inputs */
function licences(inputs) {
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []));
  return [...folders].map((folder) => {
    const file = readdirSync(join(HERE, folder)).find((name) => /^licen[cs]e/i.test(name));
    if (!file) throw new Error(`${folder} has no licence file`);
    return `${folder.split('node_modules/').at(-1)}: ${readFileSync(join(HERE, folder, file), 'utf8')
      .replace(/\s+/g, ' ')
      .trim()}`;
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { path, text } of bundles()) writeFileSync(path, text);
}
