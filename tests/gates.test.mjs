import { readdirSync, symlinkSync } from 'node:fs';
import { assert, onEachHost, sealed, sha256 } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';

const digest = sha256('artifact');

onEachHost('the review budget answers on stdout, and exits 2 when it says no', (s) => {
  const policy = {
    schema_version: 1, max_primary_reviews_per_artifact: 1, max_escalation_reviews_per_artifact: 1,
    max_review_input_tokens: 100, require_distinct_lens: true, review_only_after_smoke_pass: true,
  };
  const request = { schema_version: 1, artifact_digest: digest, lens: 'api', decision_impact: 'ship', kind: 'primary', smoke_passed: true, estimated_input_tokens: 9 };
  const past = { review_id: 'one', artifact_digest: digest, lens: 'ui', kind: 'primary', outcome: 'pass' };
  const words = (history, changes) => ['orchestrate', 'review-budget', 'evaluate', '--policy', policy, '--history', history, '--request', { ...request, ...changes }];
  assertFits('review-budget-request', request);
  assert.equal(s.json(words([])).code, 'ALLOWED_PRIMARY');
  assert.deepEqual(s.json(words([past]), { status: 2 }), {
    allowed: false, code: 'PRIMARY_REVIEW_LIMIT', next_action: 'reuse_existing_review', artifact_digest: digest,
    counts: { primary: 1, escalation: 0, total: 1 }, remaining: { primary: 0, escalation: 1 },
  });
  s.refused(words([past, past]), 'invalid_input', /two reviews with the review_id `one`/);
  s.refused(words([], { artifact_digest: [digest], lens: ' ' }), 'invalid_input', /artifact_digest must be a string.*lens must not be blank/);
  s.refused(words('absent.json'), 'invalid_input', /absent\.json/);
});

onEachHost('the preflight trusts only a fresh record of the same worker', (s) => {
  const subject = { schema_version: 1, host: 'host', worker_profile: 'Reader', capability_fingerprint: digest, binding: 'session:1' };
  const hours = (offset) => new Date(Date.now() + offset * 3_600_000).toISOString();
  const seen = {
    ...subject, observed_at: hours(-2), expires_at: hours(1), outcomes: { 'worker.read': 'allowed' }, evidence_refs: [{ type: 'probe', id: 'p', digest }],
  };
  const words = (required, ...more) => ['orchestrate', 'preflight', 'check', '--requirements', { ...subject, required }, ...more];
  const decide = (...all) => (({ effective_status: status, action }) => `${status} ${action}`)(s.json(words(...all)));
  assert.equal(decide([]), 'absent-not-required dispatch');
  assert.equal(decide([], '--effective', {}), 'not-required dispatch');
  assert.equal(decide(['worker.read']), 'absent scoped_probe_or_replan');
  assert.equal(decide(['worker.read'], '--effective', seen), 'fresh dispatch');
  assert.equal(decide(['worker.read'], '--effective', { ...seen, expires_at: hours(-1) }), 'stale refresh_effective_profile');
  assert.equal(decide(['worker.read'], '--effective', { ...seen, binding: 'session:2' }), 'binding-mismatch refresh_effective_profile');
  s.complains(words(['shell.run']), 2, /^worker capability preflight error: .*required\[0\].*worker\.read\.cwd/);
  s.complains(words(['shell.run'], '--effective', s.write('torn.json', '{')), 3, /torn\.json/);

  const normal = s.json(['orchestrate', 'preflight', 'normalize', '--input', { ...seen, observed_at: '2026-01-01T08:00:00+0800', expires_at: '2026-01-02T00:00:00Z' }]);
  assert.equal(normal.observed_at, '2026-01-01T00:00:00.000Z');
  assertFits('effective-worker-capability', normal);
});

onEachHost('a reflection is tied to files in the state root, and a proposal to a reflection that still holds', (s) => {
  const cite = (id) => ({ evidence_refs: [{ type: 'diagnostic', id, digest: sha256('log') }] });
  const input = {
    contract_digest: digest, trigger: 'workaround', classification: 'tool_gap', impact: 'low', confidence: 'high', recommended_disposition: 'continue',
    observation: 'It sent Bearer made-up from /home/someone/app', ...cite('worker.log'),
  };
  const recording = (changes) => ['orchestrate', 'reflection', 'record', '--state-root', 'state', '--input', { ...input, ...changes }];
  s.write('state/worker.log', 'log');
  symlinkSync(s.write('outside.log', 'log'), s.path('state/link.log'));
  for (const [changes, pattern] of [
    [cite('link.log'), /link out of/], [cite('../outside.log'), /stays inside/], [{ evidence_refs: [] }, /confidence/],
    [{ reasoning: 'because' }, /never stored/], [{ mood: 'fine' }, /mood is not a known key/], [{ contract_digest: undefined }, /contract_digest/],
  ]) s.complains(recording(changes), 2, pattern);
  assert.deepEqual(readdirSync(s.path('state')), ['link.log', 'worker.log']);

  const { ref } = s.json(recording());
  const stored = s.readJson('state', ref);
  assert.deepEqual([stored.observation, stored], ['It sent Bearer [REDACTED] from [LOCAL_PATH]', sealed(stored, 'reflection_digest')]);
  const plan = { replay_cases: [], regression_suites: [], independent_review: 'required' };
  const proposing = ['orchestrate', 'reflection', 'propose', '--state-root', 'state', '--reflection', ref, '--input', { problem_type: 'skill_gap', proposed_change: 'Ask', validation_plan: plan }];
  assertFits('improvement-proposal', s.readJson('state', s.json(proposing).ref));
  s.write('state/worker.log', 'changed');
  s.complains(proposing, 2, /^orchestration reflection error: .*worker\.log has the digest/);
});
