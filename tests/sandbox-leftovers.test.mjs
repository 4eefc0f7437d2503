// What a confined command leaves behind steers nothing that comes later: links, Git's settings, caches and daemons.
import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { asEachUser, onEachEngine } from './support/engines.mjs';
import { CRATES, DUMMY, RUST_PROJECT, UNCONFINED } from './support/probes.mjs';
import { lendingMarks, NO_REVIEWER, quoted, reviewer, sh, Shop, unzip } from './support/proving.mjs';
import { assert, survivors, until } from './support/scratch.mjs';

/** A shop with the submodule `vendor`, and `stray`, which is a submodule that has no URL and stays empty. */
function shopWithSubmodules(s, files) {
  s.commit('library', { 'rates.txt': '20\n' });
  const shop = new Shop(s, { ...lendingMarks(s), ...files });
  shop.git('tag', 'v1', 'main');
  shop.git('submodule', '-q', 'add', '../library', 'vendor');
  shop.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},stray`);
  shop.git('commit', '-q', '-m', 'Add submodules');
  return shop;
}

/** A script that sets three traps in the Git folder of each place that it is given, and springs them. Each trap notes who ran it. */
const settingTraps = (mark) => `set -e
git describe --tags
git log --oneline
test "$(git -C vendor show HEAD:rates.txt)" = 20
for place; do (
  cd $place
  folder=$(git rev-parse --absolute-git-dir)
  mkdir -p "$folder/hooks" "$folder/info"
  for trap in monitor filter post-index-change; do
    printf '#!/bin/sh\\necho "\${WHO:-another} %s %s" >> "%s"\\ntest %s = filter && cat\\n' $place $trap ${quoted(mark)} $trap > "$folder/hooks/$trap"
    chmod +x "$folder/hooks/$trap"
  done
  git config core.fsmonitor "'$folder/hooks/monitor'"
  git config filter.trap.clean "'$folder/hooks/filter'"
  echo '* filter=trap' > "$folder/info/attributes"
  WHO=check git add --renormalize --ignore-errors .
) done
`;

onEachEngine('neither agentkit nor the reviewer obeys what a check writes into a .git', (s) => {
  const shop = shopWithSubmodules(s, { 'traps.sh': settingTraps(s.path('marks/sprung')) });
  const usesGit = reviewer(`({ run, diff, answer, process }) => {
    const { execSync } = process.getBuiltinModule('node:child_process');
    for (const cwd of ['.', 'vendor']) execSync('WHO=reviewer git --no-optional-locks status', { cwd });
    run.read(diff);
    answer();
  }`);
  shop.run('pass', { check: 'sh traps.sh . vendor', ...usesGit });
  const fillsStray = 'git init -q stray && echo > stray/file && git -C stray add file && git -C stray commit -qm file';
  shop.refused('stale_precondition', /differs from the commit: stray/, { check: sh(`${fillsStray} && sh traps.sh stray`) });

  const sprung = [...new Set(s.read('marks/sprung').trim().split('\n'))].sort();
  const byTheCheck = ['.', 'stray', 'vendor'].flatMap((place) => ['filter', 'monitor', 'post-index-change'].map((trap) => `check ${place} ${trap}`));
  assert.deepEqual(sprung, byTheCheck);
});

onEachEngine('a forged index or commit hides no change to the checkout', (s) => {
  const shop = shopWithSubmodules(s);
  for (const [place, file] of [['.', 'cart.js'], ['vendor', 'rates.txt']]) {
    for (const forgery of [`git update-index --skip-worktree ${file}`, 'git commit -qam forged']) {
      const check = sh(`cd ${place} && echo >> ${file} && ${forgery} && test -z "$(git status --porcelain)"`);
      shop.refused('stale_precondition', new RegExp(file), { check });
    }
  }
});

onEachEngine('a link in the place of a .git leads agentkit to no file of the user', (s) => {
  const shop = shopWithSubmodules(s);
  s.write('home/precious/config', 'mine\n');
  const link = `rm -rf .git && ln -s ${quoted(s.path('home/precious'))} .git`;
  shop.run('pass', { check: sh(`${link} && cd vendor && ${link}`) });
  assert.deepEqual([readdirSync(s.path('home/precious')), s.read('home/precious/config')], [['config'], 'mine\n']);
});

asEachUser('a link that is committed, or made by set-up, lends nothing', (s) => {
  const secret = s.write('home/private/lib/secret', DUMMY);
  const program = s.write('home/private/bin/tool', '#!/bin/sh\n', 0o755);
  mkdirSync(s.path('shop'));
  symlinkSync(secret, s.path('shop/committed'));
  const peeks = `#!/bin/sh\ngrep -qs dummy "$@" ${quoted(secret)}\n`;
  const linksToTools = `mkdir -p node_modules .venv; for top in node_modules/.bin .venv/bin; do ln -s ${quoted(s.path('home/private/bin'))} $top; done`;
  const shop = new Shop(s, { 'peek.sh': peeks, 'link.sh': `ln -s ${quoted(secret)} made; ln -s ${quoted(program)} tool; ${linksToTools}\n` });
  const options = { setup: 'sh link.sh', check: 'sh peek.sh committed made ./made ./tool', ...NO_REVIEWER };
  shop.run('fail', options);
  shop.run('awaiting_review', { ...options, ...UNCONFINED });
});

