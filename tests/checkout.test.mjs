// Neither the checkout of `verify run` nor the machine around it decides the verdict.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { flags, lendingMarks, NO_REVIEWER, quoted, READS_THE_DIFF, reviewer, sandboxWith, sh, Shop, unzip } from './support/proving.mjs';
import { assert, onEachHost } from './support/scratch.mjs';

const kept = (s) => s.json(['verify', 'checkouts', '--json']);
const resuming = (resume) => ['verify', 'run', ...flags({ resume, json: true, ...reviewer(READS_THE_DIFF) })];
const withLfs = spawnSync('git', ['lfs', 'version']).status === 0 ? onEachHost : (name) => test(name, { skip: 'git-lfs is not installed' });

/** Verifies the commit, and returns the folder in which its check ran. */
function placeOf(shop, options, env) {
  const { proof } = shop.run('pass', { check: sh('pwd -P'), ...options }, env);
  return Object.entries(unzip(proof)).find(([name]) => name.startsWith('logs/'))[1].trim();
}

/** Returns a stand-in for ssh that runs the command here, if `login` is among its words. The real one cannot be started. */
function standInSsh(s, login = '') {
  s.write('bin/ssh', '#!/bin/sh\nexit 255\n', 0o755);
  s.env.PATH = `${s.path('bin')}:${s.env.PATH}`;
  return quoted(s.write('stand-in/ssh', `#!/bin/sh\ncase "$*" in *${login}*) ;; *) exit 255;; esac\nfor last; do :; done\nexec sh -c "$last"\n`, 0o755));
}

/** Activates a new Python environment, and returns its site-packages. */
function activatePython(s) {
  execFileSync('python3', ['-m', 'venv', '--without-pip', s.path('venv')]);
  s.env.PATH = `${s.path('venv/bin')}:${s.env.PATH}`;
  return `venv/lib/${readdirSync(s.path('venv/lib'))[0]}/site-packages`;
}

onEachHost('the tree lies in a private folder below no hidden one, and the memo stays in the state root', (s) => {
  const shop = new Shop(s);
  assert.ok(placeOf(shop).startsWith(s.path('tmp/agentkit-')));
  assert.ok(placeOf(shop, { 'state-root': 'state' }).startsWith(s.path('state/checkouts')));
  assert.deepEqual(readdirSync(s.path('tmp')), []);

  shop.run('awaiting_review', { env: 'REGION=far-north', ...NO_REVIEWER });
  const [{ checkout }] = kept(s);
  assert.equal(statSync(checkout).mode & 0o777, 0o700);
  assert.equal(spawnSync('grep', ['-r', 'far-north', checkout]).status, 1);
  s.output(['verify', 'clean', '--all']);
  assert.deepEqual([kept(s), readdirSync(s.path('tmp'))], [[], []]);
});

onEachHost('a run is not resumed once the temporary folder has been cleared, even in part', (s) => {
  const shop = new Shop(s);
  for (const pick of [() => '', (names) => names.find((name) => name.startsWith('marker-'))]) {
    const { run_dir: run } = shop.run('awaiting_review', NO_REVIEWER);
    const [{ checkout }] = kept(s);
    rmSync(`${checkout}/${pick(readdirSync(checkout))}`, { recursive: true });
    s.refused(resuming(run), 'stale_precondition', /temporary folder has been cleared.*start a new run/);
    assert.match(s.output(['verify', 'clean']), /^Removed/);
  }
  assert.deepEqual([kept(s), readdirSync(s.path('tmp'))], [[], []]);
});

onEachHost('nothing above the checkout lends it a package', (s) => {
  const shop = new Shop(s, { 'uses.cjs': 'require("leftpad");\n' });
  const check = sh('node uses.cjs');
  for (const folder of ['home', 'tmp', 'state']) s.write(`${folder}/node_modules/leftpad/index.js`, '');
  // The sandbox would hide them wherever the checkout lay.
  const unconfined = { check, 'no-sandbox': true };
  shop.run('fail', unconfined);
  shop.run('fail', { ...unconfined, 'state-root': 'state' });
  s.write('home/.node_modules/bin/tool', '');
  shop.run('fail', { check });
  s.write('home/.node_modules/leftpad/index.js', '');
  shop.refused('invalid_input', /home\/\.node_modules.*move that folder/, { check });
});

