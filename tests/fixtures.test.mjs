// What earlier versions stored must open whole. If one of these fails, mend the product and not the fixture.
import { cpSync } from 'node:fs';
import { DESIGN, entry, Handoff } from './support/handoff.mjs';
import { judged } from './support/proving.mjs';
import { assert, onEachHost, ROOT, sealed } from './support/scratch.mjs';

function onEachFixture(name, body, versions = ['0.1.0', '19705e0']) {
  for (const version of versions) {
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
  assert.deepEqual(ask('doctor').findings, []);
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

onEachFixture('a proof of each reviewer\'s format', (s) => {
  for (const format of ['claude-stream', 'claude-session', 'codebuddy-stream', 'codebuddy-session', 'codex-session', 'gemini-session', 'opencode-stream']) {
    const verdict = judged(s, ['verify', `proofs/${format}.zip`, '--signers', 'allowed_signers'], []);
    assert.deepEqual([verdict.review_checked, verdict.caveats], [true, []], format);
  }
  judged(s, ['verify', 'proofs/failed.zip', '--signers', 'allowed_signers'], ['not_passed']);
}, ['19705e0']);

onEachFixture('a proof that today\'s rules would judge otherwise', (s) => {
  for (const [name, isChecked, caveat] of [
    ['replaced-line-unread', false, 'review_judged_otherwise'],
    ['failure-behind-a-pipe', true, 'check_judged_otherwise'],
    ['redacted', true, 'lines_redacted'],
  ]) {
    const verdict = judged(s, ['verify', `proofs/${name}.zip`, '--signers', 'allowed_signers'], []);
    assert.deepEqual([verdict.outcome, verdict.review_checked, verdict.caveats.map(({ code }) => code)], ['pass', isChecked, [caveat]]);
  }
  assert.match(s.output(['proof', 'show', 'proofs/replaced-line-unread.zip']), /cart.js +never read: removed line 2/);
}, ['19705e0']);

onEachFixture('a Git note', (s) => {
  s.git('.', 'clone', '-q', '-b', 'work', 'repository.bundle', 'clone');
  s.git('clone', 'fetch', '-q', 'origin', 'refs/notes/agentkit:refs/notes/agentkit');
  assert.equal(judged(s, ['gate', '--workdir', 'clone', '--base', 'origin/main', '--signers', 'allowed_signers'], []).review_checked, true);
}, ['19705e0']);

onEachFixture('an unfinished run', (s) => {
  assertReplayed(s, s.json(['verify', 'status', '--run', 'open-run']), 'open-run');
  assert.equal(s.json(['verify', 'validate', '--run', 'open-run']).status, 'smoke_passed');
}, ['19705e0']);

onEachFixture('a handoff folder', (s) => {
  const job = new Handoff(s);
  // The report names its project, which now lies elsewhere.
  const report = 'handoff/round-1/report.json';
  s.write(report, JSON.stringify(sealed({ ...s.readJson(report), project: s.path('project') }, 'report_digest')));
  s.edit(`project/${DESIGN}`, 'never expire', 'last 30 days');
  const reviewer = job.reviewer({ findings: [], checkedFacts: [entry('F1', '30 days')] });
  const { review } = job.run(0, 'recheck', '--previous', report, ...reviewer);
  assert.deepEqual([review.number, review.resolved], [2, ['F1']]);
}, ['19705e0']);
