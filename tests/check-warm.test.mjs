// The warm checkout of `agentkit check`: what it spares, and that nothing left there helps a later change.
import { readdirSync, rmSync } from 'node:fs';
import { Cart, scripted } from './support/checking.mjs';
import { install, onEachEngine } from './support/engines.mjs';
import { assert, onEachHost, times } from './support/scratch.mjs';

const CHECKOUTS = 'home/.local/state/agentkit/verify/checkouts';

/** A project whose check runs the file `steps`, and whose `npm ci` installs one package and leaves a mark each time. */
function installing(s, setup = '"npm ci"') {
  s.write('marks/installs', '');
  install(s, 'npm', `echo >> '${s.path('marks/installs')}'; mkdir -p node_modules/a; echo right > node_modules/a/value`);
  const config = `setup = [${setup}]\n[sandbox]\nwrite = ['${s.path('marks')}']\n`;
  return new Cart(s, { ...scripted('. ./steps', config), steps: 'true', 'package-lock.json': '{}', '.gitignore': 'node_modules\nignored\n' });
}

const installs = (s) => s.read('marks/installs').length;

onEachHost('set-up is repeated only when its inputs change, or with --fresh', (s) => {
  const shop = installing(s);
  for (const [files, flags, count] of [[{}, [], 1], [{ a: '1' }, [], 1], [{ 'package-lock.json': '{ }' }, [], 2], [{}, ['--fresh'], 3]]) {
    shop.edit({ steps: 'grep -qx right node_modules/a/value', ...files }).check('pass', ...flags);
    assert.equal(installs(s), count);
  }
});

onEachEngine('no file that a check has left, changed or removed stays for the next', (s) => {
  const shop = installing(s);
  const left = 'left ignored/left node_modules/a/left .git/left inner/.git/left ~/left ~/.config/left "${TMPDIR:-/tmp}/left"';
  shop.edit({ steps: `mkdir -p ignored empty inner/.git ~/.config; touch ${left}; echo wrong > .gitignore` }).check('pass');
  shop.edit({ steps: `for path in ${left} empty; do ! test -e "$path" || exit; done; grep -q ignored .gitignore` }).check('pass');
  assert.equal(installs(s), 1);

  for (const steps of ['cp -p node_modules/a/value old; echo wrong > node_modules/a/value; touch -r old node_modules/a/value', 'rm node_modules/a/value']) {
    shop.edit({ steps }).check('pass');
    shop.edit({ steps: `grep -qx right node_modules/a/value # ${steps}` }).check('pass');
  }
  assert.equal(installs(s), 3);
});

onEachHost('a set-up that builds runs on each change, and nothing that it built stays', (s) => {
  const shop = installing(s, '"npm ci", "cp -R src ignored"');
  shop.edit({ 'src/a': '', 'src/b': '', steps: 'test -f ignored/b' }).check('pass');
  shop.edit({ 'src/b': null }).check('fail');
  assert.equal(installs(s), 1);
});

onEachHost('Python never runs the bytecode of an earlier change', (s) => {
  const shop = new Cart(s, scripted('touch -t 202001010000 shop/*.py; python3 -c "from shop.cart import A; assert A == 1"'));
  shop.edit({ 'shop/cart.py': 'A = 1\n' }).check('pass');
  shop.edit({ 'shop/cart.py': 'A = 2\n' }).check('fail');
});

onEachHost('with nothing changed the result is the earlier one, and other settings give a new one', (s) => {
  const shop = new Cart(s, scripted('test "$MODE" != bad'));
  assert.equal(shop.check('pass').is_earlier_result, false);
  assert.equal(shop.check('pass').is_earlier_result, true);
  assert.match(shop.screen('pass'), /earlier results/);
  assert.equal(shop.check('pass', '--fresh').is_earlier_result, false);
  shop.check('fail', '--env', 'MODE=bad');
});

onEachHost('a reworded commit is checked again, since a check may read its message', (s) => {
  const shop = new Cart(s, scripted('git log -1 --format=%s | grep -qv WIP'));
  shop.check('pass');
  shop.git('commit', '--amend', '-m', 'WIP');
  assert.equal(shop.check('fail').is_earlier_result, false);
});

