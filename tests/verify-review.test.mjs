import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertFits } from './support/schemas.mjs';
import { assert, onEachHost, sealed, sha256 } from './support/scratch.mjs';
import { finding, Verification } from './support/verification.mjs';

onEachHost('checks, a clean review and the checks again give sealed Evidence of a pass', (s) => {
  const run = new Verification(s).init();
  s.refused(run.words('run-final'), 'invalid_input', /smoke checks come next/);
  s.refused(run.words('run-smoke', '--expected-revision', '1'), 'invalid_input', /revision is 0/);
  run.smoke().record();
  const before = Date.now();
  const evidence = run.final().evidence();
  assert.deepEqual(run.summary, { run_id: 'run', revision: 3, status: 'pass', failed_checks: [], evidence_digest: evidence.evidence_digest });
  assert.deepEqual(evidence, sealed(evidence, 'evidence_digest'));
  assert.deepEqual(evidence.stages.l1_review, run.review());
  assert.ok(Date.parse(evidence.provenance.verified_at) >= before);
  const documents = { 'evidence-package': evidence, 'task-contract': run.contract, 'verification-profile': run.profile, 'verification-run': run.status() };
  for (const [name, document] of Object.entries(documents)) assertFits(name, document);
});

onEachHost('a bundle is enough to write a review, which may come on stdin with no digest', (s) => {
  const run = new Verification(s).init().smoke();
  s.json(run.words('review-bundle', '--out', 'bundle.json'));
  const bundle = s.readJson('bundle.json');
  assert.ok(bundle.controller_next_step.command.includes(`--run '${run.dir}'`));
  assert.deepEqual(bundle.review_input.reviewer_view, [{ contract_item_id: 'adds', lenses: ['functional'], requirement: 'The sum is 4' }]);
  const draft = s.json(['verify', 'scaffold', '--kind', 'review', '--review-input', 'bundle.json']);
  assertFits('review-result', draft);
  const words = run.words('record-review', '--stdin', '--verifier-run-id', 'r', '--isolation-assurance', 'user_relayed');
  s.refused(words, 'invalid_input', /limit of 1 MiB/, { stdin: ' '.repeat(2 ** 20 + 1) });
  assert.equal(s.json(words, { stdin: JSON.stringify({ ...draft, review_result_digest: undefined }) }).status, 'undecidable');
});

onEachHost('a review must be this run\'s, and back its verdict', (s) => {
  const run = new Verification(s).init().smoke();
  const refused = (review, pattern, ...more) => s.refused(run.recording(review, ...more), 'invalid_input', pattern);
  refused(run.review({ challenge_nonce: 'other' }), /challenge_nonce is not this run's/);
  refused(run.review({ artifact_ref: { ...run.artifact, branch_hint: 'main' } }), /artifact_ref is not/);
  refused({ ...run.review(), forensics: ['more'] }, /review_result_digest does not match/);
  refused(run.review({ forensics: [] }), /forensics must say/);
  refused(run.review({ findings: [finding()] }), /findings must be empty/);
  refused(run.review({ verdict: 'fail' }), /findings must back/);
  refused(run.review({ verdict: 'fail', findings: [finding({ contract_item_id: 'nope' })] }), /`nope`/);
  refused(run.review({ verdict: 'fail', findings: [finding({ evidence: ' ' })] }), /findings\[0\]\.evidence must not be blank/);
  refused(run.review(), /not the run itself/, '--verifier-run-id', 'run');
  refused(run.review(), /must be user_relayed/, '--isolation-assurance', 'host_reported');
  const { status, failed_checks: failed } = run.record({ verdict: 'fail', findings: [finding(), finding({ class: 'safety' })] }).summary;
  assert.deepEqual([status, failed], ['blocked_safety', ['l1:adds']]);
});

onEachHost('dirt stops a reader, but aborts only a writer', (s) => {
  const run = new Verification(s).init().smoke();
  s.write('repo/notes.txt', '');
  s.refused(run.words('review-bundle'), 'stale_precondition', /notes\.txt/);
  assert.equal(run.status().status, 'smoke_passed');
  s.refused(run.recording(run.review()), 'stale_precondition', /notes\.txt/);
  assert.equal(run.status().status, 'aborted');
});

onEachHost('a reflection rests on evidence that holds, and a proposal on a reflection', (s) => {
  const run = new Verification(s).finish();
  const file = { type: 'evidence', id: 'evidence.json', digest: sha256(readFileSync(join(run.dir, 'evidence.json'))) };
  const event = { type: 'event', id: 'events.ndjson#revision=1', digest: sha256(s.read(run.dir, 'events.ndjson').split('\n')[1]) };
  const reflecting = (changes) => run.words('record-reflection', '--input', {
    trigger: 'workaround', classification: 'tool_gap', observation: 'See /home/dev/log', evidence_refs: [file, event],
    impact: 'low', confidence: 'high', recommended_disposition: 'continue', ...changes,
  });
  s.refused(reflecting({ evidence_refs: [] }), 'runtime_error', /confidence can only be `low`/);
  s.refused(reflecting({ evidence_refs: [{ ...file, id: '../run/evidence.json' }] }), 'runtime_error', /stays inside/);
  s.refused(reflecting({ evidence_refs: [{ ...event, digest: file.digest }] }), 'runtime_error', /revision=1 has the digest/);
  s.refused(reflecting({ reasoning: 'First I' }), 'runtime_error', /reasoning is never stored/);
  const [{ ref }] = s.json(reflecting()).reflection_refs;
  assert.equal(s.readJson(run.dir, ref).observation, 'See [LOCAL_PATH]');

  const plan = { replay_cases: [{ header: 'Bearer abc' }], regression_suites: [], independent_review: 'required' };
  const proposing = (source) => run.words('propose-improvement', '--reflection', source, '--input', { problem_type: 'skill_gap', proposed_change: 'Ask', validation_plan: plan });
  s.refused(proposing('evidence.json'), 'invalid_input', /--reflection/);
  const proposal = s.readJson(run.dir, s.json(proposing(ref)).improvement_proposal_refs[0].ref);
  assert.deepEqual(proposal.validation_plan.replay_cases, [{ header: 'Bearer [REDACTED]' }]);
  assertFits('improvement-proposal', proposal);
  assert.equal(s.json(run.words('validate')).revision, 5);
  s.edit(join(run.dir, ref), '"low"', '"high"');
  s.refused(run.words('validate'), 'runtime_error', /reflection_digest does not match/);
});