onEachHost('a TMPDIR in the worktree gets neither the checkout nor the files of a check', (s) => {
  const shop = new Shop(s);
  const env = { TMPDIR: dirname(s.write('shop/build/file', '')) };
  assert.ok(!placeOf(shop, {}, env).startsWith(shop.dir));
  shop.run('pass', { check: sh('case $TMPDIR in */shop/*) exit 1; esac') }, env);
  shop.run('pass', { check: sh('test -z "$TMPDIR"'), 'no-sandbox': true }, env);
});

onEachHost('commands get what describes the machine, and nothing that changes what is tested', (s) => {
  const shop = new Shop(s);
  const passed = { SSL_CERT_FILE: '/etc/company/roots.pem', JAVA_HOME: '/opt/java', LC_ALL: 'C', USER: 'someone', NO_PROXY: 'localhost' };
  const withheld = { PYTHONPATH: '/lib', NODE_PATH: '/lib', PYTEST_ADDOPTS: '-x', CARGO_HOME: `${shop.dir}/build`, PIP_INDEX_URL: 'https://token@mirror.invalid' };
  const proxies = { HTTPS_PROXY: 'http://me:first-password@proxy.invalid', http_proxy: 'me:second-password@proxy.invalid:3128' };
  const { proof } = shop.run('pass', { check: 'env' }, { ...passed, ...withheld, ...proxies });
  const everything = Object.values(unzip(proof)).join('\n');
  for (const [name, value] of Object.entries(passed)) assert.ok(everything.includes(`${name}=${value}\n`), name);
  for (const name of Object.keys(withheld)) assert.ok(!everything.includes(name), name);
  assert.match(everything, /^http_proxy=/m);
  assert.doesNotMatch(everything, /(first|second)-password/);
  assert.doesNotMatch(s.output(['proof', 'show', proof]), /--env/);
});

onEachHost('a filter of the repository applies with its key, and its failure is no verdict', (s) => {
  s.commit('shop');
  s.write('shop/.git/key', 'n-za-m');
  const rotate = (order) => `key=$(cat "$(git rev-parse --git-dir)/key") && tr ${order}`;
  s.git('shop', 'config', 'filter.crypt.clean', rotate('a-z "$key"'));
  s.git('shop', 'config', 'filter.crypt.smudge', rotate('"$key" a-z'));
  const shop = new Shop(s, { '.gitattributes': '*.txt filter=crypt\n', 'rates.txt': 'plain\n' });
  assert.equal(shop.git('show', 'HEAD:rates.txt'), 'cynva');
  shop.run('pass', { check: 'grep plain rates.txt' });
  rmSync(s.path('shop/.git/key'));
  shop.refused('runtime_error', /rates.txt: smudge filter crypt failed/, { check: 'grep plain rates.txt' });
});

onEachHost('a filter runs outside the sandbox, so a commit may not change its script', (s) => {
  const shop = new Shop(s, { '.gitattributes': '*.txt filter=own\n', 'own.sh': 'cat\n', 'rates.txt': '7\n' });
  shop.git('config', 'filter.own.smudge', 'sh ./own.sh');
  shop.run('pass');
  shop.commit({ 'own.sh': 'touch "$HOME/ran"; cat\n' });
  shop.refused('invalid_input', /changes own.sh, which a Git filter of yours runs/);
  assert.ok(!s.exists('home/ran'));
  shop.run('pass', { 'no-sandbox': true });
  assert.ok(s.exists('home/ran'));
});

onEachHost('a check that fails on pointers or cipher text is no verdict', (s) => {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 5\n`;
  const shop = new Shop(s, { '.gitattributes': '*.bin filter=lfs\n*.key filter=git-crypt\n', 'a.bin': pointer });
  shop.run('pass');
  shop.refused('check_runtime_failure', /pointers for a.bin; run `git lfs install`/, { check: 'false' });
  shop.commit({ 'a.bin': null, 'a.key': '\0GITCRYPT\0' });
  shop.refused('check_runtime_failure', /cipher text for a.key; run `git-crypt unlock`/, { check: 'false' });
});

withLfs('files of Git LFS are filled in, and fetched as the user would fetch them', (s) => {
  s.commit('shop');
  s.git('shop', 'lfs', 'install', '--local');
  const shop = new Shop(s, { '.gitattributes': '*.bin filter=lfs -text\n', 'a.bin': 'content\n' });
  const check = 'grep -x content a.bin';
  shop.run('pass', { check });
  shop.run('fail', { check: 'false' });

  s.git('.', 'clone', '-q', '--origin', 'upstream', `file://${shop.dir}`, 'clone');
  s.git('clone', 'lfs', 'install', '--local');
  const inTheClone = { workdir: s.path('clone'), base: 'upstream/main', check };
  shop.refused('check_runtime_failure', /only Git LFS pointers/, inTheClone, { GIT_LFS_SKIP_SMUDGE: '1' });
  renameSync(shop.dir, s.path('away'));
  shop.refused('runtime_error', /cannot download.*lfs fetch -- upstream/, inTheClone);
  renameSync(s.path('away'), shop.dir);
  shop.run('pass', inTheClone);
});

