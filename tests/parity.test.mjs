// Both hosts give the same bytes for the same input.
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { contract, draft } from './support/contract.mjs';
import { Loop } from './support/loop.mjs';
import { newKey, Shop } from './support/proving.mjs';
import { acrossHosts, assert, ROOT, sha256 } from './support/scratch.mjs';
import { PROVING } from './support/traces.mjs';
import { fixedSum } from './support/verification.mjs';

acrossHosts('what needs no clock and no randomness is the same, byte for byte', (first, second) => {
  const file = (name, value) => first.write(name, JSON.stringify(value));
  const odd = first.write('odd.json', '{"😀":1e21,"\\uffff":-0.0,"é":[0.1,1e-7,5e-324,"\\u2028\\u001b"]}');
  const [run, ledger, proof] = ['run', 'ledger', 'proof.zip'].map((name) => first.path(ROOT, 'tests/fixtures/0.1.0', name));
  const traces = PROVING.map((Format, index) => {
    const recording = new Format(first, { 'a.txt': '包裹\n' }).read('a.txt').shell('pytest', '=== 1 failed in 0.1s ===', 1);
    return first.write(`${index}.jsonl`, recording.answer('I read `a.txt`. All tests pass.').text());
  });
  for (const [status, ...words] of [
    [0, '--help'],
    [0, 'completions', 'zsh'],
    [0, 'loop', 'capabilities'],
    [0, 'verify', 'digest', '--kind', 'review', '--input', odd],
    [0, 'contract', 'validate', '--input', file('contract.json', contract())],
    [2, 'contract', 'validate', '--input', file('draft.json', draft({ acceptance: 7 }))],
    [3, 'verify', 'status', '--run', 'missing'],
    [3, 'verify', 'digest', '--kind', 'review', '--input', 'home'],
    [0, 'verify', 'status', '--run', run],
    [0, 'ledger', 'status', '--ledger', ledger],
    [0, 'ledger', 'report', '--markdown', '--ledger', ledger],
    [0, 'proof', 'show', proof],
    [0, 'proof', 'verify', proof, '--allow-unsigned', '--json'],
    [0, 'setup', 'claude', 'codex', '--dry-run'],
    ...traces.map((trace) => [1, 'trace', 'audit', trace, '--json']),
  ]) {
    const result = first.run(words);
    assert.equal(result.status, status, `${words}: ${result.stderr}`);
    assert.deepEqual(second.run(words), result);
  }

  const { key } = newKey(first, 'key');
  const exported = (s) => sha256(readFileSync(s.json(['proof', 'export', '--run', run, '--key', key, '--out', 'again.zip', '--json']).proof));
  assert.equal(exported(second), exported(first));
});

/** Ids, times and durations come from the host, and most digests follow from them. */
const masked = (text) => text
  .replaceAll(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, 'ID')
  .replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, 'TIME')
  .replaceAll(/(?<="duration_ms": ?)\d+/g, 'N')
  .replaceAll(/[0-9a-f]{64}/g, 'DIGEST');

/** Does `work` on each host in turn, in one place, and compares what it returns and every file that it leaves in `state`. */
function assertAlike(hosts, work) {
  const [first, second] = hosts.map((s) => {
    const result = work(s);
    const files = readdirSync(s.path('state'), { recursive: true }).filter((name) => !name.endsWith('.zip')).map((name) => {
      const stat = statSync(s.path('state', name));
      return masked(`${name} ${stat.mode.toString(8)}\n${stat.isFile() ? s.read('state', name) : ''}`);
    });
    rmSync(s.path('state'), { recursive: true });
    return [masked(JSON.stringify(result)), ...files.toSorted()];
  });
  assert.deepEqual(second, first);
}

acrossHosts('a run, a loop and a ledger differ only in ids, times and digests', (...hosts) => {
  const [shop, artifact] = [new Shop(hosts[0]), fixedSum(hosts[0])];
  assertAlike(hosts, (s) => s.json(shop.words({ setup: 'touch made', 'state-root': 'state' })));
  assertAlike(hosts, (s) => {
    const loop = new Loop(s, { artifact }).init().open();
    return [loop.do('run-embedded-l0'), s.json(loop.reviewing())];
  });
  const plan = { objective: 'Add', repository: 'none', acceptance: { adds: '4' }, nodes: [{ id: 'a', objective: 'Look', role: 'scout', verification: 'not_applicable' }] };
  assertAlike(hosts, (s) => [
    ['plan', plan, '--state-root', 'state', '--ledger-id', 'job'],
    ...[['start', 'a', '--worker', 'one'], ['done', 'a', '--report', { sum: 4 }], ['close']].map((words) => [...words, '--ledger', 'state/ledgers/job']),
  ].map((words) => s.json(['ledger', ...words, '--json'])));
});
