// What confined commands can reach, on each engine. Each test ends with a control, in which the same probes all succeed.
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { asEachUser, install, lacksNamespaces, onEachEngine } from './support/engines.mjs';
import { CRATES, DUMMY, listen, Probes, RUST_PROJECT, UNCONFINED } from './support/probes.mjs';
import { flags, lendingMarks, newKey, NO_REVIEWER, quoted, READS_THE_DIFF, reviewer, sandboxWith, Shop } from './support/proving.mjs';
import { assert } from './support/scratch.mjs';
import { check, contractFor, profile } from './support/verification.mjs';

const STATE = '~/.local/state/agentkit';

/** Set-up and the check run on the commit and on the base. */
const EVERY_STEP = { setup: 2, check: 2, reviewer: 1 };

/** The options that run the prober at every step. As a reviewer it is rejected, since it gives no review. */
const atEveryStep = (probes, ...files) => ({
  setup: probes.command('setup', ...files),
  check: probes.command('check', ...files),
  'expect-fail-on-base': true,
  'reviewer-command': probes.command('reviewer', ...files),
});

/** What this machine's engine says that it cannot enforce. */
const gapsOf = (s) => s.json(['doctor', '--json']).checks.sandbox.unenforced;

/** Makes a key, and has the probes try to read it. */
function hiddenKey(s, probes, path) {
  const { key } = newKey(s, path);
  probes.hidden(path, s.read(key));
  return key;
}

function probeReads(s, probes) {
  install(s, 'tool', 'exit 0');
  probes.add(true, 'start', 'tool');
  probes.add(true, 'start', '/bin/true');
  for (const path of ['~/.nvm/versions/node/v1/README', `home/${CRATES}/a.crate`, 'papers/named.txt']) probes.readable(path);
  for (const path of ['~/.aws/credentials', '~/.ssh/id_ed25519', '~/.netrc', '~/.config/gh/hosts.yml', '~/.cargo/credentials.toml']) probes.hidden(path);
  for (const path of [`${STATE}/verify/record`, 'papers/other.txt', 'shop/.env', 'shop/.git/login', 'tmp/other-program']) probes.hidden(path);
  probes.hidden('~/.npmrc', 'registry=https://mirror.invalid/\n//mirror.invalid/:_authToken=dummy\n');
  probes.hidden('~/.m2/settings.xml', '<settings><servers><server><password>dummy</password></server></servers></settings>\n');
  probes.hidden('~/.gradle/gradle.properties', 'nexusLogin=dummy\n');
}

function probeWrites(probes) {
  probes.add(true, 'make', 'build');
  probes.add(true, 'make', '~/.cache/new-tool');
  probes.add(true, 'makeTemporary');
  for (const path of ['shop/cart.js', 'shop/new', 'shop/.git/config', 'shop/.git/hooks/pre-push', 'shop/.git/objects/info/new']) probes.guarded(path);
  for (const path of ['~/.gitconfig', '~/.profile', '~/.nvm/versions/node/v1/README', '~/.nvm/new', `~/${CRATES}/a.crate`, `~/${CRATES}/new.crate`]) probes.guarded(path);
  for (const path of [`${STATE}/verify/record`, 'papers/named.txt', 'bin/tool', 'bin/new', 'tmp/new']) probes.guarded(path);
}

asEachUser('every step reads and writes only what the sandbox lends', (s, engine) => {
  const shop = new Shop(s, { ...lendingMarks(s), ...RUST_PROJECT });
  const probes = new Probes(s);
  probeReads(s, probes);
  probeWrites(probes);
  const options = { key: hiddenKey(s, probes, 'ci'), ...atEveryStep(probes, s.path('papers/named.txt')) };

  assert.equal(shop.run('review_rejected', options).sandbox.engine, engine.name);
  probes.assertConfined(EVERY_STEP);
  shop.run('review_rejected', { ...options, ...UNCONFINED });
  probes.assertUnconfined(EVERY_STEP);
});

