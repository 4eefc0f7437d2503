// What `agentkit check` takes for the change and for its base, and that it leaves the user's repository alone.
import { chmodSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Cart, scripted } from './support/checking.mjs';
import { assert, onEachHost, sha256 } from './support/scratch.mjs';

/** A check that passes only if `value` holds "right". */
const READS_THE_VALUE = { ...scripted('grep -qx right value'), value: 'right\n' };

function everyFile(s) {
  const paths = readdirSync(s.path('shop'), { recursive: true }).map((path) => s.path('shop', path));
  return paths.filter((path) => statSync(path).isFile()).map((path) => [path, sha256(readFileSync(path))]).toSorted();
}

onEachHost('staged, changed and untracked files are checked, and no byte of the repository changes', (s) => {
  const shop = new Cart(s, { ...scripted('test "$(cat staged changed "né w")" = 123 && ! test -e gone && ! test -e ignored/a && ./tool'), staged: '0', changed: '0', gone: '', tool: 'exit 0\n' });
  shop.edit({ staged: '1' }).git('add', 'staged');
  shop.edit({ changed: '2', 'né w': '3', gone: null, 'ignored/a': '' });
  chmodSync(s.path('shop/tool'), 0o755);
  const before = everyFile(s);
  assert.equal(shop.check('pass').changed_files, 5);
  assert.deepEqual(everyFile(s), before);
});

onEachHost('no mark in the index hides an edit', (s) => {
  const shop = new Cart(s, READS_THE_VALUE);
  for (const mark of ['assume-unchanged', 'skip-worktree']) {
    shop.git('update-index', `--${mark}`, 'value');
    shop.edit({ value: 'wrong\n' }).check('fail');
    shop.edit({ value: 'right\n' }).git('update-index', `--no-${mark}`, 'value');
  }
});

onEachHost('a file that was taken out of the index and ignored is gone', (s) => {
  const shop = new Cart(s, READS_THE_VALUE);
  shop.git('rm', '--cached', 'value');
  shop.check('pass');
  shop.edit({ '.gitignore': 'value\n' }).check('fail');
});

onEachHost('a file can become a folder, and a folder a link', (s) => {
  const shop = new Cart(s, { ...scripted('test -f a/inner && test -L b && test -f b/inner'), a: '', 'b/inner': '' });
  shop.edit({ a: null, 'a/inner': '', b: null });
  symlinkSync('a', s.path('shop/b'));
  shop.check('pass');
});

onEachHost('files outside a sparse checkout are no deletions', (s) => {
  const shop = new Cart(s, { ...scripted('test -f far/away'), 'far/away': '', 'near/by': '' });
  shop.git('sparse-checkout', 'set', 'near');
  assert.equal(shop.edit({ 'near/by': 'new' }).check('pass').changed_files, 1);
});

onEachHost('what tools leave, and another repository, are no part of the change', (s) => {
  const shop = new Cart(s, READS_THE_VALUE).edit({ 'node_modules/a/index.js': '', '__pycache__/a.pyc': '' });
  s.commit(join('shop', 'worktrees/other'), { a: '' });
  assert.equal(shop.check('pass').changed_files, 0);
  assert.match(shop.screen('pass'), /Change +none/);
});

onEachHost('uncommitted work in a submodule is refused, and a commit there is checked', (s) => {
  s.commit('library', { value: 'right\n' });
  const shop = new Cart(s, scripted('grep -qx right library/value'));
  shop.git('submodule', 'add', s.path('library'), 'library');
  s.commit('shop');
  shop.check('pass');
  shop.edit({ 'library/value': 'wrong\n' }).refused('invalid_input', /submodule has uncommitted changes.*library\/value/);
  s.commit('shop/library');
  shop.check('fail');
});

onEachHost('a repository with no commit is checked against nothing', (s) => {
  s.git('.', 'init', '-q', 'young');
  s.write('young/value', 'right\n');
  const report = s.json(['check', '--json', '--check', 'grep -qx right value'], { cwd: 'young' });
  assert.deepEqual([report.status, report.changed_files], ['pass', 1]);
});

onEachHost('work that came from the main branch is no part of the change', (s) => {
  const shop = new Cart(s, READS_THE_VALUE);
  shop.git('branch', 'feature');
  const later = s.commit('shop', { theirs: '' });
  shop.git('switch', '-q', 'feature');
  s.commit('shop', { ours: '' });
  shop.git('merge', '--no-commit', 'main');
  assert.equal(shop.check('pass').base, later);

  s.commit('shop');
  shop.git('update-ref', 'refs/remotes/origin/main', later);
  shop.git('branch', '--force', 'main', shop.base);
  assert.equal(shop.check('pass').base, later);
});

onEachHost('a conflict is refused until its markers are gone', (s) => {
  const shop = new Cart(s, { notes: 'a\n' });
  shop.edit({ notes: 'b\n' }).git('stash');
  s.commit('shop', { notes: 'c\n' });
  assert.throws(() => shop.git('stash', 'pop'));
  shop.refused('invalid_input', /markers of a conflict are still in notes/);
  shop.edit({ notes: 'bc\n' }).check('pass');
});

onEachHost('a clone of one branch asks for the base', (s) => {
  new Cart(s).git('branch', 'feature');
  s.git('.', 'clone', '-q', '--depth=1', '--branch=feature', `file://${s.path('shop')}`, 'ci');
  s.refused(['check', '--json'], 'invalid_input', /--base/, { cwd: 'ci' });
});

onEachHost('the base is where the work left the main branch, or its upstream, or HEAD', (s) => {
  const shop = new Cart(s, READS_THE_VALUE);
  const second = s.commit('shop', { a: '' });
  assert.equal(shop.check('pass').base, second);
  assert.equal(shop.check('pass', '--base', 'HEAD~').base, shop.base);

  shop.git('branch', 'published', shop.base);
  shop.git('branch', '--set-upstream-to', 'published');
  assert.equal(shop.check('pass').base, shop.base);

  shop.git('switch', '-qc', 'feature');
  s.commit('shop', { b: '' });
  assert.equal(shop.check('pass').base, second);

  shop.git('branch', '-m', 'main', 'trunk');
  shop.refused('invalid_input', /none of .*main.*--base/);
});
