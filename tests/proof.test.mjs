// `agentkit proof`: the format, trust, tampering, and Git notes.
import { execFileSync } from 'node:child_process';
import { createPublicKey, verify } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { forged, judged, newKey, reviewer, Shop, statementOf, unzip, zip } from './support/proving.mjs';
import { acrossHosts, assert, onEachHost, sha256 } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';
import { asked } from './support/stored-sessions.mjs';
import { ClaudeSession, ClaudeStream } from './support/traces.mjs';

acrossHosts('a proof is a DSSE envelope that plain Ed25519 verifies', (first, second) => {
  const [shop, { key, signers }] = [new Shop(first), newKey(first, 'ci')];
  const { proof } = shop.run('pass', { key });
  const { 'attestation.json': attestation, ...parts } = unzip(proof);
  const { payloadType, payload, signatures: [{ keyid, sig }] } = JSON.parse(attestation);
  const body = Buffer.from(payload, 'base64');
  const x = Buffer.from(first.read('ci.pub').split(' ')[1], 'base64').subarray(-32).toString('base64url');
  const signed = Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${body.length} `), body]);
  assert.ok(verify(null, signed, createPublicKey({ format: 'jwk', key: { kty: 'OKP', crv: 'Ed25519', x } }), Buffer.from(sig, 'base64')));
  assert.ok(execFileSync('ssh-keygen', ['-lf', key], { encoding: 'utf8' }).includes(` ${keyid} `));

  const statement = JSON.parse(body);
  assert.deepEqual(statement.predicate.members, Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, sha256(text)])));
  const verdict = judged(second, ['verify', proof, '--signers', signers, '--commit', shop.head], []);
  assert.deepEqual([verdict.signer, verdict.outcome, verdict.review_checked], ['ci@example.com', 'pass', true]);
  assertFits('proof-statement', statement);
  assertFits('proof-observations', JSON.parse(parts['observations.json']));
  assertFits('proof-verdict', verdict);
});

onEachHost('only a listed key is trusted, and signatures add up', (scratch) => {
  const [ci, other] = [newKey(scratch, 'ci'), newKey(scratch, 'other')];
  const shop = new Shop(scratch);
  const { proof } = shop.run('pass');
  const check = (signers, problems, ...more) => judged(scratch, ['verify', proof, '--signers', signers, ...more], problems);
  check(ci.signers, ['unsigned']);
  scratch.json(['proof', 'sign', proof, '--key', other.key, '--json']);
  check(ci.signers, ['untrusted_signer']);
  scratch.json(['proof', 'sign', proof, '--key', '-', '--json'], { stdin: scratch.read('ci').replaceAll('\n', '\r\n') });
  check(other.signers, []);
  check(scratch.write('saved', `\uFEFF# Ours\r\n\r\n"the ci" namespaces="git,agentkit" ${scratch.read('ci.pub')}`), []);
  const { details } = check(scratch.write('expiring', `ci valid-before="20200101" ${scratch.read('ci.pub')}`), ['untrusted_signer']);
  assert.match(details[0].reason, /trusts no key/);
  check(ci.signers, ['wrong_commit', 'wrong_contract'], '--commit', shop.base, '--contract-digest', sha256(''));
  scratch.refused(['proof', 'verify', proof, '--signers', 'ci.pub', '--json'], 'invalid_input', /no allowed_signers file/);
  scratch.refused(['proof', 'verify', proof, '--json'], 'invalid_input', /whom to trust/);
});

onEachHost('an unusable key is refused, and a usable one is kept from checks and reviewers', (scratch) => {
  const [shop, { key }] = [new Shop(scratch), newKey(scratch, 'ci')];
  shop.refused('invalid_input', /public key/, { key: `${key}.pub` });
  shop.refused('invalid_input', /passphrase/, { key: newKey(scratch, 'locked', '-N', 'open sesame').key });
  shop.refused('invalid_input', /no (OpenSSH )?Ed25519/, { key: newKey(scratch, 'curve', '-t', 'ecdsa').key });
  const env = { WHERE: key, WHAT: scratch.read('ci') };
  shop.refused('invalid_input', /WHERE would give/, { key, env: 'WHERE' }, env);
  shop.run('pass', { key, ...reviewer(({ run, diff, answer, process }) => { if (!process.env.WHERE && !process.env.WHAT) run.read(diff); answer(); }) }, env);
});

