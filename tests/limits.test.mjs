// Past each stated limit, the answer is a refusal that names it, and never a trap.
import { truncateSync } from 'node:fs';
import { Ledger } from './support/ledger.mjs';
import { judged, NO_REVIEWER, Shop, zip } from './support/proving.mjs';
import { assert, onEachHost } from './support/sandbox.mjs';
import { ClaudeStream } from './support/traces.mjs';

const MIB = 1 << 20;
const DEEP = 100_000;

const nested = (depth, open = '[', close = ']') => open.repeat(depth) + close.repeat(depth);

/** A file of that size, which takes no room: `start`, then zeros. */
function sparse(s, name, size, start = '') {
  truncateSync(s.write(name, start), size);
  return name;
}

function refuses(s, words, pattern, options) {
  const { status, stdout, stderr } = s.run(words, options);
  assert.deepEqual([status, stdout], [2, ''], `${words}: ${stderr}`);
  assert.match(stderr, pattern);
}

onEachHost('every JSON input has a limit of size and of depth', (s) => {
  const ledger = Ledger.begin(s);
  const [large, deep] = [sparse(s, 'large.json', 16 * MIB + 1), s.write('deep.json', `{"a":${nested(DEEP)}}`)];
  for (const words of [
    (file) => ['contract', 'validate', '--input', file],
    (file) => ['verify', 'digest', '--kind', 'profile', '--input', file],
    (file) => ['loop', 'init', '--provider', 'embedded', '--contract', file, '--profile', file],
    (file) => ledger.words('attach', { node: 'a', type: 'report', input: file }),
    (file) => ['host', 'cache', 'status', '--host', 'agent', '--observed', file],
  ]) {
    refuses(s, words(large), /larger than the limit/);
    refuses(s, words(deep), /120/);
  }
  refuses(s, ['verify', 'digest', '--kind', 'review', '--input', '/dev/zero'], /limit of 16777216 bytes/);
  const piped = ['verify', 'record-review', '--run', '.', '--stdin', '--verifier-run-id', 'r', '--isolation-assurance', 'user_relayed'];
  refuses(s, piped, /limit of 1048576 bytes/, { stdin: ' '.repeat(MIB + 1) });
});

onEachHost('what is taken in at the limit of depth can be read back', (s) => {
  const ledger = Ledger.begin(s);
  const record = (depth) => ledger.words('batch-record', { batch: 'b', input: s.write('deep.json', `{"loop_id":"${depth}","state":"completed","result_ref":${nested(depth - 1)}}`) });
  ledger.ok('batch-init', { input: { batch_id: 'b', loop_ids: ['120', '121'] } });
  refuses(s, record(121), /120/);
  assert.ok([0, 2].includes(s.run(record(120)).status));
  assert.equal(ledger.ok('doctor').healthy, true);
});

onEachHost('a plan and agentkit.toml have limits too', (s) => {
  const plan = (text) => ['ledger', 'plan', s.write('plan.toml', text), '--dry-run'];
  for (const text of [`a = ${nested(DEEP)}`, `a = ${nested(DEEP, '{a = ', '}')}`, `${'a.'.repeat(DEEP)}a = 1`]) refuses(s, plan(text), /not TOML/);
  const nodes = Array.from({ length: 2001 }, (_, id) => `[[nodes]]\nid = "n${id}"\nobjective = "Do it"\nrole = "scout"\nverification = "not_applicable"\n`);
  refuses(s, plan(`objective = "Add"\nacceptance = { adds = "4" }\n${nodes.join('')}`), /2000/);
  new Shop(s, { 'agentkit.toml': `checks = ${nested(DEEP)}` }).refused('invalid_input', /agentkit\.toml.*not TOML/, NO_REVIEWER);
});

onEachHost('a trace is refused for too much damage, and read however deep a tool\'s input or command is', (s) => {
  const start = () => new ClaudeStream(s);
  refuses(s, ['trace', 'audit', s.write('damaged.jsonl', start().text() + '{\n'.repeat(10_001))], /10000/);
  refuses(s, ['trace', 'audit', sparse(s, 'long.jsonl', 65 * MIB, '{')], /64 MiB/);

  const run = start();
  for (const command of [nested(DEEP, '(', ')'), nested(DEEP, '$(', ')'), nested(DEEP, '"${a:-', '}"'), `${'sudo env '.repeat(DEEP)}pytest`, `${'eval '.repeat(DEEP)}pytest`]) run.shell(command, '');
  const text = run.shell('DEEP', '').answer('All tests pass.').text().replace('"DEEP"', `"true","more":${nested(DEEP)}`);
  assert.equal(s.json(['trace', 'audit', run.save(text), '--json']).claims.length, 1);
});

onEachHost('a proof that is too large, or nested too deep, is no proof', (s) => {
  for (const [file, pattern] of [
    [sparse(s, 'large.zip', 256 * MIB + 1), /limit of 268435456 bytes/],
    [zip(s.path('wide.zip'), { 'attestation.json': ' '.repeat(16 * MIB + 1) }), /limit of 16 MiB/],
    [zip(s.path('deep.zip'), { 'attestation.json': nested(DEEP) }), /120/],
  ]) assert.match(judged(s, ['verify', file, '--allow-unsigned'], ['not_a_proof']).details[0].reason, pattern);
});

onEachHost('a stored journal and a user\'s settings have a limit of size', (s) => {
  sparse(s, 'run/events.ndjson', 512 * MIB + 1);
  refuses(s, ['verify', 'status', '--run', 'run'], /limit of 536870912 bytes/);
  sparse(s, '.claude/settings.json', MIB + 1);
  assert.match(s.json(['setup', 'claude', '--json'], { status: 1 }).files[0].reason, /limit of 1048576 bytes/);
});
