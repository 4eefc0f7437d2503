// Inputs that follow from a seed. SEED=N varies them.
import { appendFileSync, statSync } from 'node:fs';
import { orchestrationExamples } from '../support/manual.mjs';
import { sha256, times } from '../support/scratch.mjs';

const WORDS = ['let', 'if (cart)', 'total', '"net"', '+=', 'price(item);', '{', '}', '// größer', 'return', '42'];

let state = Number(process.env.SEED ?? 1);

export const below = (limit) => (state = (state * 16_807) % 2_147_483_647) % limit;
export const source = (lines) => times(lines, () => `${times(below(10), () => WORDS[below(WORDS.length)]).join(' ')}\n`).join('');

const pathOf = (index) => `src/${index % 100}/${index}.js`;

export const files = (count) => Object.fromEntries(times(count, (index) => [pathOf(index), source(20)]));

/** Git reads a file again for as long as it is no older than the index. */
export function settle(s, repo) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  s.git(repo, 'update-index', '--really-refresh', '--force-write-index');
}

/** The manual's reflection, on a stored file, and its proposal. */
export function reflectionOn(s, folder, file) {
  const [reflection, proposal] = orchestrationExamples('Reflections');
  const { contract_digest: _, ...observed } = reflection;
  return [{ ...observed, evidence_refs: [{ type: 'diagnostic', id: file, digest: sha256(s.read(folder, file)) }] }, proposal];
}

/** Writes a trace of `turn` after `turn` until it has that size, and then `ending`. Returns its path. */
function grown(run, megabytes, turn, ending) {
  const path = run.save(run.drain());
  for (let index = 0; statSync(path).size < megabytes * 1e6; index += 1) appendFileSync(path, turn(index).drain());
  appendFileSync(path, ending().drain());
  return path;
}

/** A trace in which each turn reads a new file, and gets as much text from a search. */
export function readingTrace(run, megabytes, ending) {
  const [requiredReads, texts] = [[], times(200, () => source(100 + below(800)))];
  const anyText = () => texts[below(texts.length)];
  const turn = (index) => {
    requiredReads.push(pathOf(index));
    return run.put(pathOf(index), anyText()).read(pathOf(index)).tool('Glob', { pattern: '*' }, anyText());
  };
  return { trace: grown(run, megabytes, turn, ending), requiredReads };
}

function testLog() {
  const lines = times(250, (test) => `  ok ${test} - case ${below(2 ** 31)} (${below(17)} ms)\n`);
  return `${lines.join('')}Tests:       250 passed, 250 total\n`;
}

/** The text of a session in which each prompt leads to a few reads, an edit, a run of the tests and an answer. */
export function conversation(run, megabytes) {
  let text = '';
  for (let index = 0; text.length < megabytes * 1e6; index += 1) {
    run.message('user', `Mend part ${index} of the cart.`);
    times(4, (file) => run.put(pathOf(file), source(500)).read(pathOf(file)));
    run.write(pathOf(0), source(100)).shell('npm test 2>&1 | tail -300', testLog());
    text += run.answer(`I updated \`${pathOf(0)}\`, so that a coupon counts once.\n\nAll 250 tests pass.`).drain();
  }
  return text;
}

/** A trace in which each turn reads one of 200 files, and runs 250 tests. */
export function testingTrace(run, megabytes) {
  for (const path of times(200, pathOf)) run.put(path, source(500));
  const turn = (index) => run.read(pathOf(index % 200)).shell('npm test', testLog());
  return grown(run, megabytes, turn, () => run.answer('All tests pass.'));
}
