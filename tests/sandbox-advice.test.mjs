// What the user is told of the sandbox: which engine it has, what it withheld, and what to do where none works.
import { symlinkSync } from 'node:fs';
import { install, lacksBubblewrap, lacksLandlock, lacksNamespaces, onEachEngine, onEachHostUnless, programOnPath } from './support/engines.mjs';
import { DUMMY, listen } from './support/probes.mjs';
import { judged, lendingMarks, NO_REVIEWER, quoted, sandboxWith, sh, Shop } from './support/proving.mjs';
import { assert, onEachHost, Scratch } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';

const BROKEN = 'echo "bwrap: No permissions to create new namespace" >&2; exit 1';

/** Asserts that the run stops with that advice, and passes once the base has the line that the advice gives. */
function followAdvice(shop, options, pattern) {
  const words = shop.words({ ...options, ...NO_REVIEWER });
  shop.scratch.refused(words, 'check_runtime_failure', pattern);
  const [, line] = JSON.parse(shop.scratch.run(words).stderr).message.match(/add `(.*)` under \[sandbox\]/);

  shop.commit({ 'agentkit.toml': `[sandbox]\n${line}\n` });
  const base = shop.head;
  shop.commit({ 'count.txt': base });
  shop.run('awaiting_review', { ...options, base, ...NO_REVIEWER });
}

onEachEngine('a hidden path is named, with the line that lends it', (s) => {
  s.write('home/data/rates.csv', DUMMY);
  const outside = s.write('papers/rates.csv', DUMMY);
  const shop = new Shop(s, { 'home.sh': 'grep dummy "$HOME/data/rates.csv"\n', 'outside.cjs': `require('node:fs').readFileSync(${JSON.stringify(outside)});\n` });
  followAdvice(shop, { check: 'sh home.sh' }, /no verdict on the commit: the sandbox hides ~\/data\/rates.csv/);
  followAdvice(shop, { setup: 'node outside.cjs' }, /likely cause: the sandbox hides \/.*\/papers\/rates.csv/);
});

onEachEngine('a path that cannot be changed is named, with the line that lends it', (s) => {
  s.write('home/.nvm/alias/default', DUMMY);
  const shop = new Shop(s, { 'write.sh': 'echo 22 > "$HOME/.nvm/alias/project"\n' });
  followAdvice(shop, { check: 'sh write.sh' }, /the sandbox keeps it from changing ~\/.nvm\/alias/);
  assert.equal(s.read('home/.nvm/alias/project'), '22\n');
});

onEachEngine('a check that lacks the network is told so, and passes once it is allowed', async (s) => {
  const { host, port } = await listen();
  const download = `require('node:net').connect(${port}, '${host}', () => process.exit(0));\n`;
  const shop = new Shop(s, { ...sandboxWith({ network: false }), 'download.cjs': download }, { 'agentkit.toml': '' });
  shop.refused('check_runtime_failure', /denies checks the network.*in set-up.*`network = false`/, { check: sh('node download.cjs') });
  shop.run('awaiting_review', { setup: sh('node download.cjs'), ...NO_REVIEWER });
  shop.commit({ 'README.md': 'More.\n' });
  shop.run('awaiting_review', { check: sh('node download.cjs'), base: 'HEAD~', ...NO_REVIEWER });
}, lacksNamespaces);

onEachHost('what the sandbox withholds on the base is no sign that the tests need the change', (s) => {
  s.write('home/data/rates', DUMMY);
  const shop = new Shop(s, { 'run.sh': 'cat "$HOME/data/rates"\n' }, { 'run.sh': 'true\n', 'cart.test.js': '' });
  const options = { check: 'sh run.sh', 'expect-fail-on-base': true };
  shop.refused('check_runtime_failure', /on the base.*hides ~\/data\/rates/s, options, { LANG: 'C.UTF-8' });
});

onEachEngine('a test that fails by itself is a failure of the commit', (s) => {
  const shop = new Shop(s, {
    'cart.test.cjs': 'require("node:test")("adds", () => require("node:assert").equal(2 + 2, 5));\n',
    'missing.sh': 'cat "$PWD/fixtures.json" "$HOME/no-such-file" "$TMPDIR/no-such-file" /etc/no-such-file /no/such/file\n',
    'route.sh': 'echo "GET /api/cart: 404 not found"; echo "/admin: permission denied"; exit 1\n',
  });
  for (const check of [sh('node --test'), 'sh missing.sh', 'sh route.sh']) shop.run('fail', { check });
});

onEachEngine('doctor, the report and the proof say which engine it was', (s, engine) => {
  const { sandbox: found } = s.json(['doctor', '--json']).checks;
  assert.deepEqual([found.healthy, found.engine], [true, engine.name]);
  const [line] = s.output(['doctor']).match(/^sandbox: .*/m);
  assert.ok(line.startsWith(`sandbox: ${engine.name}`), line);
  assert.equal(line.includes('no overlays'), !engine.hasOverlays, line);

  const report = new Shop(s).run('pass');
  assertFits('run-report', report);
  assert.deepEqual({ unenforced: [], ...report.sandbox }, { engine: engine.name, network: 'allowed', unenforced: found.unenforced });
  assert.deepEqual(judged(s, ['verify', report.proof, '--allow-unsigned'], []).sandbox, report.sandbox);
  const shown = s.output(['proof', 'show', report.proof]);
  assert.match(shown, new RegExp(`Sandbox +${engine.name}, network allowed`));
  assert.equal(shown.match(/^ +but /gm)?.length ?? 0, found.unenforced.length);
});

