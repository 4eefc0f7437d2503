import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { assert, onEachHost, until } from './support/scratch.mjs';
import { check, Verification } from './support/verification.mjs';

const smoked = (s, checks, runtime, env) => new Verification(s, { l0_checks: checks, runtime }).init().smoke({ env });

/** A script that writes its pid to `pid`, beside the repository, then waits for `go`. */
const WAITING = 'echo $$ > ../pid.new; mv ../pid.new ../pid; while [ ! -e ../go ] && [ -e ../pid ]; do sleep 0.05; done';

const runs = (s) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', s.read('pid').trim()], { encoding: 'utf8' }).stdout);

onEachHost('every check runs, even after a failure, and is judged by its expected exit codes', (s) => {
  const run = smoked(s, [check('fails', 'exit 3'), check('expected', 'exit 7', { expected_exit_codes: [7] }), check('later', '', { stage: 'final' })]);
  assert.deepEqual([run.summary.status, run.summary.failed_checks], ['fail', ['fails']]);
  const { stages, provenance } = run.evidence();
  assert.deepEqual(stages.smoke_l0.checks.map((result) => [result.exit_code, result.passed]), [[3, false], [7, true]]);
  assert.deepEqual([stages.l1_review, provenance.limitations], [{ status: 'not_run' }, ['l1_not_run']]);
});

onEachHost('a check gets its words, its folder and the allowed variables, and nothing else', (s) => {
  const checks = [
    check('variables', '', { argv: ['env'] }),
    check('words', '', { argv: ['sh', '-c', 'printf "<%s>" "$@"; cat', '-', '$HOME', '', '* ;'] }),
    check('folder', 'pwd -P', { cwd_rel: 'tests' }),
    check('named streams', 'echo err > /dev/stderr; echo out > /dev/stdout'),
  ];
  const runtime = { env_allowlist: ['GIVEN', 'UNSET'], executable_paths: { sh: '/bin/sh', env: '/usr/bin/env' } };
  const logs = smoked(s, checks, runtime, { GIVEN: 'a=b', NODE_V8_COVERAGE: s.path('coverage'), TMPDIR: s.path('gone') }).smokeLogs();
  assert.deepEqual(logs, ['GIVEN=a=b\n', '<$HOME><><* ;>', `${s.path('repo/tests')}\n`, 'out\n\nerr\n']);
});

onEachHost('a log is drained, redacted and cut', (s) => {
  const flood = 'echo "$API_KEY Bearer abc"; yes | head -c 20000000; yes | head -c 20000000 >&2';
  const run = smoked(s, [check('loud', flood)], { env_allowlist: ['API_KEY', 'PATH'], max_log_bytes: 32 }, { API_KEY: 'hunter2' });
  assert.deepEqual([run.summary.status, run.smokeLogs()], ['smoke_passed', ['[REDACTED] Bearer [REDACTED]\ny\ny\n[TRUNCATED]\n']]);
});

onEachHost('a timeout ends the whole group, even if it ignores SIGTERM', (s) => {
  const run = smoked(s, [check('hangs', `trap '' TERM; echo begun; sh -c '${WAITING}' & wait`, { timeout_ms: 2000 })]);
  const [{ timed_out, exit_code, passed }] = run.evidence().stages.smoke_l0.checks;
  assert.deepEqual([timed_out, exit_code, passed, run.smokeLogs(), runs(s)], [true, null, false, ['begun\n'], false]);
});

onEachHost('a background child neither delays a check nor outlives it', (s) => {
  const run = smoked(s, [check('forks', `sh -c '${WAITING}' & until [ -e ../pid ]; do sleep 0.05; done`)]);
  assert.deepEqual([run.summary.status, runs(s)], ['smoke_passed', false]);
});

onEachHost('a check with no exit code, or one that dirties the tree, aborts the run with no Evidence', (s) => {
  const killed = new Verification(s, { l0_checks: [check('dies', 'kill -KILL $$')] }).init();
  const dirty = new Verification(s, { id: 'dirty', artifact: killed.artifact, l0_checks: [check('writes', ': > out'), check('tidies', 'rm out')] }).init();
  for (const [run, code, pattern] of [[killed, 'check_runtime_failure', /`dies` was killed by signal 9/], [dirty, 'stale_precondition', /out \(untracked\)/]]) {
    s.refused(run.words('run-smoke'), code, pattern);
    assert.deepEqual([run.status().operational_abort.code, s.exists(run.dir, 'evidence.json')], [code, false]);
    s.refused(run.words('run-smoke'), 'invalid_input', /is aborted/);
  }
});

onEachHost('a check that ends in time has not timed out, even if agentkit was suspended meanwhile', async (s) => {
  const run = new Verification(s, { l0_checks: [check('waits', `${WAITING}; echo done`, { timeout_ms: 3000 })] }).init();
  const { child, ended } = s.start(run.words('run-smoke'));
  await until(() => s.exists('pid'));
  child.kill('SIGSTOP');
  s.write('go', '');
  await sleep(3100);
  child.kill('SIGCONT');
  assert.deepEqual([await ended, run.status().status], [0, 'smoke_passed']);
});

onEachHost('a swapped executable or script is never run', (s) => {
  const [tool, script] = [s.write('tool', '#!/bin/sh\nexit 1\n', 0o755), s.write('script.sh', 'exit 1\n')];
  const byTool = new Verification(s, { l0_checks: [check('unit', '', { argv: ['tool'] })], runtime: { executable_paths: { tool } } }).init();
  const byScript = new Verification(s, { id: 'b', artifact: byTool.artifact, l0_checks: [check('test:unit', '', { argv: ['sh', script] })] }).init();
  for (const [run, file] of [[byTool, tool], [byScript, script]]) {
    s.edit(file, 'exit 1', 'exit 0');
    s.refused(run.words('run-smoke'), 'check_runtime_failure', /has changed since it was frozen/);
  }
});

for (const signal of ['SIGINT', 'SIGTERM']) {
  onEachHost(`${signal} ends the check and records nothing`, async (s) => {
    const run = new Verification(s, { l0_checks: [check('waits', WAITING)] }).init();
    const { child, ended } = s.start(run.words('run-smoke'));
    await until(() => s.exists('pid'));
    child.kill(signal);
    assert.deepEqual([await ended, runs(s), run.status().revision, s.json(run.words('doctor')).healthy], [signal, false, 0, true]);
  });
}

onEachHost('the lock holds while a writer or its check lives, and no longer', async (s) => {
  const run = new Verification(s, { l0_checks: [check('waits', WAITING)] }).init();
  const { child, ended } = s.start(run.words('run-smoke'));
  await until(() => s.exists('pid'));
  s.refused(run.words('run-smoke'), 'invalid_input', new RegExp(`process ${child.pid}`));
  child.kill('SIGKILL');
  await ended;
  s.refused(run.words('run-smoke'), 'invalid_input', /a check that it started/);
  s.write('go', '');
  await until(() => !runs(s));
  assert.equal(run.smoke().summary.status, 'smoke_passed');
});

onEachHost('another machine\'s lock is never taken', (s) => {
  const run = new Verification(s).init();
  s.write(`${run.dir}/lock/elsewhere-boot-99999999-1-0`, '');
  s.refused(run.words('run-smoke'), 'invalid_input', /another machine/);
});
