// One verification of a small repository, step by step.
import { join } from 'node:path';
import { contract } from './contract.mjs';
import { sealed } from './scratch.mjs';

/** A check that runs `script` with /bin/sh. */
export const check = (id, script, changes) => ({
  check_id: id, argv: ['sh', '-c', script], cwd_rel: '.', stage: 'both', timeout_ms: 60_000, expected_exit_codes: [0], ...changes,
});

export const finding = (changes) => ({
  contract_item_id: 'adds', class: 'functional', evidence: 'sum.txt:1', expected: '4', actual: '5', ...changes,
});

export const profile = ({ runtime, ...changes } = {}) => sealed({
  schema_version: 1,
  profile_id: 'adder-checks',
  l0_checks: [check('unit', 'grep 4 sum.txt')],
  l1_review: [{ contract_item_id: 'adds', lenses: ['functional'] }],
  protected_verifier_paths: [],
  allowed_validation_changes: [],
  runtime: {
    env_allowlist: ['PATH'],
    executable_paths: { sh: '/bin/sh' },
    cache_policy: 'trusted_identity',
    network_policy: 'contract_authorized',
    max_log_bytes: 4096,
    ...runtime,
  },
  human_gate: 'none',
  ...changes,
}, 'verification_profile_digest');

/** Makes `repo` with a base commit and one that fixes the sum, and returns their Artifact Ref. */
export function fixedSum(s, change) {
  const base = s.commit('repo', { '.gitignore': 'build/\n', 'sum.txt': '3\n', 'tests/sum.sh': 'grep 4 sum.txt\n' });
  const commit = s.commit('repo', { 'sum.txt': '4\n', ...change });
  const format = commit.length === 40 ? 'sha1' : 'sha256';
  return { schema_version: 1, provider: 'caller-supplied', repository_id: 'adder', object_format: format, base_sha: base, artifact_sha: commit };
}

/** A contract that names this installation's skill of each tool. */
export function contractFor(s, ...tools) {
  const entry = ({ skill: name, content_digest }) => ({ name, version: '1', content_digest, provider_mode: 'primary' });
  return contract({ skill_set: tools.map((tool) => entry(s.json([tool, 'capabilities']))) });
}

/** A review that finds no defect in what a verification or a loop is about. */
export const reviewOf = (subject, changes) => sealed({
  schema_version: 1,
  review_result_id: 'review',
  contract_digest: subject.contract.contract_digest,
  verification_profile_digest: subject.profile.verification_profile_digest,
  artifact_ref: subject.artifact,
  challenge_nonce: subject.nonce,
  verdict: 'no_defect_found',
  findings: [],
  forensics: ['read sum.txt'],
  ...changes,
}, 'review_result_digest');

export class Verification {
  /** Other options are changes to the profile. */
  constructor(s, { id = 'run', artifact = fixedSum(s), workdir = 'repo', stateRoot = 'state', ...changes } = {}) {
    Object.assign(this, { s, id, artifact, workdir, stateRoot, contract: contractFor(s, 'verify'), profile: profile(changes) });
    this.dir = s.path(stateRoot, 'runs', id);
  }

  /** The words of a command that takes the three inputs. */
  starting(command = 'init', ...more) {
    const inputs = ['verify', command, '--contract', this.contract, '--profile', this.profile, '--artifact', this.artifact];
    const place = ['--workdir', this.workdir, '--state-root', this.stateRoot, '--run-id', this.id, '--isolation-assurance', 'user_relayed'];
    return [...inputs, ...(command === 'preflight' ? [] : place), ...more];
  }

  /** The words of a command on the run. */
  words(command, ...more) { return ['verify', command, '--run', this.dir, ...more]; }

  recording(review, ...more) {
    return this.words('record-review', '--review', review, '--verifier-run-id', 'reviewer', '--isolation-assurance', 'user_relayed', ...more);
  }

  review(changes) { return reviewOf(this, changes); }

  init(...more) {
    this.nonce = this.s.json(this.starting('init', ...more)).review_challenge_nonce;
    return this;
  }

  smoke(options) { return this.#step(this.words('run-smoke'), options); }
  record(changes) { return this.#step(this.recording(this.review(changes))); }
  final() { return this.#step(this.words('run-final')); }
  finish() { return this.init().smoke().record().final(); }

  status() { return this.s.json(this.words('status')); }
  evidence() { return this.s.readJson(this.dir, 'evidence.json'); }
  smokeLogs() { return this.status().stages.smoke_l0.checks.map((result) => this.s.read(join(this.dir, result.log_ref))); }

  #step(words, options) {
    this.summary = this.s.json(words, options);
    return this;
  }
}
