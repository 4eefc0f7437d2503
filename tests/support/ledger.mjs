// A ledger to work on, and valid inputs to vary.
import { readdirSync } from 'node:fs';
import { contract } from './contract.mjs';
import { assert, sealed } from './scratch.mjs';

export const digest = (digit) => `sha256:${digit.repeat(64)}`;

export const needs = (requirement) => ({
  requirement,
  provider: requirement === 'independent_evidence' ? 'verify-agent-output' : 'none',
  artifact_scope: requirement === 'not_applicable' ? requirement : 'node_output',
});

export const node = (id, requirement = 'worker_self_check', changes = {}) => (
  { node_id: id, objective: `Do ${id}`, verification: needs(requirement), ...changes }
);

export const dispatch = (attempt_id, changes) => ({
  schema_version: 2,
  worker_id: 'agent',
  orchestration_mode: 'full',
  attempt_id,
  attempt: 1,
  previous_attempt_id: null,
  tier: 'mid',
  model: 'small',
  reasoning_effort: 'low',
  adjustment_action: 'initial',
  failure_kind: null,
  failure_ref: null,
  selection_reason: 'It is easy',
  config_source: ['policy.json'],
  configuration_state: 'persisted-config',
  model_resolution_state: 'discovered-and-validated',
  capability_source: 'cache',
  capability_fingerprint: digest('c'),
  dispatch_provenance: 'explicit',
  token_budget: 1000,
  max_attempts: 2,
  ...changes,
});

export const ARTIFACT = {
  schema_version: 1,
  provider: 'caller-supplied',
  repository_id: 'adder',
  object_format: 'sha1',
  base_sha: '1'.repeat(40),
  artifact_sha: '2'.repeat(40),
};

export const evidence = ({ contract_digest }, changes) => sealed({
  schema_version: 1,
  protocol_version: 1,
  run_id: 'run',
  runtime_version: '1.0.0',
  contract_digest,
  verification_profile_digest: digest('d'),
  artifact_ref: ARTIFACT,
  stages: { smoke_l0: { passed: true }, l1_review: { verdict: 'pass' }, final_l0: { passed: true } },
  terminal_outcome: 'pass',
  completion_scope: 'verification_only',
  human_gate_required: false,
  provenance: { provider: 'verify-agent-output', verifier_run_id: 'r', verified_at: 'now', isolation_assurance: 'user_relayed', limitations: [] },
  ...changes,
}, 'evidence_digest');

/** A contract that this installation can keep a ledger under. */
export function ledgerContract(s, changes) {
  const { content_digest } = s.json(['orchestrate', 'ledger', 'capabilities']);
  return contract({
    permissions: { mode: 'write', writable_paths: ['src'] },
    skill_set: ['orchestrate-subagents', 'verify-agent-output'].map((name) => ({ name, content_digest, provider_mode: 'primary' })),
    extensions: { verification: { provider: 'verify-agent-output' } },
    ...changes,
  });
}

/** The protocol's commands on one ledger. */
export class Ledger {
  constructor(s, dir) {
    Object.assign(this, { s, dir });
  }

  static begin(s) {
    return new Ledger(s, s.json(['orchestrate', 'ledger', 'init', '--contract', ledgerContract(s)]).ledger);
  }

  get contract() { return this.s.readJson(this.dir, 'contract.json'); }
  get events() { return this.s.read(this.dir, 'events.ndjson').split('\n').slice(0, -1); }

  lockOwner() {
    try { return readdirSync(this.s.path(this.dir, 'lock'))[0]; } catch { return undefined; }
  }

  /** Each key of `flags` is a flag's name. */
  words(command, flags = {}) {
    return ['orchestrate', 'ledger', command, '--ledger', this.dir, ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value])];
  }

  ok(command, flags) { return this.s.json(this.words(command, flags)); }

  /** The command must be refused with that message, and add no event. */
  refuses(pattern, command, flags) {
    const before = this.s.read(this.dir, 'events.ndjson');
    this.s.refused(this.words(command, flags), 'invalid_input', pattern);
    assert.equal(this.s.read(this.dir, 'events.ndjson'), before);
  }

  add(...shape) { return this.ok('add-node', { input: node(...shape) }); }
  attach(id, type, input) { return this.ok('attach', { node: id, type, input }).attachments.at(-1); }
  move(id, state, more) { return this.ok('update', { node: id, input: { state, ...more } }).nodes[id]; }
  cannotPass(pattern, id, verification_ref) { this.refuses(pattern, 'update', { node: id, input: { state: 'passed', verification_ref } }); }

  finish(id) {
    this.attach(id, 'report', { done: id });
    return this.move(id, 'passed');
  }
}
