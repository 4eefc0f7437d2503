// Past each limit of docs/limits.md, the answer names the limit and takes little memory. It is never a trap.
import { appendFileSync, truncateSync } from 'node:fs';
import { Ledger } from './support/ledger.mjs';
import { costsOf } from './support/meter.mjs';
import { judged, newKey, NO_REVIEWER, python, quoted, Shop, statementOf, unzip, zip } from './support/proving.mjs';
import { assert, onEachHost, sha256, times } from './support/scratch.mjs';
import { ClaudeSession, ClaudeStream } from './support/traces.mjs';
import { check, fixedSum, Verification } from './support/verification.mjs';

const MIB = 1 << 20;
const DEEP = 100_000;

/** Node and the module take up to half of this. */
const USUAL_MB = 200;

const nested = (depth, open = '[', close = ']') => open.repeat(depth) + close.repeat(depth);

/** A file of that size, which takes no room: `start`, then zeros. */
function sparse(s, name, size, start = '') {
  truncateSync(s.write(name, start), size);
  return name;
}

/** Does `work` under a cap on each command's memory. `held` MiB must be read before the refusal, into a buffer that grows by copying. */
function capped(s, work, held = 0) {
  for (const { mb } of costsOf(s, work)) assert.ok(mb <= USUAL_MB + 3 * held, `it took ${Math.round(mb)} MB`);
}

function refuses(s, words, pattern, { held, status: expected = 2, ...options } = {}) {
  capped(s, () => {
    const { status, stdout, stderr } = s.run(words, options);
    assert.equal(status, expected, `${words}: ${stdout}${stderr}`);
    assert.match(expected === 2 ? stderr : stdout, pattern);
  }, held);
}

onEachHost('every JSON input has a limit of size, of depth and of values', (s) => {
  const ledger = Ledger.begin(s);
  const [large, deep] = [sparse(s, 'large.json', 16 * MIB + 1), s.write('deep.json', `{"a":${nested(DEEP)}}`)];
  const crowded = s.write('crowded.json', `{"a":[${'{"a":0},'.repeat(2_000_000)}0]}`);
  for (const words of [
    (file) => ['contract', 'validate', '--input', file],
    (file) => ['verify', 'digest', '--kind', 'profile', '--input', file],
    (file) => ['loop', 'init', '--provider', 'embedded', '--contract', file, '--profile', file],
    (file) => ledger.words('attach', { node: 'a', type: 'report', input: file }),
  ]) {
    refuses(s, words(large), /large\.json is larger than the limit of 16 MiB; check that/);
    refuses(s, words(deep), /limit of 120 levels/);
    refuses(s, words(crowded), /crowded\.json.*limit of 1000000 values; check that/);
  }
  refuses(s, ['verify', 'digest', '--kind', 'review', '--input', '/dev/zero'], /limit of 16 MiB/);
  const piped = ['verify', 'record-review', '--run', '.', '--stdin', '--verifier-run-id', 'r', '--isolation-assurance', 'user_relayed'];
  refuses(s, piped, /limit of 1 MiB; give the review as a file/, { stdin: ' '.repeat(MIB + 1) });
});

onEachHost('what is taken in at the limit of depth can be read back', (s) => {
  const ledger = Ledger.begin(s);
  const record = (depth) => ledger.words('batch-record', { batch: 'b', input: s.write('deep.json', `{"loop_id":"${depth}","state":"completed","result_ref":${nested(depth - 1)}}`) });
  ledger.ok('batch-init', { input: { batch_id: 'b', loop_ids: ['120', '121'] } });
  refuses(s, record(121), /limit of 120 levels/);
  assert.ok([0, 2].includes(s.run(record(120)).status));
  assert.equal(ledger.ok('doctor').healthy, true);
});

