// How soon the viewer is usable in a real browser, and how long its page ever stalls.
import { statSync } from 'node:fs';
import { Shop } from '../support/proving.mjs';
import { times } from '../support/scratch.mjs';
import { ClaudeSession } from '../support/traces.mjs';
import { drop, launch, pageOf } from '../support/viewer.mjs';
import { below, testingTrace } from './inputs.mjs';
import { duration, median, rounded, row, table } from './report.mjs';
import { onStage } from './stage.mjs';

const LOADS = 5;

export const viewer = () => onStage(async (s) => {
  const [empty, trace] = [pageOf(s), testingTrace(new ClaudeSession(s), 200)];
  const cases = [
    { title: 'None', address: empty, selector: '.dropzone' },
    { title: 'A proof of one changed file and one check', address: pageOf(s, new Shop(s).run('pass').proof), selector: '.summary' },
    { title: 'A ledger of 500 nodes, laid out', address: pageOf(s, ledger(s, 500)), selector: '.node' },
    { title: 'A trace of 200 MB, dropped', address: empty, selector: '.claim', dropped: trace },
    { title: 'That trace in a page', address: pageOf(s, trace), selector: '.claim' },
  ];
  table('Input of the viewer', 'Page', 'Usable after', 'Longest pause');
  const browser = await launch();
  for (const shown of cases) {
    const loads = [];
    while (loads.length < LOADS) loads.push(await load(browser, shown));
    const pause = Math.max(...loads.map((it) => it.pause));
    row(shown.title, `${rounded(statSync(new URL(shown.address)).size / 1e6)} MB`, duration(median(loads.map((it) => it.ms))), pause ? duration(pause) : 'under 50 ms');
  }
  await browser.close();
});

/** Each node waits for up to two of the thirty before it. */
function ledger(s, count) {
  const after = (index) => [...new Set(times(2, () => index - 1 - below(30)))].filter((it) => it >= 0).map((it) => `task-${it}`);
  const nodes = times(count, (index) => ({ id: `task-${index}`, objective: 'Do it', items: ['done'], after: after(index) }));
  return s.json(['ledger', 'plan', { objective: 'Do much', scope: { include: ['src'] }, acceptance: { done: 'It is done' }, nodes }, '--json']).ledger;
}

/** The time until `selector` is there, from the start or from the drop, and the longest task on the page's thread. */
async function load(browser, { address, selector, dropped }) {
  const page = await browser.newPage();
  await page.addInitScript(watch, selector);
  await page.goto(address);
  if (dropped) await page.waitForSelector('.dropzone').then(() => drop(page, dropped));
  const ms = await page.evaluate(() => window.shown);
  await page.waitForTimeout(200);
  const pause = await page.evaluate(() => window.pause);
  await page.close();
  return { ms, pause };
}

/** Runs in the page. A browser reports only the tasks of 50 ms or more. */
function watch(selector) {
  let began = 0;
  addEventListener('drop', () => { began = performance.now(); });
  window.pause = 0;
  new PerformanceObserver((list) => {
    window.pause = Math.max(window.pause, ...list.getEntries().map((task) => task.duration));
  }).observe({ type: 'longtask' });
  window.shown = new Promise((resolve) => {
    new MutationObserver(() => document.querySelector(selector) && resolve(performance.now() - began)).observe(document, { childList: true, subtree: true });
  });
}
