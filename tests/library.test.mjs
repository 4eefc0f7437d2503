// The library's pure functions, by the package's own name. Where a command does the same, they must agree with it.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import * as kit from 'agentkit';
import canonicalize from 'canonicalize';
import { contract, draft } from './support/contract.mjs';
import { Shop, judged, newKey, unzip, zip } from './support/proving.mjs';
import { assert, onEachHost, sha256 } from './support/scratch.mjs';
import * as traces from './support/traces.mjs';
import { finding } from './support/verification.mjs';

const DIGEST = sha256('');
const refuses = (action, Class, message) => assert.throws(action, (error) => {
  assert.match(error.message, message);
  return error instanceof Class && error instanceof kit.AgentkitError && error.name === Class.name;
});

test('import and require give the same functions, and each module throws its own class', async () => {
  const require = createRequire(import.meta.url);
  assert.deepEqual(Object.keys(kit).filter((name) => !['default', 'module.exports'].includes(name)), Object.keys(require('agentkit')).sort());
  for (const [subpath, name] of [['contract', 'ContractError'], ['verify', 'ValidationError'], ['loop', 'LoopValidationError']]) {
    const { parseJsonStrict, [name]: Class } = await import(`agentkit/${subpath}`);
    assert.deepEqual([parseJsonStrict, Class], [require(`agentkit/${subpath}`).parseJsonStrict, kit[name]]);
    refuses(() => parseJsonStrict('{"a":1,"a":2}'), Class, /the key `a` occurs twice/);
  }
});

test('canonical text and digests are those of an independent implementation', () => {
  const value = JSON.parse('{"\\ud83d\\ude00":[1e21,-0,0.1,9007199254740992],"\\ufb33":"\\u0000\\"é","__proto__":{"10":1,"9":[]},"":null}');
  assert.equal(kit.canonicalJson(value), canonicalize(value));
  assert.equal(kit.canonicalJson('\ufeff'), '"\ufeff"');
  const saved = `\ufeff${JSON.stringify(value, null, 2).replaceAll('\n', '\r\n')}`;
  for (const text of [saved, Buffer.from(saved)]) {
    assert.equal(kit.digestJsonText(text), sha256(canonicalize(value)));
    assert.equal(canonicalize(kit.parseJsonStrict(text)), canonicalize(value));
  }
  assert.deepEqual([kit.sha256('é'), kit.digestBytes(Buffer.from('é'))], [sha256('é'), sha256('é')]);
});

test('an envelope digest leaves out one top-level key, which only a contract has by default', async () => {
  const [inner, verify] = [{ a: { seal: 1 } }, await import('agentkit/verify')];
  const digests = [
    kit.envelopeDigest({ ...inner, contract_digest: undefined }),
    verify.envelopeDigest({ ...inner, seal: 2 }, 'seal'),
    kit.digestJsonText('{"seal":2,"a":{"seal":1}}', 'seal'),
  ];
  assert.deepEqual(new Set(digests), new Set([sha256(canonicalize(inner))]));
  refuses(() => verify.envelopeDigest(contract()), kit.ValidationError, /field must be/);
  refuses(() => kit.envelopeDigest([]), kit.ContractError, /must hold a JSON object, not a list/);
});

test('a value that JSON cannot hold has no digest, and the refusal says where it is', () => {
  const cycle = {};
  cycle.self = cycle;
  const nested = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, 0);
  for (const [value, message] of [
    [undefined, /^value\.a\[0\] is undefined/], [NaN, /is NaN/], [-Infinity, /is -Infinity/], [1n, /is a bigint/],
    [Symbol('s'), /is a symbol/], [() => {}, /is a function/], [Object.assign([], { length: 1 }), /\[0\]\[0\] is undefined/],
    [new Date(0), /instance of Date/], [new Map([[1, 2]]), /instance of Map/], [Buffer.from('x'), /instance of Buffer/],
    [new (class Point { x = 1; })(), /instance of Point/], [Object('boxed'), /instance of String/],
    [Object.create(Object.assign(Object.create(null), { inherited: 1 })), /instance of a class/],
    [Object.defineProperty({}, 'toJSON', { value: () => 1 }), /object with toJSON/],
    ['\ud800', /not valid JSON/], [{ '\udc00': 1 }, /not valid JSON/], [cycle, /holds itself/],
    [nested(120, (inner) => [inner]), /limit of 120 levels/], [nested(100_000, (inner) => [inner]), /nested too deeply/],
    [nested(60, (inner) => [inner, inner, 'x'.repeat(1000)]), /limit of 64 MiB/],
  ]) {
    refuses(() => kit.envelopeDigest({ a: [value] }), kit.ContractError, message);
  }
  for (const action of [kit.sha256, kit.parseJsonStrict]) {
    refuses(() => action('"\ud800"'), kit.ContractError, /lone surrogate/);
    refuses(() => action(new Uint16Array(1)), kit.ContractError, /must be a string or a Uint8Array/);
  }
  refuses(() => kit.digestJsonText('[9007199254740993]'), kit.DigestError, /would be rounded/);
  refuses(() => kit.digestJsonText(new Uint8Array(2 ** 26 + 1)), kit.DigestError, /limit of 64 MiB/);
});

