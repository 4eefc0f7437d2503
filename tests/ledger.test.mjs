// The protocol's ledger: its graph, its gates and its audit.
import { appendFileSync, cpSync, rmSync } from 'node:fs';
import canonicalize from 'canonicalize';
import { ARTIFACT, digest, dispatch, evidence, Ledger, ledgerContract, needs, node } from './support/ledger.mjs';
import { assert, onEachHost, ROOT, sealed } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';

onEachHost('init wants this installation, a free id and a place outside the repository', (s) => {
  const init = (contract, ...more) => ['orchestrate', 'ledger', 'init', '--contract', contract, '--state-root', 'repo/state', '--ledger-id', 'one', ...more];
  s.write('repo/file', '');
  const contract = ledgerContract(s, { environment: { repository: s.path('repo'), isolation: 'worktree' } });
  s.refused(init(ledgerContract(s, { skill_set: [] })), 'invalid_input', /orchestrate-subagents/);
  s.refused(init(contract), 'invalid_input', /inside/);
  assert.ok(!s.exists('repo/state'));

  s.write('repo/state/ledgers/one/contract.json', '{"torn');
  s.write('repo/state/ledgers/one/notes.txt', 'mine');
  const ledger = new Ledger(s, s.json(init(contract, '--allow-repository-state')).ledger);
  assert.deepEqual([ledger.ok('doctor').healthy, s.read(ledger.dir, 'notes.txt')], [true, 'mine']);
  s.refused(init(contract, '--allow-repository-state'), 'runtime_error', /is taken/);
  s.refused(['orchestrate', 'ledger', 'status', '--ledger', 'repo/state'], 'invalid_input', /ledgers\/one/);
});

onEachHost('a bad node or edge is refused with the field at fault', (s) => {
  const ledger = Ledger.begin(s);
  for (const id of ['a', 'b']) ledger.add(id);
  ledger.ok('add-edge', { input: { from: 'a', to: 'b', kind: 'barrier' } });
  const writes = (...writable_paths) => ({ permissions: { mode: 'write', writable_paths } });
  for (const [pattern, input] of [
    [/node_id `a` is taken/, node('a')],
    [/required must be true or false/, node('c', undefined, { required: 'false' })],
    [/`src2`, which is outside/, node('c', undefined, writes('src/a', 'src2'))],
    [/no `\.\.`/, node('c', undefined, writes('src/../x'))],
    [/only for a critic or a scout/, node('c', 'not_applicable')],
    [/may write/, node('c', 'not_applicable', { role: 'critic', ...writes('src') })],
    [/verification\.provider/, node('c', undefined, { verification: { ...needs('independent_evidence'), provider: 'none' } })],
  ]) ledger.refuses(pattern, 'add-node', { input });
  for (const [pattern, from, to] of [[/cycle/, 'b', 'a'], [/itself/, 'a', 'a'], [/^to: .* no node `z`/, 'a', 'z']]) {
    ledger.refuses(pattern, 'add-edge', { input: { from, to, kind: 'dependency' } });
  }
  ledger.refuses(/revision is 3/, 'add-node', { input: node('c'), 'expected-revision': '2' });
});

onEachHost('a retry cites its failure, and its pass frees those who wait', (s) => {
  const ledger = Ledger.begin(s);
  for (const id of ['first', 'second', 'later']) ledger.add(id);
  ledger.ok('add-edge', { input: { from: 'first', to: 'later', kind: 'dependency' } });
  ledger.refuses(/capability_fingerprint/, 'dispatch-record', { node: 'first', input: dispatch('t1', { capability_fingerprint: null }) });
  ledger.refuses(/failure_ref/, 'dispatch-record', { node: 'first', input: dispatch('t1', { failure_ref: undefined }) });
  ledger.ok('dispatch-record', { node: 'first', input: dispatch('t1') });
  ledger.refuses(/was dispatched/, 'update', { node: 'first', input: { state: 'pending' } });
  ledger.move('first', 'failed', { tokens: { input_tokens: 7, output_tokens: 3, total_tokens: 10 } });
  const account = ledger.attach('first', 'report', { why: 'late' }).digest;
  ledger.cannotPass(/final/, 'first');

  const retry = (changes) => ({
    node: 'second',
    input: dispatch('t2', { attempt: 2, previous_attempt_id: 't1', adjustment_action: 'retry_same', failure_kind: 'context_gap', failure_ref: account, ...changes }),
  });
  ledger.refuses(/failure_ref/, 'dispatch-record', retry({ failure_ref: digest('f') }));
  ledger.refuses(/max_attempts is 1/, 'dispatch-record', retry({ max_attempts: 1 }));
  ledger.ok('dispatch-record', retry());
  ledger.attach('later', 'report', {});
  ledger.cannotPass(/waits for .* first/, 'later');
  ledger.finish('second');
  ledger.move('later', 'passed', { tokens: 5 });
  const status = ledger.ok('status');
  assert.deepEqual([status.summary.completion_ready, status.summary.token_accounting.total_tokens], [true, 15]);
  assertFits('orchestration-ledger', status);
});