onEachHost("a virtual environment's Python is asked again what it imports once a file is added", (s) => {
  s.write('copy/shop/__init__.py', '');
  install(s, 'virtualenv', `python3 -m venv --without-pip .venv && echo "$COPY" > "$(echo .venv/lib/*/site-packages)/copy.pth"`);
  const copy = s.path('copy');
  const commands = `setup = ["virtualenv .venv"]\nchecks = [".venv/bin/python -m unittest"]\n`;
  const settings = `${commands}env = ${JSON.stringify([`COPY=${copy}`])}\n[sandbox]\nread = ${JSON.stringify([copy])}\n`;
  const passing = 'import unittest\nclass T(unittest.TestCase):\n    def test_it(self): self.assertEqual(len("a"), 1)\n';
  const shop = new Cart(s, { 'agentkit.toml': settings, 'test_it.py': passing });
  shop.check('pass');
  shop.edit({ 'src/shop/__init__.py': '' }).refused('invalid_input', /another copy/);
});

onEachHost('the base is checked once, however often the change is', (s) => {
  s.write('marks/runs', '');
  const counting = `require('node:test')('runs', () => require('node:fs').appendFileSync(${JSON.stringify(s.path('marks/runs'))}, '.'));\n`;
  const shop = new Cart(s, { 'count.test.js': counting, 'agentkit.toml': `checks = ["node --test"]\n[sandbox]\nwrite = ['${s.path('marks')}']\n` });
  for (const a of ['1', '2']) shop.edit({ a }).check('pass');
  assert.equal(s.read('marks/runs').length, 3);

  // The working tree that was just checked becomes the base.
  s.commit('shop');
  shop.edit({ a: '3' }).check('pass');
  assert.equal(s.read('marks/runs').length, 4);
});

onEachHost('a new tag reaches the checks', (s) => {
  const shop = new Cart(s, scripted('git describe --tags'));
  shop.check('fail');
  shop.git('tag', 'v1');
  shop.check('pass');
});

onEachHost('a checkout that is damaged or cleared is made anew', (s) => {
  const shop = installing(s).edit({ steps: 'test -f node_modules/a/value' });
  const inTemporaryFolder = (name) => s.path('tmp', readdirSync(s.path('tmp')).find((folder) => folder.startsWith('agentkit-')), name);
  shop.check('pass');
  for (const name of ['tree', 'tree-git', '.']) {
    rmSync(inTemporaryFolder(name), { recursive: true });
    shop.edit({ a: name }).check('pass');
  }
  assert.equal(readdirSync(s.path(CHECKOUTS)).length, 1);
});

onEachHost('only eight checkouts are kept, none of a worktree that is gone, and `verify clean` removes them', (s) => {
  const names = times(10, (index) => `project-${index}`);
  const check = (cwd) => s.json(['check', '--json', '--check', 'true', '--no-sandbox'], { cwd });
  for (const name of names) {
    s.commit(name, { a: '' });
    check(name);
  }
  assert.equal(readdirSync(s.path(CHECKOUTS)).length, 8);
  rmSync(s.path(names[8]), { recursive: true });
  assert.equal(check(names[9]).is_earlier_result, true);
  assert.equal(readdirSync(s.path(CHECKOUTS)).length, 7);
  s.output(['verify', 'clean']);
  assert.deepEqual([readdirSync(s.path(CHECKOUTS)), readdirSync(s.path('tmp'))], [[], []]);
});

onEachHost('checks that run at once in one worktree each get a verdict', async (s) => {
  new Cart(s, scripted('sleep 0.3')).edit({ a: '' });
  const checks = times(3, () => s.start(['check', '--workdir', 'shop']).ended);
  assert.deepEqual(await Promise.all(checks), [0, 0, 0]);
  s.output(['check', '--workdir', 'shop']);
  assert.equal(readdirSync(s.path(CHECKOUTS)).length, 1);
});
