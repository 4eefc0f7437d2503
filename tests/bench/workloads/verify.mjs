// A verification, step by step.
import { flags, READS_THE_DIFF, reviewer } from '../../support/proving.mjs';
import { assert } from '../../support/scratch.mjs';
import { check, fixedSum, Verification } from '../../support/verification.mjs';
import { files, reflectionOn, settle } from '../inputs.mjs';

export const repository = {
  size: 5000,
  unit: 'files',
  job(s, size) {
    s.written = ['state', 'drafts'];
    s.commit('repo', files(size));
    const artifact = fixedSum(s);
    settle(s, 'repo');
    const [run, other] = ['run', 'other'].map((id) => new Verification(s, { id, artifact }));
    s.time(['verify', 'prepare', '--workdir', 'repo', '--out-dir', 'drafts']);
    s.time(['verify', 'scaffold', '--kind', 'artifact', '--workdir', 'repo', '--base-sha', artifact.base_sha]);
    s.time(['verify', 'readiness', '--contract', run.contract, '--profile', run.profile, '--workdir', 'repo']);
    for (const command of ['preflight', 'prepare-run']) s.time(other.starting(command));

    s.timing(() => run.init().smoke());
    for (const command of ['review-input', 'review-bundle']) s.time(run.words(command));
    s.timing(() => run.record().final());
    assert.equal(run.evidence().terminal_outcome, 'pass');
    for (const command of ['status', 'inspect', 'validate', 'doctor']) s.time(run.words(command));

    const [reflection, proposal] = reflectionOn(s, run.dir, 'evidence.json');
    const [{ ref }] = JSON.parse(s.time(run.words('record-reflection', '--input', reflection))).reflection_refs;
    s.time(run.words('propose-improvement', '--reflection', ref, '--input', proposal));
    s.time(['trace', 'inventory', '--project-root', 'repo']);
    s.time(['verify', 'run', '--workdir', 'repo', '--base', artifact.base_sha, '--check', 'true', '--require', 'It adds', ...flags(reviewer(READS_THE_DIFF))]);
  },
};

export const output = {
  size: 100,
  unit: 'MB printed by a check',
  job(s, size) {
    const loud = check('loud', `yes 'a line of a log' | head -c ${size * 1e6}`);
    const run = new Verification(s, { l0_checks: [loud], runtime: { max_log_bytes: 1 << 20 } }).init();
    assert.equal(s.timing(() => run.smoke()).summary.status, 'smoke_passed');
  },
};