test('shared parts, other realms and objects without a prototype are plain values', () => {
  const shared = Object.assign(Object.create(null), { n: 1 });
  assert.equal(kit.canonicalJson([shared, shared, runInNewContext('({ list: [] })')]), '[{"n":1},{"n":1},{"list":[]}]');
  assert.equal(kit.sha256(runInNewContext('new Uint8Array(0)')), DIGEST);
});

test("a digest kit throws the caller's class, and is never lenient", () => {
  class Mine extends Error {}
  const { canonicalJson, envelopeDigest, assertValidUnicode } = kit.createDigestKit({ ValidationError: Mine, defaultDigestField: 'seal' });
  assert.deepEqual([envelopeDigest({ seal: 1 }), envelopeDigest({ other: 1 }, 'other')], [sha256('{}'), sha256('{}')]);
  assert.throws(() => canonicalJson(NaN), Mine);
  assert.throws(() => assertValidUnicode('\ud800'), Mine);
  assert.equal(assertValidUnicode('😀'), undefined);
});

onEachHost('contracts are sealed, checked, narrowed and compared as by the commands', (s) => {
  const [unsealed, sealed] = [draft({ extra: 1 }), contract({ extra: 1 })];
  assert.deepEqual(kit.normalizeContract(Object.freeze(unsealed)), sealed);
  assert.equal(kit.validateContract(sealed), sealed);
  assert.equal(kit.validateContract(unsealed, { requireDigest: false }), unsealed);
  refuses(() => kit.validateContract(unsealed), kit.ContractError, /contract_digest/);
  refuses(() => kit.validateContract({ ...sealed, objective: 'Other' }), kit.ContractError, /changed after it was sealed/);
  refuses(() => kit.validateContract(draft({ objective: '' }), { requireDigest: false }), kit.ContractError, /objective/);
  assert.equal(kit.acceptanceItemDigest(sealed.acceptance[0]), sha256(canonicalize(sealed.acceptance[0])));

  const narrow = kit.projectContract(sealed, ['tidy'], { contractId: 'part' });
  assert.deepEqual(narrow, s.json(['contract', 'project', '--input', sealed, '--items', 'tidy', '--contract-id', 'part']));
  assert.deepEqual(kit.contractDiff(sealed, narrow), s.json(['contract', 'diff', '--left', sealed, '--right', narrow]));
  const [first, second] = [1, 2].map(() => kit.projectContract(sealed, ['adds']).contract_id);
  assert.ok(first.startsWith('adder--proj-') && first !== second);
  refuses(() => kit.projectContract(sealed, ['none']), kit.ContractError, /no item `none`/);
});

onEachHost('the review budget decides as the command does', (s) => {
  const policy = {
    schema_version: 1, max_primary_reviews_per_artifact: 1, max_escalation_reviews_per_artifact: 1,
    max_review_input_tokens: 100, require_distinct_lens: true, review_only_after_smoke_pass: true,
  };
  const review = { artifact_digest: DIGEST, kind: 'primary' };
  const history = [{ ...review, review_id: 'one', lens: 'scope', outcome: 'fail' }];
  const request = { ...review, schema_version: 1, lens: 'safety', decision_impact: 'ship', smoke_passed: true, estimated_input_tokens: 1 };
  const printed = s.json(['orchestrate', 'review-budget', 'evaluate', '--policy', policy, '--history', history, '--request', request], { status: 2 });
  assert.deepEqual(kit.evaluateReviewBudget(policy, history, request), printed);
  assert.deepEqual(kit.validateReviewPolicy(policy), policy);
  refuses(() => kit.validateReviewPolicy({ ...policy, extra: 1 }), kit.ReviewBudgetError, /^policy: .*extra/);
});

