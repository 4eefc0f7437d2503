// What keeps secrets out of proofs and records. The shapes themselves are tested in the core.
import { DESIGN, entry, Handoff, previous } from './support/handoff.mjs';
import { judged, NO_REVIEWER, quoted, READS_THE_DIFF, reviewer, sh, Shop, unzip } from './support/proving.mjs';
import { assert, onEachHost } from './support/scratch.mjs';
import { ClaudeStream } from './support/traces.mjs';

const TOKEN = ['ghp', 'Q7mK2xV9bN4cR8tY1wZ5'.repeat(2)].join('_');
const everything = (proof) => Object.values(unzip(proof)).join('\n');

onEachHost('a passed value reaches no part of a proof, whatever its name', (scratch) => {
  const [inherited, given, configured] = ['walnut-river-stone', 'plum-and-pear', 'quince-or-fig'];
  const all = `${inherited} ${given} ${configured}`;
  const shop = new Shop(scratch, { 'agentkit.toml': 'env = ["SIGNING"]\n' }, { 'notes.txt': `${all}\n` });
  const trace = scratch.write('session.jsonl', new ClaudeStream(scratch).answer(`I used ${all}.`).text());
  const options = { check: sh('echo "$STRIPE $LEDGER $SIGNING $STAGE $MAX_TOKENS"'), env: ['STRIPE', `LEDGER=${given}`, 'STAGE=production', 'MAX_TOKENS=1'] };
  const env = { STRIPE: inherited, SIGNING: configured };
  const { proof } = shop.run('pass', { ...options, trace, 'include-traces': true }, env);
  const held = everything(proof);
  for (const secret of [inherited, given, configured]) assert.ok(!held.includes(secret), secret);
  assert.ok(held.includes('[REDACTED] [REDACTED] [REDACTED] production 1\n') && held.includes('I used [REDACTED]'));
  assert.equal(judged(scratch, ['verify', proof, '--allow-unsigned'], []).review_checked, true);
});

onEachHost("a value that is passed to the reviewer leaves the reviewer's trace", (scratch) => {
  const telling = reviewer(({ run, diff, answer }) => { run.read(diff); answer({ forensics: [`used ${process.env.GATEWAY}`] }); });
  const { proof } = new Shop(scratch).run('pass', { ...telling, 'reviewer-env': 'GATEWAY' }, { GATEWAY: 'walnut-river-stone' });
  assert.ok(everything(proof).includes('used [REDACTED]') && !everything(proof).includes('walnut-river-stone'));
});

onEachHost("the caller's secret stays one where --env gives the checks another value", (scratch) => {
  const real = 'walnut-river-stone';
  const saved = scratch.write('saved.txt', `saved ${real}\n`);
  const shop = new Shop(scratch, {}, { 'notes.txt': `noted ${real}\n` });
  const { proof } = shop.run('pass', { check: quoted('cat', saved), env: 'API_TOKEN=a-dummy-value' }, { API_TOKEN: real });
  const held = everything(proof);
  assert.ok(held.includes('saved [REDACTED]') && held.includes('noted [REDACTED]') && !held.includes(real));
});

onEachHost('a passed value that is an ordinary name too leaves a proof that verifies', (scratch) => {
  const shop = new Shop(scratch, {}, { 'shop-billing/rates.js': 'export const rate = 2;\n' });
  const citing = reviewer(({ run, diff, answer }) => { run.read(diff).read('shop-billing/rates.js'); answer({}, [{ path: 'shop-billing/rates.js', startLine: 1, quote: 'rate = 2' }]); });
  for (const value of ['shop-billing', 'assistant', 'findings', 'checkouts']) {
    const { proof } = shop.run('pass', { ...citing, env: `PKG=${value}` });
    judged(scratch, ['verify', proof, '--allow-unsigned'], []);
  }
});

onEachHost('an export knows the values that its run passed on', (scratch) => {
  const env = { STRIPE: 'walnut-river-stone' };
  const { run_dir: run } = new Shop(scratch).run('pass', { env: 'STRIPE' }, env);
  const trace = scratch.write('session.jsonl', new ClaudeStream(scratch).answer(`I used ${env.STRIPE}.`).text());
  const { proof } = scratch.json(['proof', 'export', '--run', run, '--out', 'again.zip', '--trace', trace, '--include-traces', '--json'], { env });
  assert.ok(everything(proof).includes('I used [REDACTED].') && !everything(proof).includes(env.STRIPE));
});

onEachHost('a secret leaves the diff, and the code around it is still compared with what the reviewer read', (scratch) => {
  const code = 'password = request.form["password"]\nheaders = {"Authorization": f"Bearer {token}"}\n';
  const shop = new Shop(scratch, {}, { 'login.py': `${code}fallback_password = "walnut77"\n` });
  const { proof } = shop.run('pass', reviewer(READS_THE_DIFF));
  const held = everything(proof);
  for (const line of [...code.trim().split('\n'), 'fallback_password = "[REDACTED]"']) assert.ok(held.includes(`+${line}\n`), line);
  assert.ok(!held.includes('walnut77') && !held.includes('"after_redaction": {'));
});

onEachHost('a secret in a flag that a proof stores is refused, and not repeated', (scratch) => {
  const shop = new Shop(scratch);
  const env = { DB_PASSWORD: 'walnut-4821' };
  for (const flag of ['check', 'setup', 'require']) {
    for (const [secret, what] of [[TOKEN, 'a token'], [env.DB_PASSWORD, 'the value of DB_PASSWORD']]) {
      const { status, stdout, stderr } = scratch.run(shop.words({ [flag]: `echo ${secret}` }), { env });
      assert.notEqual(status, 0);
      assert.match(stdout + stderr, new RegExp(`--${flag} holds ${what}.*--env NAME`));
      assert.ok(!(stdout + stderr).includes(secret));
    }
  }
  shop.run('awaiting_review', { ...NO_REVIEWER, check: 'echo postgres://app:app@localhost/test --password hunter2' }, env);
});

onEachHost("a handoff's trace is redacted, and its answer can still be corrected", (scratch) => {
  const job = new Handoff(scratch);
  const corrected = ['--answer', { verdict: 'Revise', findings: [entry('F1')], checkedFacts: [entry('C1')], unread: [] }];
  const correct = (round) => job.run(0, 'correct', ...previous(round), ...corrected, '--authorize', job.run(4, 'correct', ...previous(round), ...corrected).authorization);
  const misquoting = (more) => job.reviewer({ findings: [entry('F1', 'always expire')], ...more });

  job.run(1, 'review', ...misquoting({ verdict: `Revise, and revoke ${TOKEN}` }));
  assert.match(scratch.read('out/round-1/trace.jsonl'), /revoke \[REDACTED\]/);
  assert.ok(!scratch.exists('out/round-1/trace-unredacted.jsonl'));
  correct(1);

  scratch.edit(`project/${DESIGN}`, '# Design', `# Design ${TOKEN}`);
  job.run(1, 'recheck', ...previous(1), ...misquoting());
  assert.deepEqual(['trace', 'trace-unredacted'].map((name) => scratch.read(`out/round-2/${name}.jsonl`).includes(TOKEN)), [false, true]);
  correct(2);
});