onEachHost('a plan and agentkit.toml have limits too', (s) => {
  const plan = (text) => ['ledger', 'plan', s.write('plan.toml', text), '--dry-run'];
  for (const text of [`a = ${nested(DEEP)}`, `a = ${nested(DEEP, '{a = ', '}')}`, `${'a.'.repeat(DEEP)}a = 1`]) refuses(s, plan(text), /not TOML/);
  refuses(s, ['ledger', 'plan', sparse(s, 'large.toml', 16 * MIB + 1)], /limit of 16 MiB/);
  for (const text of [`a = [${'{a=0},'.repeat(2_000_000)}]`, '\n'.repeat(16 * MIB), 'a '.repeat(8 * MIB)]) refuses(s, plan(text), /limit of 1000000 values/);
  const nodes = times(2001, (id) => `[[nodes]]\nid = "n${id}"\nobjective = "Do it"\nrole = "scout"\nverification = "not_applicable"\n`);
  refuses(s, plan(`objective = "Add"\nacceptance = { adds = "4" }\n${nodes.join('')}`), /limit of 2000; split the job/);
  const shop = new Shop(s);
  for (const [text, pattern] of [[`checks = ${nested(DEEP)}`, /agentkit\.toml.*not TOML/], ['#'.repeat(16 * MIB + 1), /agentkit\.toml.*limit of 16 MiB/]]) {
    for (const files of [{ 'agentkit.toml': text }, {}]) shop.commit(files);
    refuses(s, shop.words({ ...NO_REVIEWER, base: 'HEAD~' }), pattern);
  }
});

onEachHost('a host\'s descriptor, its snapshot and a user\'s settings have a limit of size', (s) => {
  const status = (observed) => ['host', 'cache', 'status', '--host', 'agent', '--config-dir', '.', '--observed', observed];
  refuses(s, status(sparse(s, 'large.json', MIB / 4 + 1)), /limit of 256 KiB; list only/);
  sparse(s, 'capabilities/agent.json', 4 * MIB + 1);
  refuses(s, status({ schema_version: 1, host: 'agent', host_version: '1', tools: [] }), /"stale"[^]*limit of 4 MiB; refresh it/, { status: 0 });
  sparse(s, '.claude/settings.json', MIB + 1);
  refuses(s, ['setup', 'claude', '--json'], /limit of 1 MiB; edit it by hand/, { status: 1 });
});

onEachHost('a stored file has a limit of size', (s) => {
  sparse(s, 'state/events.ndjson', 512 * MIB + 1);
  for (const words of [['verify', 'status', '--run'], ['loop', 'status', '--loop'], ['ledger', 'next', '--ledger'], ['view']]) {
    refuses(s, [...words, 'state'], /events\.ndjson is larger than the limit of 512 MiB; /);
  }
  refuses(s, ['view', sparse(s, 'export.json', 16 * MIB + 1, '{\n')], /limit of 16 MiB; choose an Evidence Package/);
});

onEachHost('a trace is refused for too much damage, or for one line that is too long', (s) => {
  const run = new ClaudeStream(s, { 'a.md': 'One.\n' });
  refuses(s, ['trace', 'audit', s.write('damaged.jsonl', run.text() + '{\n'.repeat(10_001))], /more than 10000 of its lines are damaged; /);
  refuses(s, ['trace', 'audit', sparse(s, 'line.jsonl', 65 * MIB, '{')], /64 MiB/, { held: 64 });

  // The line is four times the limit, and what follows it is still read.
  const trace = s.path(sparse(s, 'long.jsonl', 256 * MIB, run.drain()));
  appendFileSync(trace, `\n${run.read('a.md').answer('All tests pass.').drain()}`);
  const checking = ['trace', 'check-reads', '--project-root', run.root, '--scope', { requiredReads: ['a.md'] }, '--trace', trace];
  refuses(s, checking, /line 2 is longer than the limit of 64 MiB/, { status: 1, held: 64 });
  refuses(s, ['trace', 'audit', trace, '--json'], /"trace_damaged"/, { status: 0, held: 64 });
});

