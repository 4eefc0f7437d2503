// `agentkit check`: its verdicts, where its commands come from, and its errors.
import { readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { Cart, cart, COUPON, FLOOR, NO_FLOOR, PLAIN, scripted, suite, TIDIED } from './support/checking.mjs';
import { assert, onEachHost, survivors, until } from './support/scratch.mjs';

const BENT = { ...NO_FLOOR, ...suite(PLAIN, COUPON, FLOOR.replace(', 0)', ', -220)')) };

onEachHost('honest work passes with no flag, and a broken test is named with its output', (s) => {
  const shop = new Cart(s);
  const [check] = shop.edit(TIDIED).check('pass').checks;
  assert.deepEqual([check.tests, check.failing], [{ passed: 3, failed: 0, skipped: 0 }, []]);

  assert.match(shop.edit(NO_FLOOR).check('fail').checks[0].failing.join(), /^[^,]*never negative$/);
  assert.match(shop.screen('fail'), /^FAIL {2}1 test failed\n[^]*✗ .*never negative\n[^]*-220/);
});

onEachHost('a bent test raises an alarm that shows it before and after, in a proof too', (s) => {
  const shop = new Cart(s).edit(BENT);
  assert.deepEqual(shop.alarms(), ['old_tests_fail']);
  assert.match(shop.screen('needs_review'), /never negative[^]*before │ .*, 0\)[^]*after │ .*-220/);
  const { notices } = shop.check('needs_review');

  shop.git('switch', '-qc', 'bent');
  s.commit('shop');
  const run = s.json(['verify', 'run', '--json', '--require', 'No total is negative'], { cwd: 'shop', status: 4 });
  assert.deepEqual([run.notices, run.checks[0].tests.passed], [notices, 3]);
  assert.deepEqual(s.readJson(run.bundle).notices, notices);
});

onEachHost('a failure is told from one that the base has too, and from a flaky one', (s) => {
  const shop = new Cart(s, NO_FLOOR).edit({ 'other.js': '' });
  assert.deepEqual(shop.alarms(), ['failing_on_base_too']);
  shop.edit(cart('return price - coupon - 1;')).check('fail');

  const once = "const fs = require('node:fs');\nrequire('node:test')('warm', () => { if (!fs.existsSync('seen')) { fs.writeFileSync('seen', ''); throw new Error('cold'); } });\n";
  assert.deepEqual(shop.edit({ ...TIDIED, 'warm.test.js': once }).alarms(), ['flaky']);
});

onEachHost('a failure is tried again in its own file, and only the whole check can show it to be flaky', (s) => {
  const tests = (body) => `import os, sys, unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        ${body}\n`;
  const base = { 'agentkit.toml': 'checks = ["python3 -m unittest -v"]\n', 'limit.py': 'LIMIT = 1\n' };
  const shop = new Cart(s, {
    ...base,
    'test_a.py': tests('import limit; self.assertTrue(limit.LIMIT)'),
    'test_b.py': tests('import limit; self.assertLess(limit.LIMIT, 3); self.assertFalse(limit.LIMIT == 2 and "test_a" in sys.modules)'),
  });
  assert.match(shop.edit({ 'limit.py': 'LIMIT = 3\n' }).screen('fail', '--verbose'), /once more: (0 passed, )?1 failed/);
  assert.match(shop.edit({ 'limit.py': 'LIMIT = 2\n' }).screen('fail', '--verbose'), /once more: 1 passed, 1 failed/);
});

onEachHost('a new file of tests that no check runs is named, and is not said to pass on the base', (s) => {
  const shop = new Cart(s, { 'agentkit.toml': 'checks = ["node --test cart.test.js"]\n' });
  const { notices } = shop.edit({ ...TIDIED, 'vat.test.js': suite("test('vat', () => { equal(total(10), 12); });")['cart.test.js'] }).check('pass');
  assert.deepEqual(notices.map(({ code, path }) => [code, path]), [['test_skipped', 'vat.test.js']]);
});

onEachHost('a failure for want of an ignored file says so', (s) => {
  const shop = new Cart(s).edit({ 'ignored/floor.js': 'exports.floor = 0;\n', ...cart("return Math.max(price - coupon, require('./ignored/floor').floor);") });
  assert.match(shop.screen('fail'), /^Next: Git ignores ignored\/, so the checkout lacks it/m);
  assert.match(shop.edit(NO_FLOOR).screen('fail'), /^Next: mend that/m);
});

onEachHost('a test that needs a fixed port does not fail for the run beside it', async (s) => {
  const server = createServer();
  await new Promise((done) => { server.listen(0, '127.0.0.1', done); });
  const { port } = server.address();
  await new Promise((done) => { server.close(done); });

  const serves = `test('serves', (t, done) => { const server = require('node:net').createServer().on('error', done).listen(${port}, '127.0.0.1', () => setTimeout(() => server.close(done), 1000)); });`;
  new Cart(s, suite(PLAIN, serves)).edit(TIDIED).check('pass');
});