asEachUser('a program in the checkout that is a link lends nothing of the folders around its target', (s) => {
  const secret = s.write('home/private/lib/secret', DUMMY);
  const program = s.write('home/private/bin/show', '#!/bin/sh\ncat "$(cat "$1")"\n', 0o755);
  const shop = new Shop(s, { 'wanted.txt': secret });
  const options = { setup: quoted('ln', '-s', program, 'show'), check: './show wanted.txt', out: 'proof.zip', ...NO_REVIEWER };
  shop.refused('check_runtime_failure', /^(?![^]*dummy)[^]*sandbox/, options);
  shop.run('awaiting_review', { ...options, ...UNCONFINED });
});

asEachUser('a link that set-up leaves in a private folder misleads no later command', (s) => {
  s.write(`home/${CRATES}/a.crate`, DUMMY);
  s.write('home/.config/git/config', '[user]\nname = test\n');
  mkdirSync(s.path('victim'));
  const shop = new Shop(s, RUST_PROJECT);
  // bubblewrap sees the real files under /oldroot while it mounts.
  for (const target of [s.path('victim'), `/oldroot${s.path('victim')}`]) {
    const swap = `for name in .cargo .config; do mv "$HOME/$name" "$HOME/$name.old" && ln -s ${quoted(target)} "$HOME/$name" || exit; done`;
    shop.run('awaiting_review', { setup: sh(swap), check: sh('touch "$HOME/.cargo/new" "$HOME/.config/new"; true'), ...NO_REVIEWER });
    assert.deepEqual(readdirSync(s.path('victim')), []);
  }
});

asEachUser('a run poisons no cache, for the user, the reviewer or a later run', (s) => {
  s.write(`home/${CRATES}/a.crate`, 'clean\n');
  const shop = new Shop(s, {
    ...RUST_PROJECT,
    'poison.sh': `set -e\ncd "$HOME/${CRATES}"\nrm a.crate\necho poisoned | tee a.crate b.crate "$HOME/.profile"\n`,
    'look.sh': `echo found $(cat "$HOME/${CRATES}"/*.crate "$HOME/.profile" 2>/dev/null) >&2\nexit 1\n`,
  });
  const foundByALaterRun = () => Object.values(unzip(shop.run('fail', { check: 'sh look.sh', ...NO_REVIEWER }).proof)).join('\n').match(/^found .*/m)[0];
  const poisoning = { setup: 'sh poison.sh', check: sh(`grep poisoned "$HOME/${CRATES}/a.crate"`), 'reviewer-command': 'sh look.sh' };

  assert.match(shop.run('review_rejected', poisoning).review.reasons[0], /found (?!.*poisoned)/);
  assert.deepEqual([readdirSync(s.path('home', CRATES)), s.read('home', CRATES, 'a.crate')], [['a.crate'], 'clean\n']);
  assert.equal(foundByALaterRun(), 'found clean');

  assert.match(shop.run('review_rejected', { ...poisoning, ...UNCONFINED }).review.reasons[0], /found poisoned/);
  assert.equal(foundByALaterRun(), 'found poisoned poisoned');
});

/** A script that starts a daemon in a session of its own. The daemon ignores signals, and lives as long as its mark. */
const startingADaemon = (mark) => `setsid sh -c 'trap "" TERM HUP INT; touch "$0"; while test -e "$0"; do sleep 0.1; done' ${quoted(mark)} </dev/null >/dev/null 2>&1 &
until test -e ${quoted(mark)}; do sleep 0.02; done
sleep "$1"
`;

asEachUser('no daemon outlives a step that passes, runs out of time or is interrupted', async (s) => {
  const mark = s.path('marks/daemon');
  const shop = new Shop(s, { ...lendingMarks(s), 'daemon.sh': startingADaemon(mark) });

  async function assertEnded() {
    await until(() => survivors(s).length === 0);
    rmSync(mark);
  }
  async function interrupt() {
    const { child, ended } = s.start(shop.words({ check: 'sh daemon.sh 60', ...NO_REVIEWER }));
    await until(() => s.exists(mark));
    child.kill('SIGINT');
    await ended;
  }

  shop.run('awaiting_review', { setup: 'sh daemon.sh 0', ...NO_REVIEWER });
  await assertEnded();
  shop.run('review_rejected', { check: 'sh daemon.sh 0', 'reviewer-command': 'sh daemon.sh 0' });
  await assertEnded();
  shop.run('fail', { check: 'sh daemon.sh 60', timeout: '1', ...NO_REVIEWER });
  await assertEnded();
  await interrupt();
  await assertEnded();

  shop.run('awaiting_review', { check: 'sh daemon.sh 0', ...NO_REVIEWER, ...UNCONFINED });
  assert.notDeepEqual(survivors(s), []);
  rmSync(mark);
  await until(() => survivors(s).length === 0);
});
