// `run`: a command line inside the caller's process.
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { run } from 'agentkit';
import { contract, draft } from './support/contract.mjs';
import { ROOT, assert, onEachHost, until } from './support/scratch.mjs';
import { Verification, check } from './support/verification.mjs';

onEachHost('it answers as the command does, from its own stdin and folder', async (s) => {
  const stdin = JSON.stringify(draft({ objective: 'é'.repeat(300_000) }));
  s.write('folder/contract.json', JSON.stringify(contract()));
  symlinkSync('folder', s.path('link'));
  const lines = [['contract', 'normalize', '--input', '-'], ['contract', 'validate', '--input', 'contract.json'], ['contract', 'digest', '--input', 'none'], ['nonsense']];
  const results = await Promise.all(lines.map((words) => run(words, { stdin, cwd: s.path('link'), env: s.env })));
  const expected = lines.map((words) => s.run(words, { stdin, cwd: 'link' }));
  assert.deepEqual(results, expected.map(({ status, ...output }) => ({ exitCode: status, ...output })));
  assert.deepEqual(results.map((result) => result.exitCode), [0, 0, 2, 2]);
  assert.match((await run(lines[0])).stderr, /empty/);
});

onEachHost('what no process could be given is refused', async (s) => {
  for (const args of [['--version'], [[1]], [['a\0b']], [['\ud800']], [[], { env: { A: 'b\0HOME=/' } }], [[], { stdin: 1 }]]) {
    await assert.rejects(run(...args), TypeError);
  }
  await assert.rejects(run([], { cwd: s.path('none') }), { code: 'ENOENT' });
});

onEachHost("checks get its variables, and the caller's process stays as it was", (s) => {
  const l0_checks = [check('greet', 'echo "$GREETING" >/dev/stderr')];
  const verification = new Verification(s, { l0_checks, runtime: { env_allowlist: ['GREETING'] } }).init();
  const caller = `
    const { run } = require('agentkit');
    const { readdirSync } = require('node:fs');
    const [words, options] = JSON.parse(process.argv[1]);
    const state = () => [process.cwd(), { ...process.env }, process.eventNames().map((name) => process.listenerCount(name)), readdirSync('/dev/fd').length];
    // Node keeps a descriptor for good once it has started a child.
    require('node:child_process').execFile('true', async () => {
      await new Promise((resolve) => setTimeout(resolve, 50));
      process.on('newListener', (name) => { throw new Error('a handler for ' + name); });
      const before = state();
      const { exitCode } = await run(words, options);
      require('node:fs').writeSync(1, JSON.stringify({ exitCode, before, after: state() }));
    });`;
  const options = { cwd: s.dir, env: { ...s.env, GREETING: 'hello', UNSET: undefined } };
  const ended = spawnSync(process.execPath, ['-e', caller, JSON.stringify([verification.words('run-smoke'), options])], { cwd: ROOT, encoding: 'utf8' });
  assert.deepEqual([ended.status, ended.stderr], [0, '']);
  const { exitCode, before, after } = JSON.parse(ended.stdout);
  assert.deepEqual([exitCode, after], [0, before]);
  assert.match(verification.smokeLogs()[0], /hello/);
});

onEachHost('an abort ends the running check, records nothing and frees the lock', async (s) => {
  const marker = s.path('started');
  const verification = new Verification(s, { l0_checks: [check('slow', `[ -e "${marker}" ] || { : >"${marker}"; exec /bin/sleep 600; }`, { timeout_ms: 900_000 })] }).init();
  const [controller, words] = [new AbortController(), verification.words('run-smoke')];
  const running = run(words, { env: s.env, signal: controller.signal });
  await until(() => s.exists(marker));
  assert.match((await run(words, { env: s.env })).stderr, /holds .*lock/);
  controller.abort();
  assert.match((await running).stderr, /interrupted; nothing was recorded/);
  await assert.rejects(run(words, { signal: controller.signal }), { name: 'AbortError' });
  assert.equal(JSON.parse((await run(words, { env: s.env })).stdout).status, 'smoke_passed');
});
