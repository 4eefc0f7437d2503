// What goes wrong on a real machine. wasm/commands/tests/faults tries every moment in memory; these confirm it on the hosts.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Ledger, node } from './support/ledger.mjs';
import { Loop } from './support/loop.mjs';
import { judged, lendingMarks, quoted, sh, Shop, unzip } from './support/proving.mjs';
import { assert, onEachHost, Scratch, sha256, survivors, until } from './support/scratch.mjs';

const KILLS = 6;

/** From 0 to 1, the same for the same seed. */
const fraction = (seed) => parseInt(sha256(String(seed)).slice(-4), 16) / 0x10000;

const names = (s, folder) => (s.exists(folder) ? readdirSync(s.path(folder)) : []);

/** The same scratch folder, in which agentkit starts after a line of shell. */
const after = (s, script) => new Scratch(['sh', '-c', `${script} && exec "$@"`, 'sh', ...s.command], s.dir);

/** Kills the command after that long. Its children cannot be told, and end by themselves. */
async function killAfter(s, words, ms) {
  const { child, ended } = s.start(words);
  await Promise.race([ended, sleep(ms)]);
  child.kill('SIGKILL');
  await ended;
  await until(() => survivors(s).length === 0);
}

function timed(s, words) {
  const start = performance.now();
  s.json(words);
  return performance.now() - start;
}

onEachHost('a verify run that is killed at any moment is resumed, exported or repeated', async (s) => {
  const shop = new Shop(s);
  const ms = timed(s, shop.words({ setup: 'touch made' }));
  for (let kill = 0; kill < KILLS; kill += 1) {
    const [root, out] = [`state-${kill}`, `proof-${kill}.zip`];
    const words = shop.words({ setup: 'touch made', 'state-root': root, out });
    await killAfter(s, words, ms * (kill + fraction(kill)) / KILLS);

    const [run] = names(s, `${root}/runs`).filter((name) => !name.endsWith('.tmp')).map((name) => s.path(root, 'runs', name));
    if (run === undefined) s.json(words);
    else if (s.json(['verify', 'validate', '--run', run]).status !== 'terminal') s.json([...words, '--resume', run]);
    else if (!s.exists(out)) s.json(['proof', 'export', '--run', run, '--out', out, '--json']);
    judged(s, ['verify', out, '--allow-unsigned'], []);
    assert.match(unzip(s.path(out))['change.diff'], /coupon/);
    s.run(['verify', 'clean', '--state-root', root]);
    assert.deepEqual(names(s, `${root}/checkouts`), []);
  }
  assert.equal(shop.git('status', '--porcelain', '--ignored'), '');
});

onEachHost('each step of a loop that is killed is done or can be repeated', async (s) => {
  const steps = (loop) => [
    () => loop.starting(),
    () => loop.words('record-artifact', '--artifact', loop.artifact),
    () => loop.words('run-embedded-l0'),
    () => Object.assign(loop, { nonce: loop.do('status').current_iteration.review_challenge_nonce }).reviewing(),
  ];
  const unharmed = new Loop(s);
  const durations = steps(unharmed).map((step) => timed(s, step()));
  for (const id of ['a', 'b']) {
    const loop = new Loop(s, { id, artifact: unharmed.artifact });
    const revision = () => (s.exists(loop.dir) ? loop.do('validate').revision : -1);
    for (const [index, step] of steps(loop).entries()) {
      const words = step();
      // The first half of a short command is its start-up.
      await killAfter(s, words, durations[index] * (1 + fraction(id + index)) / 2);
      if (revision() < index) s.json(words);
      assert.equal(revision(), index);
    }
    assert.equal(loop.do('convergence-report').outcome, 'completed');
  }
});

onEachHost('a proof is attached whole or not at all, whichever git command is the last', (s) => {
  const shop = new Shop(s);
  const attach = ['proof', 'attach', shop.run('pass').proof, '--workdir', 'shop', '--json'];
  const git = quoted(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim());
  // Under Node, a shell stands between agentkit and git.
  const agentkit = s.command[0] === process.execPath ? '$(ps -o ppid= -p $PPID)' : '$PPID';
  s.write('bin/git', `#!/bin/sh\n${git} "$@" || exit\ncase " $* " in *" $LAST "*) kill -9 ${agentkit} ;; esac\n`, 0o755);
  for (const [last, problems] of [['hash-object', ['no_proof']], ['notes', []]]) {
    assert.notEqual(s.run(attach, { env: { PATH: `${s.path('bin')}:${s.env.PATH}`, LAST: last } }).status, 0);
    judged(s, ['gate', '--workdir', 'shop', '--allow-unsigned'], problems);
  }
  s.json(attach);
  shop.git('fsck', '--strict');
});

onEachHost('a write that the disk has no room for changes nothing, and succeeds once it has', (s) => {
  const ledger = Ledger.begin(s);
  const input = s.write('node.json', JSON.stringify(node('a', undefined, { objective: 'Long. '.repeat(10_000) })));
  const stored = () => [s.read(ledger.dir, 'events.ndjson'), names(s, ledger.dir)];
  const before = stored();
  // With the first limit no byte is written. With the second, a part of the event is.
  for (const blocks of [0, 16]) {
    after(s, `ulimit -f ${blocks}`).refused(ledger.words('add-node', { input }), 'runtime_error', /write .*events\.ndjson/);
    assert.deepEqual(stored(), before);
  }
  assert.equal(ledger.ok('add-node', { input }).revision, 1);
});

