// Measures the viewer: `node tests/bench/viewer.mjs`, after `make build`. HOSTS chooses the command.
import { appendFileSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Shop } from '../support/proving.mjs';
import { HOSTS, Sandbox } from '../support/sandbox.mjs';
import { ClaudeSession } from '../support/traces.mjs';
import { drop, launch, pageOf } from '../support/viewer.mjs';

const s = new Sandbox(Object.values(HOSTS)[0], mkdtempSync(join(tmpdir(), 'agentkit-bench-')));
const browser = await launch();
const megabytes = (path) => `${(statSync(path).size / 1e6).toFixed(2)} MB`;

/** Reads and test runs of 10 to 20 KB each. */
function trace(bytes) {
  const source = (file) => Array.from({ length: 300 }, (_, line) => `export const value${line} = compute(${(file + 1) * line * 7919 % 100_003}, 'text');\n`).join('');
  const run = new ClaudeSession(s, Object.fromEntries(Array.from({ length: 200 }, (_, file) => [`src/file${file}.js`, source(file)])));
  const path = run.save();
  for (let turn = 0; statSync(path).size < bytes; turn += 1) {
    const log = Array.from({ length: 250 }, (_, test) => `  ok ${test} - case ${Math.imul(turn * 250 + test, 2_654_435_761) >>> 0} (${test % 17} ms)\n`).join('');
    run.events = [];
    appendFileSync(path, run.read(`src/file${turn % 200}.js`).shell('npm test', `${log}Tests:       250 passed, 250 total\n`).text());
  }
  run.events = [];
  appendFileSync(path, run.answer('All tests pass.').text());
  return path;
}

/** Each node waits for two of the thirty before it. */
function ledger(count) {
  const after = (index) => [...new Set([index - 1 - (index * 7) % 30, index - 1 - (index * 13) % 29])].filter((it) => it >= 0).map((it) => `task-${it}`);
  const nodes = Array.from({ length: count }, (_, index) => ({ id: `task-${index}`, objective: 'Do it', items: ['done'], after: after(index) }));
  return s.json(['ledger', 'plan', { objective: 'Do much', scope: { include: ['src'] }, acceptance: { done: 'It is done' }, nodes }, '--json']).ledger;
}

/** The median of five loads, up to `selector`, and the longest task on the page's thread in any of them. */
async function measure(name, address, selector, dropped) {
  const [times, stalls] = [[], []];
  for (let round = 0; round < 5; round += 1) {
    const page = await browser.newPage();
    await page.addInitScript((wanted) => {
      window.stall = 0;
      new PerformanceObserver((list) => { window.stall = Math.max(window.stall, ...list.getEntries().map((task) => task.duration)); }).observe({ type: 'longtask' });
      window.began = 0;
      addEventListener('drop', () => { window.began = performance.now(); });
      window.shown = new Promise((done) => new MutationObserver(() => document.querySelector(wanted) && done(performance.now() - window.began)).observe(document, { childList: true, subtree: true }));
    }, selector);
    await page.goto(address);
    if (dropped) await page.waitForSelector('.dropzone').then(() => drop(page, dropped));
    times.push(await page.evaluate(() => window.shown));
    stalls.push(await page.waitForTimeout(200).then(() => page.evaluate(() => window.stall)));
    await page.close();
  }
  console.log(`${name}: ${Math.round(times.sort((a, b) => a - b)[2])} ms; longest task ${Math.max(...stalls)} ms; page ${megabytes(new URL(address))}`);
}

const empty = pageOf(s);
await measure('The empty viewer', empty, '.dropzone');
await measure('A proof', pageOf(s, new Shop(s).run('pass').proof), '.summary');
await measure('A ledger of 500 nodes', pageOf(s, ledger(500)), '.node');
const large = trace(200e6);
await measure(`A trace of ${megabytes(large)}, dropped`, empty, '.claim', large);
const began = performance.now();
const page = pageOf(s, large);
console.log(`Writing its page: ${Math.round(performance.now() - began)} ms`);
await measure('That page', page, '.claim');

await browser.close();
rmSync(s.dir, { recursive: true });