onEachHost('a partial clone is completed over the user\'s ssh command, for a check that reads history too', (s) => {
  const env = { GIT_SSH_COMMAND: standInSsh(s) };
  s.commit('shop', { 'cart.js': 'long ago\n' });
  const shop = new Shop(s);
  shop.git('config', 'uploadpack.allowFilter', 'true');
  execFileSync('git', ['clone', '-q', '--no-checkout', '--filter=tree:0', `host.invalid:${shop.dir}`, s.path('partial')], { env: { ...s.env, ...env } });
  const partial = { workdir: s.path('partial'), base: 'origin/main' };
  shop.run('pass', { ...partial, check: ['git diff --stat origin/main', sh('! grep -r host.invalid .git')] }, env);
  const check = sh('git show HEAD~2:cart.js');
  shop.refused('check_runtime_failure', /partial clone lacks.*--no-sandbox.*--env/, { ...partial, check }, env);
  shop.run('pass', { ...partial, check, env: 'GIT_SSH_COMMAND', 'no-sandbox': true }, env);
});

onEachHost('a submodule is cloned with the user\'s login, which the checkout does not keep', (s) => {
  const ssh = standInSsh(s, 'hunter2');
  s.commit('library', { 'rates.txt': '20\n' });
  const shop = new Shop(s);
  shop.git('submodule', '-q', 'add', '../library', 'vendor');
  shop.commit({});
  shop.git('submodule', '-q', 'deinit', 'vendor');
  shop.git('remote', 'add', 'origin', `ssh://me:hunter2@host.invalid${shop.dir}`);
  shop.refused('runtime_error', /^(?![^]*hunter2)cannot fill in the submodule vendor/);
  shop.git('config', 'core.sshCommand', ssh);
  shop.run('pass', { check: ['grep 20 vendor/rates.txt', sh('! grep -r "hunter[2]" .git')] });
});

onEachHost('a repository that was added with no URL stays an empty folder', (s) => {
  const shop = new Shop(s);
  shop.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},stray`);
  shop.git('commit', '-q', '-m', 'Add a repository by mistake');
  shop.run('pass', { check: 'test -d stray' });
});

onEachHost('git\'s own complaint about a repository is shown, with its remedy', (s) => {
  const shop = new Shop(s);
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  s.write('bin/git', `#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec ${quoted(git)} "$@"\n`, 0o755);
  shop.refused('invalid_input', /dubious ownership[^]*safe\.directory/, {}, { PATH: `${s.path('bin')}:${s.env.PATH}` });
  shop.refused('invalid_input', /is in no Git worktree/, { workdir: s.path('tmp') });
  s.write('shop/.git/config', '[broken\n');
  shop.refused('invalid_input', /bad config line 1/);
});

