// Jobs that grow with one number. Each makes its own input from the seed, and runs it through the sandbox.
import { appendFileSync, statSync } from 'node:fs';
import { contract } from '../support/contract.mjs';
import { Loop } from '../support/loop.mjs';
import { newKey, Shop } from '../support/proving.mjs';
import { assert } from '../support/sandbox.mjs';
import { ClaudeStream } from '../support/traces.mjs';
import { check, fixedSum, Verification } from '../support/verification.mjs';

const WORDS = ['let', 'if (cart)', 'total', '"net"', '+=', 'price(item);', '{', '}', '// größer', 'return', '42'];

let state = Number(process.env.SEED ?? 1);
const below = (limit) => (state = (state * 16_807) % 2_147_483_647) % limit;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const source = (lines) => times(lines, () => `${times(below(10), () => WORDS[below(WORDS.length)]).join(' ')}\n`).join('');
const files = (count) => Object.fromEntries(times(count, (index) => [`src/${index % 100}/${index}.js`, source(20)]));

/** Runs a command that must succeed, whatever it prints. */
function succeeds(s, ...words) {
  const { status, stderr } = s.run(words);
  assert.equal(status, 0, stderr);
}

/** Git reads a file again for as long as it is no older than the index. */
function settle(s, repo) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);
  s.git(repo, 'update-index', '--really-refresh', '--force-write-index');
}

/** By name: the smaller size, what it counts, and the job. */
export const WORKLOADS = {
  contract: [1000, 'items', (s, size) => {
    const large = contract({ acceptance: times(size, (index) => ({ contract_item_id: `item-${index}`, requirement: `Do ${source(2)}` })) });
    for (const command of ['normalize', 'validate']) succeeds(s, 'contract', command, '--input', large);
    succeeds(s, 'contract', 'diff', '--left', large, '--right', contract());
  }],

  repository: [5000, 'files', (s, size) => {
    s.commit('repo', files(size));
    const artifact = fixedSum(s);
    settle(s, 'repo');
    new Verification(s, { artifact }).finish();
  }],

  output: [100, 'MB printed', (s, size) => {
    new Verification(s, { l0_checks: [check('loud', `yes 'a line of a log' | head -c ${size}000000`)], runtime: { max_log_bytes: 1 << 20 } }).init().smoke();
  }],

  diff: [500, 'changed files', (s, size) => {
    const { key, signers } = newKey(s, 'key');
    new Shop(s, files(size), files(size)).run('pass', { key, out: 'proof.zip' });
    succeeds(s, 'proof', 'verify', 'proof.zip', '--signers', signers);
    succeeds(s, 'proof', 'show', 'proof.zip');
    succeeds(s, 'view', 'proof.zip', '--out', 'page.html');
  }],

  proofs: [100, 'proofs', (s, size) => {
    const { key, signers } = newKey(s, 'key');
    new Shop(s).run('pass', { key, out: 'proof.zip' });
    succeeds(s, 'proof', 'verify', ...times(size, () => 'proof.zip'), '--signers', signers);
  }],

  trace: [100, 'MB', (s, size) => {
    const run = new ClaudeStream(s);
    const [trace, requiredReads, texts] = [run.save(), [], times(200, () => source(100 + below(800)))];
    while (statSync(trace).size < size * 1e6) {
      const path = `src/${requiredReads.length % 100}/${requiredReads.length}.js`;
      requiredReads.push(path);
      run.events = [];
      run.put(path, texts[below(texts.length)]).read(path).tool('Glob', { pattern: '*' }, texts[below(texts.length)]);
      appendFileSync(trace, run.text());
    }
    run.events = [];
    appendFileSync(trace, run.answer(`I read all of \`${requiredReads[0]}\`.`).text());
    succeeds(s, 'trace', 'check-reads', '--project-root', run.root, '--scope', { requiredReads }, '--trace', trace);
    succeeds(s, 'trace', 'audit', trace);
    succeeds(s, 'trace', 'inventory', '--project-root', run.root);
  }],

  ledger: [50, 'nodes', (s, size) => {
    const nodes = times(size, (index) => ({ id: `n${index}`, objective: 'Work', verification: 'worker_self_check', after: index > 0 ? [`n${below(index)}`] : [] }));
    const plan = { objective: 'Add', repository: 'none', acceptance: { adds: 'The sum is 4' }, nodes };
    succeeds(s, 'ledger', 'plan', plan, '--state-root', 'state', '--ledger-id', 'job');
    const on = (...words) => succeeds(s, ...words, '--ledger', 'state/ledgers/job');
    for (const { id } of nodes) {
      on('ledger', 'start', id, '--worker', 'agent');
      on('ledger', 'done', id, '--report', { did: source(1) });
    }
    for (const command of ['report', 'doctor']) on('ledger', command);
    succeeds(s, 'view', 'state/ledgers/job', '--out', 'page.html');
  }],

  loop: [5, 'rounds', (s, size) => {
    const loop = new Loop(s).init('--max-iterations', `${size + 1}`, '--consecutive-identical-signature', `${size + 1}`);
    times(size, (index) => loop.round(`5${'0'.repeat(index)}`));
    loop.do('validate');
  }],
};