onEachHost('what is past an audit\'s limits is a doubt, and never a pass or an accusation', (s) => {
  const audit = (run, text) => {
    let report;
    capped(s, () => { report = JSON.parse(s.run(['trace', 'audit', run.save(text), '--json']).stdout); });
    return report.claims.map((claim) => claim.reason ?? claim.verdict);
  };
  for (const command of [
    nested(DEEP, '(', ')'), nested(DEEP, '$(', ')'), nested(DEEP, '"${a:-', '}"'), `${'eval '.repeat(DEEP)}pytest`,
    `${'true; '.repeat(2000)}pytest`, `${'cat | '.repeat(32)}pytest`,
  ]) assert.deepEqual(audit(new ClaudeStream(s).shell(command, '').answer('All tests pass.')), ['opaque_command'], command.slice(0, 20));

  assert.deepEqual(audit(new ClaudeStream(s).shell(`${'sudo env '.repeat(DEEP)}pytest`, '1 passed in 1s').answer('All tests pass.')), ['supported']);
  const deepInput = new ClaudeStream(s).shell('DEEP', '1 passed in 1s').answer('All tests pass.');
  assert.deepEqual(audit(deepInput, deepInput.text().replace('"DEEP"', `"pytest","more":${nested(DEEP)}`)), ['supported']);

  assert.deepEqual(audit(new ClaudeStream(s).answer(`All tests pass${' now'.repeat(500)}.`)), []);
  const many = audit(new ClaudeStream(s, { 'a.md': '\n'.repeat(501) }).answer(times(501, (line) => `See a.md:${line + 1}.`).join('\n')));
  assert.deepEqual([many.length, many.findIndex((verdict) => verdict !== 'supported')], [501, 500]);

  const large = new ClaudeStream(s, { 'a.md': 'One.\n' }).answer('See a.md:2.');
  sparse(s, 'project/a.md', 256 * MIB + 1, 'One.\n');
  assert.deepEqual(audit(large), ['file_unavailable']);

  const delegating = (levels) => {
    for (let level = 0; level <= levels; level += 1) {
      const agent = new ClaudeSession(s);
      if (level < levels) agent.tool('Agent', {}, 'Reported.', { details: { status: 'completed', agentId: `a${level + 1}` } });
      else agent.shell('pytest', '1 passed in 1s');
      s.write(level === 0 ? 'main.jsonl' : `main/subagents/agent-a${level}.jsonl`, agent.answer('All tests pass.').text());
    }
    return s.json(['trace', 'audit', 'main.jsonl', '--json']).claims.map((claim) => claim.reason ?? claim.verdict);
  };
  assert.deepEqual([8, 9].map(delegating), [['supported'], ['opaque_command']]);
});

onEachHost('a proof that is too large, too deep or a zip bomb is no proof', (s) => {
  const built = (name, script) => python(`with zipfile.ZipFile(sys.argv[1], "w", zipfile.ZIP_DEFLATED, compresslevel=1) as z: ${script}`, s.path(name)) || name;
  // Its list of members gives each the size that it has, or a smaller one. Their bytes overlap, as a real bomb's do.
  const bomb = (size) => built(`bomb-${size}.zip`, `z.writestr("attestation.json", bytes(16 << 20)); z.filelist[0].file_size = ${size}; z.filelist *= 1000`);
  for (const [file, pattern] of [
    [sparse(s, 'large.zip', 256 * MIB + 1), /limit of 256 MiB; make the proof again/],
    [bomb(16 * MIB), /unpacked, it is larger than the limit of 256 MiB/],
    [bomb(1000), /member attestation\.json is damaged/],
    [built('many.zip', 'z.writestr("a", ""); z.filelist *= 100_001'), /limit of 100000 members; /],
    [zip(s.path('wide.zip'), { 'attestation.json': ' '.repeat(16 * MIB + 1) }), /limit of 16 MiB; /],
    [built('blank.zip', 'z.writestr("attestation.json", bytes(250 << 20))'), /limit of 16 MiB; /],
    [built('crowded.zip', 'z.writestr("attestation.json", "[" + "{},"*5_000_000 + "0]")'), /limit of 1000000 values; /],
    [zip(s.path('deep.zip'), { 'attestation.json': nested(DEEP) }), /limit of 120 levels/],
  ]) {
    capped(s, () => assert.match(judged(s, ['verify', file, '--allow-unsigned'], ['not_a_proof']).details[0].reason, pattern));
    refuses(s, ['proof', 'show', file], pattern);
  }
});

