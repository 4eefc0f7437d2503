// What earlier versions stored must open whole. If one of these fails, mend the product and not the fixture.
import { cpSync } from 'node:fs';
import { judged } from './support/proving.mjs';
import { assert, onEachHost, ROOT } from './support/sandbox.mjs';

function onEachFixture(name, body) {
  for (const version of ['0.1.0']) {
    onEachHost(`${name} of ${version} opens whole`, (s) => {
      cpSync(s.path(ROOT, 'tests/fixtures', version), s.dir, { recursive: true });
      body(s);
    });
  }
}

/** The replayed journal says all that the writer's own cache did. */
function assertReplayed(s, status, dir) {
  const stored = s.readJson(dir, 'snapshot.json');
  assert.deepEqual(Object.fromEntries(Object.keys(stored).map((key) => [key, status[key]])), stored);
  assert.equal(status.recovery_needed, false);
}

onEachFixture('a run', (s) => {
  assertReplayed(s, s.json(['verify', 'status', '--run', 'run']), 'run');
  assert.equal(s.json(['verify', 'validate', '--run', 'run']).status, 'terminal');
  s.json(['proof', 'export', '--run', 'run', '--out', 'again.zip', '--json']);
  assert.equal(judged(s, ['verify', 'again.zip', '--allow-unsigned'], []).review_checked, true);
});

onEachFixture('a ledger', (s) => {
  const ask = (command) => s.json(['orchestrate', 'ledger', command, '--ledger', 'ledger']);
  const status = ask('status');
  assertReplayed(s, status, 'ledger');
  assert.deepEqual(ask('doctor').findings.filter((finding) => finding !== 'skill_drift'), []);
  assert.equal(status.nodes.coupons.verification_assurance, 'independent_evidence');
  assert.match(s.run(['ledger', 'report', '--ledger', 'ledger']).stdout, /Apply coupons/);
});

onEachFixture('a loop', (s) => {
  const ask = (command) => s.json(['loop', command, '--loop', 'loop/loops/loop']);
  s.json(['loop', 'adopt-root', '--state-root', 'loop']);
  assertReplayed(s, ask('status'), 'loop/loops/loop');
  assert.deepEqual([ask('validate').iterations, ask('convergence-report').outcome], [2, 'completed']);
});

onEachFixture('a signed proof', (s) => {
  const { signer, outcome, review_checked: isChecked } = judged(s, ['verify', 'proof.zip', '--signers', 'allowed_signers'], []);
  assert.deepEqual([signer, outcome, isChecked], ['ci@example.com', 'pass', true]);
  assert.match(s.run(['proof', 'show', 'proof.zip']).stdout, /Coupons lower the total/);
});