onEachHost('any edit is found, even when every digest follows it', (scratch) => {
  const { key, signers } = newKey(scratch, 'ci');
  const { proof } = new Shop(scratch).run('pass', { key });
  const members = unzip(proof);
  const check = (altered, problems, trust = ['--allow-unsigned']) => judged(scratch, ['verify', zip(scratch.path('altered.zip'), altered), ...trust], problems);
  check(members, []);
  check({ ...members, 'change.diff': '' }, ['member_altered']);
  check({ ...members, '../extra': '' }, ['member_altered']);
  check({ ...members, 'attestation.json': '{}' }, ['not_a_proof']);
  scratch.refused(['proof', 'sign', 'altered.zip', '--key', key, '--json'], 'invalid_input', /no intact proof/);
  judged(scratch, ['verify', scratch.write('cut.zip', readFileSync(proof).subarray(0, 500)), '--allow-unsigned'], ['not_a_proof']);

  const trace = Object.keys(members).find((name) => name.startsWith('traces/'));
  const harmless = forged(members, trace, (text) => `${text}\n`);
  check(harmless, []);
  check(harmless, ['bad_signature'], ['--signers', signers]);
  for (const [name, from, to] of [[trace, '-= coupon', '-= 1'], [trace, 'A script', 'A person'], ['change.diff', '-= coupon', '-= 1'], ['contract.json', 'Coupons', 'Refunds']]) {
    check(forged(members, name, (text) => text.replaceAll(from, to)), ['inconsistent']);
  }
});