onEachHost('a recheck covers the outputs as they are now', (s) => {
  const ledger = Ledger.begin(s);
  ledger.add('a', 'controller_recheck');
  const record = (...stable_output_digests) => ({
    schema_version: 1, report_type: 'controller_recheck', contract_digest: ledger.contract.contract_digest, stable_output_digests, outcome: 'pass', checked_at: '2026-01-01T00:00:00Z',
  });
  const first = ledger.attach('a', 'report', { part: 1 }).digest;
  ledger.cannotPass(/recheck record/, 'a', first);
  const early = ledger.attach('a', 'report', record(first)).digest;
  const second = ledger.attach('a', 'loop', { part: 2 }).digest;
  ledger.cannotPass(/stable_output_digests/, 'a', early);
  assertFits('controller-recheck-record', record(second, first));
  const verification_ref = ledger.attach('a', 'report', record(second, first)).digest;
  assert.equal(ledger.move('a', 'passed', { verification_ref }).verification_assurance, 'controller_recheck');
});

onEachHost('only sound, passing Evidence for the node\'s own contract and commit passes it', (s) => {
  const ledger = Ledger.begin(s);
  ledger.add('a', 'independent_evidence');
  const part = s.json(['contract', 'project', '--input', ledger.contract, '--items', 'adds']);
  ledger.refuses(/artifact_ref/, 'attach', { node: 'a', type: 'evidence', input: evidence(ledger.contract) });
  ledger.attach('a', 'artifact', ARTIFACT);
  ledger.refuses(/contract_digest/, 'attach', { node: 'a', type: 'evidence', input: evidence(part) });
  ledger.refuses(/stop_conditions/, 'attach', { node: 'a', type: 'contract', input: sealed({ ...part, stop_conditions: ['none'] }, 'contract_digest') });
  ledger.attach('a', 'contract', part);

  const { stages } = evidence(part);
  const notRun = { status: 'not_run' };
  for (const [pattern, changes] of [
    [/undecidable/, { terminal_outcome: 'undecidable' }],
    [/human_gate_required/, { human_gate_required: true }],
    [/stages give: fail/, { stages: { ...stages, final_l0: { passed: false } } }],
    [/did not run/, { stages: { smoke_l0: notRun, l1_review: notRun, final_l0: notRun } }],
    [/ran no check/, { stages: { ...stages, final_l0: { stage: 'final', passed: true, checks: [] } } }],
    [/stages\.final_l0/, { stages: { ...stages, final_l0: { passed: true, checks: [{ passed: false }] } } }],
    [/stages\.l1_review/, { stages: { ...stages, l1_review: { findings: [{}] } } }],
  ]) ledger.cannotPass(pattern, 'a', ledger.attach('a', 'evidence', evidence(part, changes)).digest);

  const proof = ledger.attach('a', 'evidence', evidence(part));
  const stored = s.read(ledger.dir, proof.ref);
  s.edit(s.path(ledger.dir, proof.ref), '"run"', '"other"');
  ledger.cannotPass(/was changed/, 'a', proof.digest);
  s.write(s.path(ledger.dir, proof.ref), stored);
  assert.equal(ledger.move('a', 'passed', { verification_ref: proof.digest }).state, 'passed');

  for (const id of ['stopped', 'b']) {
    ledger.add(id, 'independent_evidence');
    ledger.attach(id, 'artifact', ARTIFACT);
  }
  ledger.attach('stopped', 'evidence', evidence(ledger.contract, { terminal_outcome: 'blocked_safety' }));
  ledger.cannotPass(/safety/, 'b', ledger.attach('b', 'evidence', evidence(ledger.contract)).digest);
  assert.match(s.run(['ledger', 'report', '--ledger', ledger.dir]).stdout, /In doubt[^]*a was accepted, but its proof no longer holds/);
});