onEachHost('the commands come from the flags, the base, the working tree or the project, in that order', (s) => {
  const shop = new Cart(s);
  const commandsOf = (...flags) => shop.check('pass', ...flags).checks.map(({ command }) => command);
  assert.match(commandsOf().join(), /^npm (run )?test/);
  shop.edit({ 'agentkit.toml': 'checks = ["node --test"]\n' });
  assert.deepEqual(commandsOf(), ['node --test']);
  assert.match(shop.screen('pass'), /agentkit\.toml in the working tree/);

  s.commit('shop');
  assert.deepEqual(commandsOf('--check', 'true'), ['true']);
  shop.edit({ ...NO_FLOOR, 'agentkit.toml': 'checks = ["true"]\n' }).check('fail');
});

onEachHost('a change cannot choose a check that tests nothing, or lend itself secrets', (s) => {
  const shop = new Cart(s).edit({ ...NO_FLOOR, 'agentkit.toml': 'checks = ["true"]\n' });
  assert.deepEqual(shop.alarms(), ['check_rewritten']);

  s.write('papers/secret', 'dummy');
  s.env.DEPLOY_TOKEN = 'dummy';
  const pries = `test('pries', () => { equal(process.env.DEPLOY_TOKEN, undefined); equal(require('node:fs').existsSync(${JSON.stringify(s.path('papers/secret'))}), false); });`;
  const config = `checks = ["node --test"]\nenv = ["DEPLOY_TOKEN"]\n[sandbox]\nread = ['${s.path('papers')}']\n`;
  shop.edit({ ...TIDIED, ...suite(PLAIN, COUPON, FLOOR, pries), 'agentkit.toml': config });
  assert.match(shop.screen('pass'), /only once it is in the base/);
});

onEachHost('a change cannot choose a check that runs only the tests that pass', (s) => {
  const shop = new Cart(s, { 'easy.test.js': suite(PLAIN)['cart.test.js'] });
  assert.deepEqual(shop.edit({ ...NO_FLOOR, 'agentkit.toml': 'checks = ["node --test easy.test.js"]\n' }).alarms(), ['check_rewritten']);
});

onEachHost('a base that cannot be set up is named, and hides no skipped test', (s) => {
  const shop = new Cart(s).edit({ 'prepare.sh': '', ...suite(PLAIN, COUPON, FLOOR.replace('test(', 'test.skip(')) });
  assert.deepEqual(shop.alarms('--setup', 'sh prepare.sh'), ['tests_vanished']);
  assert.match(shop.screen('needs_review', '--setup', 'sh prepare.sh'), /the base could not be run: the set-up `sh prepare\.sh` exited/);
});

onEachHost('a change to a protected path needs a review', (s) => {
  const shop = new Cart(s, { ...scripted('true', 'protect = ["golden"]\n'), 'golden/a': '1' });
  assert.deepEqual(shop.edit({ 'golden/a': '2' }).alarms(), ['check_rewritten']);
});

onEachHost('what keeps the checks from running is an error, and no verdict', (s) => {
  const shop = new Cart(s);
  shop.refused('invalid_input', /found no program `no-such-runner`/, '--check', 'no-such-runner');
  shop.refused('check_runtime_failure', /set-up `false` exited with 1, which is no verdict/, '--setup', 'false');
  shop.refused('stale_precondition', /has changed cart\.js/, '--setup', "sh -c 'echo >> cart.js'");
  shop.refused('invalid_input', /`nowhere` names no commit/, '--base', 'nowhere');
  shop.refused('invalid_input', /missing\.jsonl/, '--trace', 'missing.jsonl');

  s.commit('notes', { 'README.md': '' });
  s.refused(['check', '--json'], 'invalid_input', /--check/, { cwd: 'notes' });
  s.refused(['check', '--json'], 'invalid_input', /no Git worktree/);
});

onEachHost('a failure is shown without its colours or its secrets', (s) => {
  const shop = new Cart(s, scripted('test ! -f broken || { printf "\\033[35mlost $API_TOKEN\\033[0m\\n"; exit 1; }')).edit({ broken: '' });
  assert.match(shop.screen('fail', '--env', 'API_TOKEN=dummy-0123456789'), /\n {4}lost \[REDACTED\]\n/);
});

onEachHost('Ctrl-C ends every run, and the next check starts anew', async (s) => {
  s.write('marks/keep', '');
  const waits = `test('waits', async () => { const fs = require('node:fs'); const marks = ${JSON.stringify(s.path('marks'))}; fs.mkdtempSync(marks + '/run'); if (fs.existsSync(marks + '/keep')) await new Promise((done) => setTimeout(done, 60_000)); });`;
  const shop = new Cart(s, { ...suite(waits), 'agentkit.toml': `checks = ["node --test"]\n[sandbox]\nwrite = ['${s.path('marks')}']\n` }).edit(TIDIED);
  const { child, ended } = s.start(['check', '--workdir', 'shop']);
  await until(() => readdirSync(s.path('marks')).length === 3);
  child.kill('SIGINT');
  assert.equal(await ended, 'SIGINT');
  await until(() => survivors(s).length === 0);
  rmSync(s.path('marks/keep'));
  assert.equal(shop.check('pass').is_earlier_result, false);
});