asEachUser('a check has the network, and reaches no socket or process of the user unless the record says so', async (s) => {
  const shop = new Shop(s, lendingMarks(s));
  const gaps = gapsOf(s);
  const probes = new Probes(s);
  probes.add(true, 'connect', await listen());
  probes.add(true, 'serve');
  probes.add(true, 'connect', await listen(s.path('marks/lent.sock')));
  for (const path of ['agent.sock', 'home/other.sock']) probes.add(gaps.includes('sockets'), 'connect', await listen(s.path(path)));
  probes.add(gaps.includes('file_modes'), 'chmod', s.write('home/notes', ''));

  // It ends when its input is closed.
  const other = spawn('cat', { ...s.asUser(), cwd: '/', env: { PATH: s.env.PATH, TOKEN: DUMMY }, stdio: ['pipe', 'ignore', 'ignore'] });
  try {
    probes.add(gaps.includes('signals'), 'signal', other.pid);
    probes.add(false, 'read', `/proc/${other.pid}/environ`);
    const options = { check: probes.command('check'), ...NO_REVIEWER };
    const env = { SSH_AUTH_SOCK: s.path('agent.sock') };

    assert.deepEqual(shop.run('awaiting_review', options, env).sandbox.unenforced ?? [], gaps);
    probes.assertConfined({ check: 1 });
    shop.run('awaiting_review', { ...options, ...UNCONFINED }, env);
    probes.assertUnconfined({ check: 1 });
  } finally {
    other.stdin.end();
  }
});

asEachUser('the key and the state stay hidden in a folder that is lent, and in a toolchain', (s) => {
  lendingMarks(s);
  const shop = new Shop(s, sandboxWith({ read: ['~/.local', s.path('papers')], write: [s.path('marks'), s.path('work')] }));
  for (const folder of ['papers', 'work', 'home/.nvm']) {
    const probes = new Probes(s);
    probes.readable(`${folder}/notes`);
    probes.readable('~/.local/notes');
    probes.hidden(`${STATE}/record`);
    probes.hidden(`${folder}/state/runs/record`);
    probes.guarded(`${folder}/state/runs/record`);
    const key = hiddenKey(s, probes, `${folder}/ci`);
    probes.guarded(`${folder}/ci`);
    const options = { key, 'state-root': `${folder}/state`, check: probes.command('check', key), ...NO_REVIEWER };

    shop.run('awaiting_review', options);
    probes.assertConfined({ check: 1 });
    shop.run('awaiting_review', { ...options, ...UNCONFINED });
    probes.assertUnconfined({ check: 1 });
  }
});

asEachUser('a named agent keeps its login and the network, and can neither change the work nor sign', async (s) => {
  const shop = new Shop(s, lendingMarks(s));
  const probes = new Probes(s);
  probes.readable('~/.claude/.credentials.json');
  probes.add(true, 'make', '~/.claude');
  probes.add(true, 'makeTemporary');
  probes.add(true, 'connect', await listen());
  probes.add(gapsOf(s).includes('sockets'), 'connect', await listen(s.path('agent.sock')));
  probes.hidden(`${STATE}/verify/record`);
  for (const path of ['shop/cart.js', 'shop/new', 'shop/.git/hooks/pre-push', `${STATE}/verify/record`]) probes.guarded(path);
  for (const folder of ['.', '.git', '..']) probes.add(false, 'make', folder);
  const options = { key: hiddenKey(s, probes, 'ci'), ...NO_REVIEWER, reviewer: 'claude' };
  install(s, 'claude', `exec ${probes.command('reviewer')}`);
  const env = { SSH_AUTH_SOCK: s.path('agent.sock') };

  shop.run('review_rejected', options, env);
  probes.assertConfined({ reviewer: 1 });
  shop.run('review_rejected', { ...options, ...UNCONFINED }, env);
  probes.assertUnconfined({ reviewer: 1 });
});

onEachEngine('a run keeps its sandbox when it is resumed, and hides a key that is named only then', (s) => {
  lendingMarks(s);
  const shop = new Shop(s, sandboxWith({ read: [s.path('papers')], write: [s.path('marks')] }));
  const probes = new Probes(s);
  probes.readable('papers/notes');
  probes.hidden('~/.aws/credentials');
  probes.guarded('shop/new');
  const key = hiddenKey(s, probes, 'papers/ci');

  function finish(options, env) {
    const { run_dir: resume } = shop.run('awaiting_review', { check: probes.command('check'), ...NO_REVIEWER, ...options });
    s.write('marks/check', '');
    const words = ['verify', 'run', ...flags({ resume, key, json: true, ...reviewer(READS_THE_DIFF) })];
    if (!options['no-sandbox']) s.refused([...words, '--no-sandbox'], 'invalid_input', /begun without --no-sandbox/);
    return s.json(words, { env }).sandbox.engine;
  }
  assert.equal(finish({}, { AGENTKIT_SANDBOX: undefined }), s.env.AGENTKIT_SANDBOX);
  probes.assertConfined({ check: 1 });
  assert.equal(finish(UNCONFINED), 'none');
  probes.assertUnconfined({ check: 1 });
});

