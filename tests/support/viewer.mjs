// Pages that `agentkit view` wrote, opened from disk in a real browser.
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { assert } from './scratch.mjs';

export function launch() {
  const executablePath = execFileSync('sh', ['-c', 'command -v "${CHROMIUM:-chromium}"'], { encoding: 'utf8' }).trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** Writes the page of `path`, or the empty viewer, and returns its address. */
export function pageOf(s, path, options) {
  return pathToFileURL(s.output(['view', ...(path ? [path] : [])], options).trimEnd()).href;
}

/** Runs `body(page)`, during which the page may neither make a request, nor break its policy, nor throw. */
export async function visit(browser, address, body, options) {
  const page = await browser.newPage(options);
  const incidents = [];
  page.on('request', (request) => /^(blob|data):/.test(request.url()) || request.url() === address.split('#')[0] || incidents.push(request.url()));
  page.on('pageerror', (error) => incidents.push(error.stack));
  page.on('console', (message) => message.type() === 'error' && incidents.push(message.text()));
  page.on('dialog', (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
  try {
    await page.goto(address);
    await page.waitForSelector('main[aria-busy=false]');
    await body(page);
    assert.deepEqual(incidents, []);
  } finally {
    await page.close();
  }
}

/** Waits until an element shows `text`. */
export const shows = (page, selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

export const codes = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((element) => element.dataset.code));

export const openTab = (page, name) => page.locator('.tabs a', { hasText: name }).first().click();

/** Drops files as a file manager would. */
export async function drop(page, ...files) {
  const session = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await session.send('Input.dispatchDragEvent', { type, x: 100, y: 200, data: { items: [], files, dragOperationsMask: 1 } });
  }
}
