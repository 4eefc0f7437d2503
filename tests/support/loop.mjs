// One loop on a small repository, round by round.
import { sealed } from './scratch.mjs';
import { contractFor, fixedSum, profile, reviewOf, Verification } from './verification.mjs';

export class Loop {
  /** Other options are changes to the profile. */
  constructor(s, { id = 'loop', provider = 'embedded', artifact = fixedSum(s), stateRoot = 'state', ...changes } = {}) {
    Object.assign(this, { s, id, provider, artifact, stateRoot, contract: contractFor(s, 'loop', 'verify'), profile: profile(changes) });
    this.dir = s.path(stateRoot, 'loops', id);
  }

  starting(...more) {
    const place = ['--state-root', this.stateRoot, '--loop-id', this.id, ...(this.provider === 'embedded' ? ['--workdir', 'repo'] : [])];
    return ['loop', 'init', '--contract', this.contract, '--profile', this.profile, '--provider', this.provider, ...place, ...more];
  }

  /** The words of a command on the loop. */
  words(command, ...more) { return ['loop', command, '--loop', this.dir, ...more]; }

  /** Runs a command on the loop, and returns what it printed. */
  do(command, ...more) { return this.s.json(this.words(command, ...more)); }

  init(...more) {
    this.s.json(this.starting(...more));
    return this;
  }

  /** Commits `files`, and returns the Artifact Ref. */
  commit(files) {
    this.artifact = { ...this.artifact, artifact_sha: this.s.commit('repo', files) };
    return this.artifact;
  }

  open(runId = 'run') {
    this.nonce = this.do('record-artifact', '--artifact', this.artifact, '--verification-run-id', runId).current_iteration.review_challenge_nonce;
    return this;
  }

  reviewing(changes) {
    return this.words('record-embedded-review', '--review', reviewOf(this, changes), '--assurance', 'user_relayed', '--reviewer-run-id', 'reviewer');
  }

  /** One whole embedded iteration, on a commit with that sum. Returns the state. */
  round(sum, review) {
    this.commit({ 'sum.txt': `${sum}\n` });
    this.open().do('run-embedded-l0');
    return this.s.json(this.reviewing(review));
  }

  /** The Evidence of a real run on the present Artifact, with `changes` and sealed anew. */
  evidence(runId = 'run', changes = {}) {
    const run = Object.assign(new Verification(this.s, { id: runId, artifact: this.artifact, stateRoot: 'verify' }), { contract: this.contract, profile: this.profile });
    if (!this.s.exists(run.dir) && run.init().smoke().summary.status === 'smoke_passed') run.record().final();
    return sealed({ ...run.evidence(), ...changes }, 'evidence_digest');
  }
}