onEachEngine('`verify run-final` confines the checks of a run that `verify run` began', (s) => {
  const shop = new Shop(s, lendingMarks(s));
  const probes = new Probes(s);
  probes.hidden('~/.aws/credentials');
  probes.guarded('shop/new');

  function finish(options) {
    const { run_dir: run } = shop.run('awaiting_review', { check: probes.command('check'), ...NO_REVIEWER, ...options });
    const input = s.json(['verify', 'review-input', '--run', run]);
    const draft = s.json(['verify', 'scaffold', '--kind', 'review', '--review-input', input]);
    const stdin = JSON.stringify({ ...draft, verdict: 'no_defect_found', findings: [], review_result_digest: undefined });
    s.json(['verify', 'record-review', ...flags({ run, stdin: true, 'verifier-run-id': 'me', 'isolation-assurance': 'user_relayed' })], { stdin });
    assert.equal(s.json(['verify', 'run-final', '--run', run], { env: { AGENTKIT_SANDBOX: 'off' } }).status, 'pass');
  }
  finish({});
  probes.assertConfined({ check: 2 });
  finish(UNCONFINED);
  probes.assertUnconfined({ check: 2 });
});

asEachUser('a check that is denied the network keeps its own loopback, and set-up keeps the network', async (s) => {
  const server = await listen();
  const probes = new Probes(s);
  probes.add(true, 'serve');
  probes.add(false, 'connect', server);
  const steps = { setup: probes.command('setup'), check: probes.command('check'), ...NO_REVIEWER };
  const shop = new Shop(s, lendingMarks(s));

  function assertOffline(options) {
    assert.equal(shop.run('awaiting_review', { ...steps, ...options }).sandbox.network, 'denied');
    probes.assertConfined({ check: 1 });
    probes.assertUnconfined({ setup: 1 });
  }
  const denying = profile({
    l0_checks: [check('probes', '', { argv: probes.words('check') })],
    runtime: { network_policy: 'denied' },
  });
  const byProfile = { contract: contractFor(s, 'verify'), profile: denying, require: undefined, check: undefined };
  for (const options of [{ 'network-isolated': true }, byProfile]) {
    assertOffline(options);
    shop.refused('invalid_input', /only the sandbox can enforce/, { ...steps, ...options, ...UNCONFINED });
  }

  shop.commit(sandboxWith({ network: false, write: [s.path('marks')] }));
  shop.commit({ 'README.md': 'More.\n' });
  assertOffline({ base: 'HEAD~' });
  assert.equal(shop.run('awaiting_review', { ...steps, base: 'HEAD~', ...UNCONFINED }).sandbox.network, 'allowed');
  probes.assertUnconfined({ setup: 1, check: 1 });
}, lacksNamespaces);

onEachEngine('a commit cannot lend itself anything', (s) => {
  const secret = s.write('home/.aws/credentials', DUMMY);
  const shop = new Shop(s, { 'peek.sh': `grep -qs dummy ${quoted(secret)}\n` }, sandboxWith({ read: ['~/.aws'] }));
  shop.run('fail', { check: 'sh peek.sh' });
  shop.commit({ 'README.md': 'More.\n' });
  shop.run('awaiting_review', { check: 'sh peek.sh', base: 'HEAD~', ...NO_REVIEWER });
});

asEachUser('nothing is left on the disk, whatever modes a check gave its files', (s) => {
  s.write('home/.cargo/registry/cache/mirror/a.crate', DUMMY);
  const locksUp = 'for top in build "$HOME" "$TMPDIR" "$HOME/.cargo/registry/cache/mirror"; do mkdir -p "$top/a/b" && chmod 0 "$top/a/b" "$top/a" || exit 2; done';
  const shop = new Shop(s, { ...RUST_PROJECT, 'lock-up.sh': `${locksUp}\nexit 1\n` });
  const { proof } = shop.run('fail', { check: 'sh lock-up.sh', 'expect-fail-on-base': true, ...NO_REVIEWER });
  assert.match(s.output(['proof', 'show', proof]), /sh lock-up.sh +failed with exit code 1/);
  assert.deepEqual([readdirSync(s.path('tmp')), s.json(['verify', 'checkouts', '--json'])], [[], []]);
});
