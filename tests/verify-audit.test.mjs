import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { assert, onEachHost, sealed } from './support/scratch.mjs';
import { writeSnapshots } from './support/journals.mjs';
import { check, Verification } from './support/verification.mjs';

onEachHost('an audit needs only the run\'s folder, and finds each changed file', (s) => {
  const run = new Verification(s).finish();
  const log = run.evidence().stages.final_l0.checks[0].log_ref;
  rmSync(s.path('repo'), { recursive: true });
  const copy = () => {
    rmSync(s.path('copy'), { recursive: true, force: true });
    cpSync(run.dir, s.path('copy'), { recursive: true });
    return ['verify', 'validate', '--run', 'copy'];
  };
  assert.equal(s.json(copy()).valid, true);
  for (const [file, from, to] of [
    ['contract.json', 'is 4', 'is 5'], ['profile.json', 'grep 4', 'true'], ['artifact.json', 'adder', 'other'], [log, '4', '5'],
    ['review-result.json', 'read sum', 'ran sum'], ['evidence.json', '"reviewer"', '"other"'], ['events.ndjson', '"reviewer"', '"other"'],
    ['snapshot.json', '"revision": 3', '"revision": 4'],
  ]) {
    const validate = copy();
    s.edit(`copy/${file}`, from, to);
    s.refused(validate, 'invalid_input', new RegExp(file));
  }
  const validate = copy();
  rmSync(s.path('copy/evidence.json'));
  s.refused(validate, 'runtime_error', /evidence\.json: it does not exist/);
  assert.equal(s.json(['verify', 'doctor', '--run', 'copy']).healthy, false);
  s.refused(['verify', 'status', '--run', 'home'], 'invalid_input', /not the folder of a run/);
});

onEachHost('an edited profile is never run, even if it was sealed again', (s) => {
  const run = new Verification(s, { l0_checks: [check('unit', 'false')] }).init();
  s.write(join(run.dir, 'profile.json'), JSON.stringify(sealed({ ...run.profile, l0_checks: [check('unit', 'true')] }, 'verification_profile_digest')));
  s.refused(run.words('run-smoke'), 'invalid_input', /profile\.json is not the one that was frozen/);
});

onEachHost('what a crash leaves is ignored by readers and repaired by the next write', (s) => {
  const run = new Verification(s).init().smoke().record();
  appendFileSync(join(run.dir, 'events.ndjson'), '{"event_digest":"sha');
  s.write(join(run.dir, 'snapshot.json'), '');
  s.write(join(run.dir, 'evidence.json'), '{"terminal_outcome": "pass"}');
  const { evidence_digest: digest, recovery_needed: needsRecovery } = s.json(run.words('validate'));
  assert.deepEqual([digest, needsRecovery], [null, true]);
  assert.equal(s.json(run.final().words('doctor')).healthy, true);
});

onEachHost('a run in the original\'s layout can be audited, but not continued', (s) => {
  const run = new Verification(s).init();
  const foreign = () => ({ ...s.readJson(run.dir, 'snapshot.json'), skill_provenance: { name: 'verify-agent-output', version: '1.3.0', content_digest: `sha256:${'a'.repeat(64)}` } });
  const first = foreign();
  writeSnapshots(s, run.smoke().dir, [first, foreign()]);
  assert.deepEqual(s.json(run.words('validate')), { valid: true, run_id: 'run', revision: 1, status: 'smoke_passed', evidence_digest: null, recovery_needed: false });
  s.refused(run.recording(run.review()), 'skill_drift', /@cr1992\/agentkit began this work/);
  assert.deepEqual([run.status().revision, s.json(run.words('doctor')).skill_drift], [1, true]);
});

onEachHost('a rewritten history cannot turn failed checks into a pass', (s) => {
  const run = new Verification(s, { l0_checks: [check('unit', 'false')] }).init().smoke();
  const evidence = sealed({ ...run.evidence(), terminal_outcome: 'pass' }, 'evidence_digest');
  const terminal = { outcome: 'pass', evidence_ref: 'evidence.json', evidence_digest: evidence.evidence_digest };
  s.write(join(run.dir, 'evidence.json'), JSON.stringify(evidence));
  writeSnapshots(s, run.dir, [{ ...s.readJson(run.dir, 'snapshot.json'), revision: 0, terminal }]);
  s.refused(run.words('validate'), 'invalid_input', /terminal_outcome is not what its stages give/);
});
