// A check's end, variables and streams are exactly its own, although the Node host starts it under a parent.
import { execFileSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { quoted, sh, Shop } from './support/proving.mjs';
import { assert, onEachHost } from './support/scratch.mjs';
import { check, fixedSum, Verification } from './support/verification.mjs';

/** Node has no name for this signal. */
const UNNAMED = process.platform === 'linux' ? 34 : 7;

onEachHost('a check that dies of a signal has no exit code, whatever codes are expected and whoever holds its output', (s) => {
  const artifact = fixedSum(s);
  const expected_exit_codes = [0, 130, 141, 128 + UNNAMED];
  const scripts = [`sleep 30 & kill -${UNNAMED} $$`, `kill -${UNNAMED} 0`, 'kill -INT $$', 'kill -PIPE $$', 'kill -TERM 0'];
  for (const [index, script] of scripts.entries()) {
    const run = new Verification(s, { id: `run-${index}`, artifact, l0_checks: [check('dies', script, { expected_exit_codes })] });
    s.refused(run.init().words('run-smoke'), 'check_runtime_failure', /`dies` was killed by (a )?signal/);
  }
});

onEachHost('an exit code above 128 is an exit code, and a check may outlive a signal to its group', (s) => {
  const codes = [130, 141, 128 + UNNAMED, 255];
  const l0_checks = codes.map((code) => check(`exits-${code}`, `exit ${code}`, { expected_exit_codes: [code] }));
  l0_checks.push(check('tidies', 'trap "" TERM; kill -TERM 0; echo done'));
  const run = new Verification(s, { l0_checks }).init();
  assert.equal(run.smoke().summary.status, 'smoke_passed');
  assert.deepEqual(run.smokeLogs().map((log) => log.trim()), ['', '', '', '', 'done']);
});

onEachHost('a check gets exactly its variables, and cannot write its parent\'s report', (s) => {
  const variables = { 'app.mode-name': 'two words', NODE_OPTIONS: '--no-warnings', IFS: 'x', EMPTY: '' };
  Object.assign(s.env, variables);
  const l0_checks = [check('lists', '', { argv: ['env'] }), check('forges', 'if (echo "exited 0" >&3) 2>/dev/null; then exit 1; fi')];
  const runtime = { env_allowlist: Object.keys(variables), executable_paths: { env: '/usr/bin/env', sh: '/bin/sh' } };
  const run = new Verification(s, { l0_checks, runtime }).init();
  assert.equal(run.smoke().summary.status, 'smoke_passed');
  const listed = run.smokeLogs()[0].trim().split('\n').map((line) => line.split('=')[0]);
  assert.deepEqual(listed.sort(), Object.keys(variables).sort());
});

onEachHost('a check whose interpreter is missing is an error, and no exit code 127', (s) => {
  const tool = s.write('tool', '#!/no/such/interpreter\n', 0o755);
  const l0_checks = [check('stale', '', { argv: ['tool'], expected_exit_codes: [0, 126, 127] })];
  const run = new Verification(s, { l0_checks, runtime: { executable_paths: { tool } } }).init();
  s.refused(run.words('run-smoke'), 'check_runtime_failure', /cannot start|could not be started/);
});

onEachHost('a set-up or a git that dies of a signal has not succeeded', (s) => {
  const shop = new Shop(s);
  const dies = `sleep 30 & kill -${UNNAMED} $$`;
  shop.refused('check_runtime_failure', /killed by/, { setup: sh(dies), 'no-sandbox': true });
  // bubblewrap turns a signal into an exit code, as a shell does.
  shop.refused('check_runtime_failure', new RegExp(`killed by|exited with ${128 + UNNAMED}`), { setup: sh(dies) });
  shop.refused('check_runtime_failure', /killed by/, { setup: sh('sleep 30 & kill -KILL $$') });

  const git = quoted(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim());
  s.write('bin/git', `#!/bin/sh\ncase " $* " in *" diff-tree "*) ${dies} ;; esac\nexec ${git} "$@"\n`, 0o755);
  const afterGit = s.run(shop.words({}), { env: { PATH: `${s.path('bin')}:${s.env.PATH}` } });
  assert.notEqual(afterGit.status, 0);
  assert.match(afterGit.stderr, /git diff-tree/);
});

onEachHost('a confined check may outlive a signal to its group, and finds what set-up did to .git after the review too', (s) => {
  new Shop(s).run('pass', { setup: 'git config shop.name corner', check: [sh('trap "" TERM; kill -TERM 0; sleep 0.1'), 'git config shop.name'] });
});

onEachHost('a check gets no file that agentkit was started with', async (s) => {
  const shop = new Shop(s);
  const stdio = Array.from({ length: 64 }, () => 'ignore');
  stdio[63] = openSync(s.write('secret', 'made up'));
  assert.equal(await s.start(shop.words({ check: sh('test ! -e /dev/fd/63') }), stdio).ended, 0);
  closeSync(stdio[63]);
});