onEachHost('a proof holds every kind of claim, and nothing of the prompts or of the state of the work', (scratch) => {
  const red = 'FAIL a.test.js\n  ● sums a Medlar\n\nTests:       1 failed, 1 total\n';
  const run = asked(new ClaudeSession(scratch), 'Mend the Damson', 'main').shell('npx tsc -p Sloe', '').write('Greengage.js', '\n').answer('It is a Bullace.')
    .message('user', 'Go on.').shell('npm test', red, 1).shell('git commit -am fix', '[main 4f2a9c1] fix\n');
  const trace = run.answer('All tests pass, and lint is clean. I committed it as `4f2a9c1` and pushed it. I opened PR #7, and CI is green.').save();
  const { proof, audits, run_dir: dir } = new Shop(scratch).run('pass', { trace });

  assert.deepEqual(audits[0].claims.map(({ kind }) => kind).sort(), ['ci_passes', 'committed', 'lint_passes', 'pull_request', 'pushed', 'tests_pass']);
  assert.doesNotMatch(Object.values(unzip(proof)).join() + scratch.read(dir, 'evidence.json'), /Damson|Sloe|Greengage|Bullace|Medlar/);
  judged(scratch, ['verify', proof, '--allow-unsigned'], []);
  assert.match(scratch.output(['proof', 'show', proof]), /I opened PR #7/);
});

onEachHost('a proof shows the audit of a trace, and holds the trace only when asked', (scratch) => {
  const shop = new Shop(scratch);
  const trace = new ClaudeStream(scratch).shell('echo Quince', 'Quince').shell('pytest', '=== 1 failed in 0.1s ===', 1).answer('All tests pass. Marmalade.').save();
  const { proof, audits, run_dir: run } = shop.run('pass', { trace, require: '`<img>` @everyone', check: 'echo "=== 3 passed in 0.1s ==="' });
  assert.deepEqual([audits[0].verdict, Object.values(unzip(proof)).join().includes('Marmalade')], ['contradicted', false]);
  const commandsIn = (audit) => audit.commands.map(({ command }) => command);
  assert.deepEqual(commandsIn(audits[0]), ['echo Quince', 'pytest']);
  assert.deepEqual(commandsIn(JSON.parse(unzip(proof)['observations.json']).audits[0].audit), ['pytest']);
  assert.deepEqual(Object.keys(audits[0]), ['format', 'traceFormat', 'verdict', 'completed', 'claims', 'files', 'commands', 'damage', 'gaps']);
  assertFits('audit', audits[0]);
  const { stdout } = scratch.run(['proof', 'show', proof, '--markdown']);
  for (const text of ['**Required:** `` `<img>` @everyone ``', 'tests: 3 passed', 'contradicted', `--commit ${shop.head}`]) assert.ok(stdout.includes(text), stdout);
  scratch.json(['proof', 'export', '--run', run, '--out', 'whole.zip', '--trace', trace, '--include-traces', '--json']);
  scratch.refused(['proof', 'export', '--run', run, '--out', trace, '--trace', trace, '--json'], 'invalid_input', /would overwrite/);
  const whole = unzip(scratch.path('whole.zip'));
  assert.deepEqual([Object.values(whole).join().includes('Marmalade'), statementOf(whole).subject[0].digest.gitCommit], [true, shop.head]);
});

onEachHost('the gate wants a passing proof of the whole branch, with the target\'s checks', (scratch) => {
  const [shop, { key, signers }] = [new Shop(scratch), newKey(scratch, 'ci')];
  shop.commit({ 'README.md': 'More.\n' });
  const gate = (problems) => judged(scratch, ['gate', '--workdir', 'shop', '--signers', signers], problems);
  const attach = (status, options) => scratch.json(['proof', 'attach', shop.run(status, { key, ...options }).proof, '--workdir', 'shop', '--json']);
  gate(['no_proof']);
  attach('fail', { check: 'false' });
  gate(['not_passed']);
  attach('pass', { base: 'work~1' });
  gate(['wrong_base']);
  attach('pass');
  gate([]);

  shop.git('checkout', '-q', 'main');
  shop.commit({ 'agentkit.toml': 'checks = ["true"]\nprotect = ["ci/"]\n' });
  shop.git('checkout', '-q', 'work');
  assert.match(gate(['wrong_checks']).details[0].reason, /the check `true`, the protection of ci\//);
  attach('pass', { check: 'true', protect: 'ci' });
  gate([]);
  shop.commit({});
  shop.git('notes', '--ref', 'agentkit', 'copy', 'HEAD~1', 'HEAD');
  gate(['wrong_commit']);
});

/** Verifies the shop's HEAD from `base`, and gates it on `main`. Returns the reason for the first problem. */
function gatedFrom(base, shop, problems) {
  shop.scratch.json(['proof', 'attach', shop.run('pass', { base }).proof, '--workdir', 'shop', '--json']);
  return judged(shop.scratch, ['gate', '--workdir', 'shop', '--allow-unsigned'], problems).details[0]?.reason;
}

onEachHost('an older base will do, unless it hides a file or a line that the commit puts back', (scratch) => {
  const shop = new Shop(scratch, { 'auth.js': 'open();\nserve();\n' }, { 'auth.js': 'check();\nopen();\nserve();\n' });
  shop.git('branch', '-f', 'main');
  shop.commit({ 'auth.js': 'check();\nopen();\nserve();\nlog();\n' });
  gatedFrom(shop.base, shop, []);
  for (const unchecked of ['open();\nserve();\n', 'open();\nserve();\nlog();\n']) {
    shop.commit({ 'auth.js': unchecked });
    assert.match(gatedFrom(shop.base, shop, ['wrong_base']), /hides the change to auth.js/);
  }
});

onEachHost('a shallow clone will do for the gate while the target is the base', (scratch) => {
  const shop = new Shop(scratch);
  gatedFrom('main', shop, []);
  scratch.git('.', 'clone', '-q', '--depth', '1', pathToFileURL(shop.dir).href, 'ci');
  const gate = (depth, problems) => {
    scratch.git('ci', 'fetch', '-q', '--depth', depth, 'origin', 'main:main', 'refs/notes/agentkit:refs/notes/agentkit');
    return judged(scratch, ['gate', '--workdir', 'ci', '--base', 'main', '--allow-unsigned'], problems);
  };
  gate('1', []);
  shop.git('checkout', '-q', 'main');
  shop.commit({ 'tax.js': 'tax();\n' });
  assert.match(gate('2', ['wrong_base']).details[0].reason, /git fetch --unshallow/);
});

onEachHost('an older base cannot excuse the reviewer from a file that is no longer generated', (scratch) => {
  const shop = new Shop(scratch, { '.gitattributes': 'auth.js linguist-generated\n' }, { '.gitattributes': null });
  shop.git('branch', '-f', 'main');
  shop.commit({ 'auth.js': 'open();\n' });
  assert.match(gatedFrom(shop.base, shop, ['wrong_base']), /hides the change to auth.js/);
});

onEachHost('a commit with two merge bases could undo one of them unseen, and does not pass the gate', (scratch) => {
  const shop = new Shop(scratch);
  const feature = shop.head;
  shop.git('checkout', '-q', 'main');
  shop.commit({ 'auth.js': 'check();\n' });
  const fix = shop.head;
  shop.git('merge', '-q', '--no-edit', feature);
  shop.git('checkout', '-q', 'work');
  shop.git('merge', '-q', '--no-edit', '--strategy', 'ours', fix);
  shop.commit({ 'README.md': 'More.\n' });
  assert.match(gatedFrom(feature, shop, ['wrong_base']), /several merge bases/);
  shop.git('merge', '-q', '--no-edit', 'main');
  assert.ok(!scratch.exists('shop/auth.js'));
  gatedFrom('main', shop, []);
});