onEachHost('a log that the disk has no room for gives no verdict', (s) => {
  const words = new Shop(s).words({ check: 'seq 100000', 'state-root': 'state' });
  after(s, 'ulimit -f 128').refused(words, 'runtime_error', /write .*\.log/);
  const [run] = names(s, 'state/runs');
  assert.equal(s.json([...words, '--resume', run]).status, 'pass');
});

onEachHost('a result that cannot be printed is a failure', (s) => {
  const { status, stderr } = after(s, 'ulimit -f 0 && exec > result.json').run(['verify', 'capabilities']);
  assert.notEqual(status, 0);
  assert.match(stderr, /cannot write the output/);
});

/** Root may write anywhere, so its commands run as nobody, from a copy of the program that nobody can reach. */
function unprivileged(s) {
  if (process.getuid() !== 0) return s;
  const program = s.command.at(-1);
  const original = s.command.length === 1 ? program : dirname(dirname(program));
  cpSync(original, s.path('installed'), { recursive: true });
  execFileSync('chmod', ['-R', 'a+rX', s.dir]);
  const command = [...s.command.slice(0, -1), program.replace(original, s.path('installed'))];
  return new Scratch(['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups', ...command], s.dir);
}

onEachHost('state in a read-only folder can be audited, and a write names the folder', (s) => {
  const ledger = Ledger.begin(s);
  const input = s.write('node.json', JSON.stringify(node('a')));
  const user = unprivileged(s);
  chmodSync(ledger.dir, 0o555);
  try {
    assert.equal(user.json(ledger.words('doctor')).healthy, true);
    user.refused(ledger.words('add-node', { input }), 'runtime_error', /write in .*ledgers.*permission/i);
    user.refused(['verify', 'prepare', '--workdir', '.', '--out-dir', ledger.dir + '/drafts'], 'runtime_error', /drafts.*permission/i);
  } finally {
    chmodSync(ledger.dir, 0o755);
  }
  assert.equal(ledger.ok('add-node', { input }).revision, 1);
});

onEachHost('a checkout is removed whatever its names and modes, and no link out of it is followed', (s) => {
  const checkout = 'state/checkouts/00000000-0000-4000-8000-000000000000';
  s.write(`${checkout}/tree/modules/go.mod`, '');
  symlinkSync(dirname(s.write('mine/file', '')), s.path(checkout, 'tree/modules/link'));
  // Only Linux takes a name that is not UTF-8.
  if (process.platform === 'linux') execFileSync('sh', ['-c', 'n=$(printf "caf\\351"); mkdir "$n" && touch "$n/$n"'], { cwd: s.path(checkout, 'tree') });
  chmodSync(s.path(checkout, 'tree/modules'), 0o555);
  const user = unprivileged(s);
  if (user !== s) execFileSync('chown', ['-R', '65534', s.path('state'), s.path('mine')]);
  assert.match(user.run(['verify', 'clean', '--state-root', 'state']).stdout, /^Removed/);
  assert.deepEqual([names(s, 'state/checkouts'), names(s, 'mine')], [[], ['file']]);
});

onEachHost('a closed pipe neither stops a run nor hides its verdict', async (s) => {
  const shop = new Shop(s);
  for (const [check, exit, problems] of [['true', 0, []], ['false', 1, ['not_passed']]]) {
    const { child, ended } = s.start(shop.words({ check, json: undefined, out: 'proof.zip' }), 'pipe');
    for (const pipe of child.stdio) pipe.destroy();
    assert.equal(await ended, exit);
    judged(s, ['verify', 'proof.zip', '--allow-unsigned'], problems);
  }
});

/** Sends `signal` to a run while a command of `flag` waits, with a child of its own that ignores SIGTERM. */
async function interrupt(s, shop, flag, signal) {
  const waiting = sh(`(trap '' TERM; touch ${quoted(s.path('marks/started'))}; sleep 60) & wait`);
  const { child, ended } = s.start(shop.words({ [flag]: waiting, 'state-root': 'state' }));
  await until(() => s.exists('marks/started'));
  assert.ok(survivors(s).length > 2, 'the children cannot be seen');
  child.kill(signal);
  assert.deepEqual([await ended, survivors(s)], [signal, []]);
  rmSync(s.path('marks/started'));
}

onEachHost('Ctrl-C during the set-up leaves no child, no checkout and no run', async (s) => {
  const shop = new Shop(s, lendingMarks(s));
  for (const signal of ['SIGINT', 'SIGTERM']) await interrupt(s, shop, 'setup', signal);
  assert.deepEqual([names(s, 'state/checkouts'), names(s, 'state/runs'), names(s, 'tmp')], [[], [], []]);
});

onEachHost('Ctrl-C during the review leaves no child, and a run that another reviewer finishes', async (s) => {
  const shop = new Shop(s, lendingMarks(s));
  await interrupt(s, shop, 'reviewer-command', 'SIGINT');
  const { review } = shop.run('pass', { 'state-root': 'state', resume: names(s, 'state/runs')[0] });
  assert.deepEqual([review.accepted, names(s, 'state/checkouts')], [true, []]);
});