test("a worker's record holds until it expires", () => {
  const subject = { schema_version: 1, host: 'h', worker_profile: 'p', capability_fingerprint: DIGEST, binding: 'session:s' };
  const wanted = kit.normalizeRequirements({ ...subject, required: ['worker.b', 'worker.a', 'worker.b'] });
  const seen = kit.normalizeEffective({
    ...subject, observed_at: '2020-01-01T09:00:00+01:00', expires_at: '2020-01-01T09:00:00Z',
    outcomes: { 'worker.a': 'allowed', 'worker.b': 'allowed' }, evidence_refs: [{ type: 'probe', id: '1', digest: DIGEST }],
  });
  assert.deepEqual([wanted.required, seen.observed_at], [['worker.a', 'worker.b'], '2020-01-01T08:00:00.000Z']);
  const standings = [[seen, kit.parseTime(seen.observed_at)], [seen], [null]].map(([effective, now]) => kit.checkCapabilities(effective, wanted, now));
  assert.deepEqual(standings.map((it) => [it.ready, it.effective_status]), [[true, 'fresh'], [false, 'stale'], [false, 'absent']]);
  refuses(() => kit.checkCapabilities(seen, wanted, new Date(NaN)), kit.WorkerCapabilityError, /now must be a valid Date/);
  refuses(() => kit.parseTime('2020-02-30T08:00:00Z', 'observed_at'), kit.CapabilityCacheError, /^observed_at: .*real time/);
});

test("a host's fingerprint is of its tools, in any order", () => {
  const observed = { schema_version: 1, host: 'h', tools: [{ name: 'b', parameters: ['y', 'x'] }, { name: 'a' }] };
  const normal = kit.normalizeObserved(observed, 'h');
  assert.deepEqual(normal.tools, [{ name: 'a', parameters: [], returns: [] }, { name: 'b', parameters: ['x', 'y'], returns: [] }]);
  for (const form of [normal, observed]) assert.equal(kit.capabilityFingerprint(form), sha256(canonicalize({ tools: normal.tools })));
  refuses(() => kit.normalizeObserved(observed, 'other'), kit.CapabilityCacheError, /host must be other/);
});

test('failures have a signature, and blow a fuse', () => {
  const check = { check_id: 'unit', exit_code: 1, expected_exit_codes: [0], timed_out: false, passed: false, log_digest: DIGEST, log_ref: 'log' };
  const { contract_item_id, class: lens } = finding();
  assert.equal(kit.failureSignature({ checks: [check] }, null), sha256('[{"check_id":"unit","kind":"l0"}]'));
  assert.equal(kit.failureSignature(null, { findings: [finding()] }), sha256(canonicalize([{ kind: 'l1', contract_item_id, class: lens }])));
  assert.equal(kit.failureSignature({ checks: [{ ...check, passed: true }] }, { findings: [] }), null);

  const at = '2020-01-01T08:00:00.000Z';
  const limits = { max_failures: 1, consecutive_identical_signature: 3 };
  const batch = { batch_id: 'b', loop_ids: ['l'], mode: 'ordered', limits, records: [], state: 'active', fuse: null, created_at: at };
  const records = [{ loop_id: 'l', state: 'stopped', failure_key: null, result_ref: null, recorded_at: at }];
  assert.deepEqual([batch, { ...batch, records }].map(kit.evaluateBatchFuse), [null, { kind: 'max_failures', failures: 1 }]);
  refuses(() => kit.evaluateBatchFuse({ ...batch, limits: {} }), kit.LedgerError, /max_failures/);
});

const reasons = (audit) => audit.claims.map((claim) => claim.reason ?? claim.verdict);

onEachHost('a trace is audited as by the command, in every format', (s) => {
  for (const Format of [...traces.PROVING, ...traces.UNPROVING]) {
    const file = new Format(s, { 'a.md': 'One.\nTwo.\n' }).read('a.md').shell('npm test', `${`${'.'.repeat(999)}\n`.repeat(300)}Tests: 1 failed, 1 total\n`, 1)
      .answer('I read all of `a.md` (a.md:2). All tests pass.').save();
    const audit = kit.auditTrace(readFileSync(s.path(file)), { readFile: readFileSync, projectRoot: `${s.path('project')}/` });
    assert.deepEqual(audit, s.json(['trace', 'audit', file, '--project-root', 'project', '--json'], { status: 1 }), Format.name);
  }
});