onEachHost('no other copy of a Python project stands in for the commit, and another project is no obstacle', (s) => {
  const site = activatePython(s);
  const lent = sandboxWith({ read: [s.path('other'), s.path('clone')] });
  const shop = new Shop(s, { ...lent, 'src/shop/__init__.py': 'RATE = 2\n', 'utils/__init__.py': 'OURS = 1\n', 'flat.py': '' });
  const check = 'python -c "import shop"';
  shop.refused('check_runtime_failure', /not installed in the checkout.*--setup/, { check });

  s.write(`${site}/other.pth`, dirname(dirname(s.write('other/utils/__init__.py', 'THEIRS = 1\n'))));
  shop.run('pass', { check: sh('python -V') });
  s.write('other/flat.py', '');
  shop.run('pass', { check: 'python -c "import flat"' });
  shop.refused('invalid_input', /`flat` from another copy/, { check: sh('python tests/run.py') });

  s.write(`${site}/other.pth`, dirname(dirname(s.write('clone/src/shop/__init__.py', 'RATE = 1\n'))));
  shop.refused('invalid_input', /`shop` from another copy \(.*clone\/src\/shop\).*--setup/, { check });
  s.write(`${site}/shop/__init__.py`, 'RATE = 0\n');
  shop.refused('invalid_input', /`shop` from another copy \(.*site-packages\/shop\)/, { check });
  shop.run('pass', { check, env: 'PYTHONPATH=src' });

  // uv takes a tool that the project does not depend on from PATH, with the Python that it belongs to.
  for (const name of ['uv', 'tester']) s.write(`venv/bin/${name}`, '#!/bin/sh\n', 0o755);
  shop.refused('invalid_input', /tester can use .* another copy/, { check: 'uv run tester' });
  shop.commit({ 'pyproject.toml': '[dependency-groups]\ndev = ["tester"]\n' });
  shop.run('pass', { check: 'uv run tester' });
});

onEachHost('set-up does not install into the user\'s own Python', (s) => {
  const shop = new Shop(s, lendingMarks(s));
  const refusal = 'test "$PIP_REQUIRE_VIRTUALENV" != true || { echo "ERROR: Could not find an activated virtualenv (required)."; exit 3; }';
  const env = { PATH: `${dirname(s.write('bin/pip', `#!/bin/sh\n${refusal}\ntouch ${quoted(s.path('marks/installed'))}\n`, 0o755))}:${s.env.PATH}` };
  for (const setup of ['pip install six', sh('pip install six')]) shop.refused('check_runtime_failure', /your own Python.*python3 -m venv/, { setup }, env);
  assert.equal(s.exists('marks/installed'), false);
  shop.run('pass', { setup: 'pip install --target vendor six' }, env);
  shop.run('pass', { setup: 'pip install six', env: 'PIP_REQUIRE_VIRTUALENV=0' }, env);
  assert.equal(s.exists('marks/installed'), true);
});

onEachHost('what the machine or the set-up lacks is an error, and no proof of a failure', (s) => {
  s.write('shop/lost', '#!/no/such/interpreter\n', 0o755);
  s.write('shop/foreign', '\x7fELF\0\0\0(\n', 0o755);
  const shop = new Shop(s, { 'package.json': '{"dependencies": {"leftpad": "1"}}\n', 'uses.cjs': 'require("leftpad");\n', Makefile: 'test:\n\tno-such-tool\n' });
  for (const check of [sh('no-such-tool'), 'make test', sh('./foreign')]) shop.refused('check_runtime_failure', /no verdict on the commit: a program/, { check });
  shop.refused('check_runtime_failure', /no verdict on the commit: a program|cannot start/, { check: './foreign' });
  shop.refused('check_runtime_failure', /needs the interpreter "\/no\/such\/interpreter"/, { check: './lost' });
  shop.refused('check_runtime_failure', /not installed in the checkout/, { check: sh('node uses.cjs') });
  for (const script of ['exit 127', 'if then']) shop.run('fail', { check: sh(script) });
  assert.deepEqual([kept(s), readdirSync(s.path('tmp'))], [[], []]);
});

onEachHost('a script that the commit deletes is the commit\'s own failure', (s) => {
  s.write('shop/gone.sh', '#!/bin/sh\n', 0o755);
  new Shop(s, { 'run.sh': './gone.sh\n' }, { 'gone.sh': null }).run('fail', { check: 'sh run.sh' });
});

onEachHost('a filter\'s script that differs from the commit\'s cannot shape the checkout', (s) => {
  const shop = new Shop(s, { '.gitattributes': '*.txt filter=own\n', 'rates.txt': 'raw\n', 'tools/open.sh': 'cat\n' });
  shop.git('config', 'filter.own.smudge', 'sh tools/open.sh');
  shop.git('config', 'filter.own.clean', 'echo raw');
  shop.run('fail', { check: 'grep good rates.txt' });
  s.write('shop/tools/open.sh', 'echo good\n');
  shop.refused('invalid_input', /filter runs tools\/open.sh/, { check: 'grep good rates.txt' });
});