onEachHost('a pass that 0.1.0 gave to Evidence in which nothing ran still opens, and is named', (s) => {
  cpSync(`${ROOT}/tests/fixtures/0.1.0/ledger-not-run`, s.path('old'), { recursive: true });
  assert.equal(s.json(['orchestrate', 'ledger', 'status', '--ledger', 'old']).nodes.a.state, 'passed');
  const { healthy, findings } = s.json(['orchestrate', 'ledger', 'doctor', '--ledger', 'old']);
  assert.deepEqual([healthy, findings[0]], [false, 'verification_gate_invalid:a']);
  assert.match(s.run(['ledger', 'report', '--ledger', 'old']).stdout, /In doubt[^]*did not run/);
});

onEachHost('a batch blows its fuse on a run of like failures', (s) => {
  const ledger = Ledger.begin(s);
  ledger.ok('batch-init', { input: { batch_id: 'b', loop_ids: ['1', '2', '3', '4', '4'], limits: { consecutive_identical_signature: 2 } } });
  const stopped = (loop_id, failure_key) => ({ batch: 'b', input: { loop_id, state: 'stopped', failure_key } });
  for (const record of [stopped('1', 'lint'), stopped('2', 'unit')]) ledger.ok('batch-record', record);
  ledger.refuses(/recorded already/, 'batch-record', stopped('2', 'unit'));
  assert.equal(ledger.ok('batch-status', { batch: 'b' }).limits.max_failures, 4);
  ledger.ok('batch-record', stopped('3', 'unit'));
  assert.deepEqual(ledger.ok('batch-fuse', { batch: 'b' }).fuse, { kind: 'identical_failure_fuse', failure_key: 'unit', consecutive: 2 });
  ledger.refuses(/fused/, 'batch-record', stopped('4'));
});

onEachHost('doctor names what was changed, and rebuild repairs only what a crash left', (s) => {
  const ledger = Ledger.begin(s);
  ledger.add('a');
  const [report] = ledger.finish('a').stable_outputs;
  const [reflection] = ledger.ok('record-reflection', { input: { classification: 'tool_gap', observation: 'Slow' } }).reflection_refs;
  const [proposal] = ledger.ok('propose-improvement', { reflection: reflection.reflection_id, input: { proposed_change: 'Cache' } }).improvement_proposal_refs;
  appendFileSync(s.path(ledger.dir, 'events.ndjson'), '{"torn');
  assert.deepEqual([ledger.ok('doctor').recovery_needed, ledger.ok('rebuild').revision, ledger.ok('doctor').healthy], [true, 5, true]);

  for (const { ref } of [report, reflection, proposal, { ref: 'contract.json' }]) rmSync(s.path(ledger.dir, ref));
  ledger.refuses(/contract\.json/, 'add-node', { input: node('b') });
  const found = ['contract_invalid', `attachment_invalid:${report.attachment_id}`, `reflection_invalid:${reflection.reflection_id}`];
  assert.deepEqual(ledger.ok('doctor').findings, [...found, `proposal_invalid:${proposal.proposal_id}`]);

  s.write(s.path(ledger.dir, 'events.ndjson'), `${ledger.events.slice(0, -1).join('\n')}\n`);
  assert.deepEqual(ledger.ok('doctor').findings, [...found, 'journal_truncated']);
  ledger.refuses(/lost events/, 'rebuild');
});

onEachHost('a journal of whole snapshots from another installation can be audited and given up, but not continued', (s) => {
  const ledger = Ledger.begin(s);
  ledger.add('a', 'controller_recheck');
  const snapshot = { ...ledger.add('b'), revision: 0 };
  snapshot.skill_provenance.content_digest = digest('0');
  Object.assign(snapshot.nodes.a, { state: 'passed', verification_ref: 'trust me' });
  Object.assign(snapshot.nodes.b, { state: 'running', tokens: -1 });
  const event = { schema_version: 1, revision: 0, kind: 'initialized', recorded_at: snapshot.created_at, previous_event_digest: null, snapshot };
  s.write(s.path(ledger.dir, 'events.ndjson'), `${canonicalize(sealed(event, 'event_digest'))}\n`);
  s.write(s.path(ledger.dir, 'snapshot.json'), JSON.stringify(snapshot));

  const { findings, recovery_needed } = ledger.ok('doctor');
  assert.deepEqual([findings, recovery_needed], [['verification_gate_invalid:a', 'missing_dispatch:b', 'tokens_invalid:b', 'skill_drift'], false]);
  ledger.refuses(/skill_drift/, 'add-node', { input: node('c') });
  s.json(['ledger', 'close', '--abandon', '--reason', 'Too old', '--ledger', ledger.dir, '--json']);
  assert.deepEqual(ledger.ok('status').lifecycle, { state: 'abandoned', reason: 'Too old' });
});