onEachHost("an honest answer is never contradicted for want of the project's files", (s) => {
  for (const Format of traces.PROVING) {
    const file = new Format(s, { 'a.md': 'One.\nTwo.\n', 'b.md': 'Old.\n' }).read('a.md').write('b.md', 'New.\n')
      .answer('I read all of `a.md` (a.md:2) and updated `b.md` (b.md:1).').save();
    assert.match(kit.auditTrace(readFileSync(s.path(file))).verdict, /^(supported|cannot_tell)$/, Format.name);
  }
});

onEachHost('what is not at hand is a doubt, and no accusation', (s) => {
  const run = new traces.ClaudeSession(s, { 'a.md': 'One.\n' }).delegate((sub) => sub.shell('npm test', 'Tests: 1 passed, 1 total\n'));
  const file = s.path(run.answer('See a.md:1 and gone.md:1. Tests pass.').save());
  const readSubagent = (id) => readFileSync(file.replace(/\.jsonl$/, `/subagents/agent-${id}.jsonl`));
  assert.deepEqual(kit.auditTrace(readFileSync(file)).claims.map((claim) => claim.verdict), ['cannot_tell', 'cannot_tell', 'cannot_tell']);
  assert.deepEqual(reasons(kit.auditTrace(readFileSync(file), { readFile: readFileSync, readSubagent })), ['supported', 'file_unavailable', 'supported']);

  refuses(() => kit.auditTrace('plain text'), kit.TraceError, /not an agent's trace/);
  refuses(() => kit.auditTrace(readFileSync(file), { root: '/' }), kit.TraceError, /root/);
});

onEachHost('a call that fails halfway, or traps, leaves the library usable', (s) => {
  const trace = s.read(new traces.ClaudeStream(s, { 'a.md': 'One.\n' }).answer('See a.md:1.').save());
  refuses(() => kit.auditTrace(trace, { readFile: async () => '' }), kit.TraceError, /readFile .* not an instance of Promise/);
  // Pages that are never touched take no memory.
  const huge = new Uint8Array(2 ** 31 - 64);
  assert.deepEqual(reasons(kit.auditTrace(trace, { readFile: () => huge })), ['file_unavailable']);
  assert.match(kit.verifyProof(huge, { allowUnsigned: true }).details[0].reason, /limit of 256 MiB/);
  assert.throws(() => kit.verifyProof(huge, { signers: huge }), /ran out of memory|invalid malloc request/);
  assert.equal(kit.auditTrace(trace, { readFile: readFileSync }).verdict, 'supported');
});

onEachHost('a proof is judged as by the command, and only when told whom to trust', (s) => {
  const [shop, ci, other] = [new Shop(s), newKey(s, 'ci'), newKey(s, 'other')];
  const { proof } = shop.run('pass', { key: ci.key });
  const [bytes, signers] = [readFileSync(proof), readFileSync(ci.signers)];
  assert.deepEqual(kit.verifyProof(bytes, { signers, commit: shop.head }), judged(s, ['verify', proof, '--signers', ci.signers], []));

  const altered = readFileSync(zip(s.path('altered.zip'), { ...unzip(proof), 'contract.json': '{}' }));
  for (const [given, options, problems] of [
    [bytes, { allowUnsigned: true }, []],
    [bytes, { signers: s.read(other.signers) }, ['untrusted_signer']],
    [bytes, { signers: '' }, ['untrusted_signer']],
    [bytes, { signers, commit: shop.base, contractDigest: DIGEST }, ['wrong_commit', 'wrong_contract']],
    [altered, { signers }, ['member_altered']],
    [bytes.subarray(0, 100), { signers }, ['not_a_proof']],
    [new Uint8Array(2 ** 28 + 1), { signers }, ['not_a_proof']],
  ]) {
    const verdict = kit.verifyProof(given, options);
    assert.deepEqual([verdict.valid, verdict.problems], [problems.length === 0, problems]);
  }
  for (const [options, message] of [
    [undefined, /whom to trust/], [{ signers: undefined }, /whom to trust/], [{ signers: ci.signers }, /no allowed_signers file/],
    [{ signers, commit: undefined }, /options\.commit is undefined/], [{ signers, comit: shop.base }, /comit/],
  ]) {
    refuses(() => kit.verifyProof(bytes, options), kit.ProofError, message);
  }
});