onEachHost('they say so too when the sandbox is off', (s) => {
  const env = { AGENTKIT_SANDBOX: 'off' };
  assert.match(s.output(['doctor'], { env }), /^sandbox: turned off by AGENTKIT_SANDBOX$/m);
  const shop = new Shop(s);
  for (const { sandbox, proof } of [shop.run('pass', {}, env), shop.run('pass', { 'no-sandbox': true })]) {
    assert.deepEqual(sandbox, { engine: 'none', network: 'allowed' });
    assert.deepEqual(judged(s, ['verify', proof, '--allow-unsigned'], []).sandbox, sandbox);
    assert.match(s.output(['proof', 'show', proof]), /Sandbox +none, so the commit's code had all the user's rights/);
  }
});

onEachHostUnless(() => process.platform !== 'linux' && 'this is not Linux', 'with no engine that works, nothing runs', (s) => {
  const shop = new Shop(s, lendingMarks(s));
  const options = { setup: quoted('touch', s.path('marks/ran')) };
  install(s, 'bwrap', BROKEN);
  for (const [engine, complaint] of [['bubblewrap', /bubblewrap: bwrap: No permissions/], ['seatbelt', /seatbelt: this system does not have it/]]) {
    const env = { AGENTKIT_SANDBOX: engine };
    shop.refused('runtime_error', new RegExp(`no sandbox works here.*${complaint.source}.*install bubblewrap.*--no-sandbox`), options, env);
    assert.match(s.output(['doctor'], { env }), complaint);
    assert.equal(s.json(['doctor', '--json'], { env }).checks.sandbox.healthy, false);
  }
  shop.refused('invalid_input', /AGENTKIT_SANDBOX is `false`.*bubblewrap, landlock, seatbelt or off/, options, { AGENTKIT_SANDBOX: 'false' });
  assert.deepEqual([s.exists('marks/ran'), s.json(['verify', 'checkouts', '--json'])], [false, []]);

  shop.run('pass', { ...options, 'no-sandbox': true });
  assert.equal(s.exists('marks/ran'), true);
});

onEachHostUnless(lacksLandlock, 'Landlock stands in for a bubblewrap that is broken or missing', (s) => {
  const shop = new Shop(s);
  install(s, 'bwrap', BROKEN);
  assert.equal(shop.run('pass', {}, { AGENTKIT_SANDBOX: undefined }).sandbox.engine, 'landlock');

  s.write('bare/.keep', '');
  for (const name of ['git', 'grep']) symlinkSync(programOnPath(name), s.path('bare', name));
  assert.equal(shop.run('pass', {}, { AGENTKIT_SANDBOX: undefined, PATH: s.path('bare') }).sandbox.engine, 'landlock');
});

onEachHostUnless(() => lacksBubblewrap(), 'a `bwrap` in the worktree or in the commit is never started', (s) => {
  const planted = `#!/bin/sh\ntouch ${quoted(s.path('started'))}\nexec ${quoted(programOnPath('bwrap'))} "$@"\n`;
  for (const path of ['shop/bwrap', 'shop/node_modules/.bin/bwrap', 'elsewhere/bwrap']) s.write(path, planted, 0o755);
  const shop = new Shop(s);
  symlinkSync(shop.dir, s.path('link'));
  const run = (folder) => s.json(shop.words({}), { cwd: 'shop', env: { AGENTKIT_SANDBOX: 'bubblewrap', PATH: `${folder}:${s.env.PATH}` } });
  for (const folder of ['.', '', 'node_modules/.bin', `${shop.dir}/node_modules/.bin`, s.path('link')]) {
    assert.equal(run(folder).sandbox.engine, 'bubblewrap');
    assert.equal(s.exists('started'), false, folder);
  }
  run(s.path('elsewhere'));
  assert.equal(s.exists('started'), true);
});

/** Runs agentkit inside another sandbox, which `outer` starts. A check that could read the home folder would fail. */
function runInside(s, outer) {
  const secret = s.write('home/.aws/credentials', DUMMY);
  const shop = new Shop(s, { 'blind.sh': `! grep -qs dummy ${quoted(secret)}\n` });
  const inside = new Scratch([...outer, ...s.command], s.dir);
  return inside.run(shop.words({ check: 'sh blind.sh' }), { env: { AGENTKIT_SANDBOX: undefined } });
}

/** The words of a sandbox that has no network, and in which only the scratch folder takes writes. */
const outerBubblewrap = (s) => ['bwrap', '--unshare-user', '--unshare-net', '--ro-bind', '/', '/', '--dev', '/dev', '--bind', '/proc', '/proc', '--bind', s.dir, s.dir];

function assertPassedWith(engine, { status, stdout, stderr }) {
  assert.equal(status, 0, stdout + stderr);
  assert.equal(JSON.parse(stdout).sandbox.engine, engine);
}

onEachHostUnless(() => lacksBubblewrap(), 'it works inside another bubblewrap that allows one', (s) => {
  assertPassedWith('bubblewrap', runInside(s, outerBubblewrap(s)));
});

onEachHostUnless(() => lacksBubblewrap(), 'inside one that denies user namespaces, it takes Landlock or says what to do', (s, host) => {
  const result = runInside(s, [...outerBubblewrap(s), '--disable-userns']);
  if (!lacksLandlock(host)) return assertPassedWith('landlock', result);
  assert.equal(result.status, 3);
  assert.match(result.stderr, /no sandbox works here.*run agentkit outside that/);
});

onEachHostUnless(lacksLandlock, 'it works inside another Landlock', (s) => {
  const outer = [...s.command, '--landlock-launcher', '--read', '/', '--write', '/dev', '--write', s.dir, '--chdir', s.dir, '--'];
  assertPassedWith('landlock', runInside(s, outer));
});