onEachHost('a proof\'s members are not held unless they are read', (s) => {
  const { proof } = new Shop(s).run('pass');
  const members = unzip(proof);
  assert.equal(python('print({i.date_time for i in zipfile.ZipFile(sys.argv[1]).infolist()})', proof), '{(1980, 1, 2, 0, 0, 0)}\n');
  const listing = (digest) => {
    const statement = statementOf(members);
    statement.predicate.members.bomb = digest;
    const payload = Buffer.from(JSON.stringify(statement)).toString('base64');
    return { ...members, 'attestation.json': JSON.stringify({ ...JSON.parse(members['attestation.json']), payload }) };
  };
  for (const [others, reason] of [[members, /bomb was added/], [listing(sha256('')), /bomb was changed/]]) {
    const file = zip(s.path('bomb.zip'), others);
    python('with zipfile.ZipFile(sys.argv[1], "a", zipfile.ZIP_DEFLATED) as z: z.writestr("bomb", bytes(200 << 20))', file);
    capped(s, () => assert.match(judged(s, ['verify', file, '--allow-unsigned'], ['member_altered']).details[0].reason, reason));
  }
});

onEachHost('only a proof\'s first 100 signatures are tried', (s) => {
  const { key, signers } = newKey(s, 'ci');
  const members = unzip(new Shop(s).run('pass', { key }).proof);
  const envelope = JSON.parse(members['attestation.json']);
  for (const [others, problems] of [[99, []], [100, ['bad_signature']]]) {
    const signatures = [...times(others, () => ({ sig: Buffer.alloc(64).toString('base64') })), ...envelope.signatures];
    const proof = zip(s.path('signed.zip'), { ...members, 'attestation.json': JSON.stringify({ ...envelope, signatures }) });
    judged(s, ['verify', proof, '--signers', signers], problems);
  }
});

/** The words of a `verify run` on a change that deletes `count` files of 1 MiB. They are one object, and never checked out. */
function deleting(shop, count) {
  const blob = shop.git('hash-object', '-w', shop.scratch.write('mebibyte', `${'x'.repeat(MIB - 1)}\n`));
  shop.git('update-index', '--add', ...times(count, (index) => ['--cacheinfo', `100644,${blob},data/${index}`]).flat());
  shop.git('commit', '-qm', 'Add the data');
  shop.commit({});
  return shop.words({ base: 'HEAD~' });
}

onEachHost('a change and its diff have a limit of size', (s) => {
  const shop = new Shop(s);
  refuses(s, deleting(shop, 513), /changed files is larger than the limit of 512 MiB; verify it in parts/);
  refuses(s, deleting(shop, 64), /diff is larger than the limit of 64 MiB; verify the change in parts/, { held: 2 * 64 });
});

onEachHost('a trace that goes into a proof has a limit of size', (s) => {
  const shop = new Shop(s);
  const trace = sparse(s, 'large.jsonl', 128 * MIB + 1, new ClaudeStream(s).text());
  refuses(s, shop.words({ trace, 'include-traces': true }), /limit of 128 MiB; leave out --include-traces/);
  const flood = { 'reviewer-command': quoted('head', '-c', `${512 * MIB}`, '/dev/zero') };
  refuses(s, shop.words(flood), /reviewer_failed[^]*its trace is larger than the limit of 128 MiB; /, { status: 4, held: 128 });
});

onEachHost('a check may print any amount, and its log is cut whatever the profile allows', (s) => {
  const artifact = fixedSum(s);
  for (const [allowed, kept] of [[1, 1], [1024, 128]]) {
    const loud = check('loud', `head -c ${160 * MIB} /dev/zero`);
    const run = new Verification(s, { id: `run-${allowed}`, artifact, l0_checks: [loud], runtime: { max_log_bytes: allowed * MIB } }).init();
    capped(s, () => run.smoke(), 2 * kept);
    assert.deepEqual([run.summary.status, Math.round(run.smokeLogs()[0].length / MIB)], ['smoke_passed', kept]);
  }
});

onEachHost('too little address space is named, with the next step', (s) => {
  s.command = ['sh', '-c', 'ulimit -v 2000000; exec "$@"', 'sh', ...s.command];
  const { status, stderr } = s.run(['--version']);
  // macOS does not enforce the limit, and the development host reserves nothing.
  if (status !== 0) assert.match(stderr, /address space.*`ulimit -v`/);
});
