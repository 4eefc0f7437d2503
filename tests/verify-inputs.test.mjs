import { statSync } from 'node:fs';
import { assert, onEachHost, sealed } from './support/scratch.mjs';
import { check, fixedSum, Verification } from './support/verification.mjs';

onEachHost('the drafts verify nothing until they are filled in, and then start a run', (s) => {
  const { base_sha: base } = fixedSum(s);
  s.json(['verify', 'prepare', '--workdir', 'repo', '--out-dir', 'task']);
  s.refused(['verify', 'prepare', '--workdir', 'repo', '--out-dir', 'task'], 'invalid_input', /contract\.json exists already/);
  const artifact = s.json(['verify', 'scaffold', '--kind', 'artifact', '--workdir', 'repo', '--base-sha', base]);
  const start = [
    'verify', 'prepare-run', '--contract', 'task/contract.json', '--profile', 'task/profile.json', '--artifact', artifact,
    '--workdir', 'repo', '--isolation-assurance', 'user_relayed',
  ];
  assert.match(s.json(start, { status: 2 }).errors.join('\n'), /objective is still[^]*`acceptance-1` is still[^]*replace-with-real-check/);

  s.write('task/contract.json', s.read('task/contract.json').replaceAll('TODO:', 'Done:'));
  s.edit('task/profile.json', 'replace-with-real-check', 'unit');
  const { run_dir: dir, status } = s.json(start);
  assert.deepEqual([status, statSync(dir).mode & 0o777], ['initialized', 0o700]);
  assert.ok(dir.startsWith(s.path('home/.local/state/agentkit/verify/runs')));
});

onEachHost('preflight lists every breach of every input at once', (s) => {
  const run = new Verification(s, {
    l0_checks: [check('unit', '', { cwd_rel: '..', stage: 'smoke' }), check('unit', '', { argv: ['bash'], stage: 'smoke' })],
    l1_review: [{ contract_item_id: 'nope', lenses: [] }],
    protected_verifier_paths: ['tests/*'],
    runtime: { executable_paths: { sh: s.path('gone') }, network_policy: 'denied' },
  });
  run.contract = sealed({ ...run.contract, skill_set: [] }, 'contract_digest');
  run.artifact.artifact_sha = 'main';
  const { valid, errors } = s.json(run.starting('preflight'), { status: 2 });
  const expected = [
    /skill_set needs an entry for verify-agent-output/, /cwd_rel/, /protected_verifier_paths\[0\]/, /two checks/, /`final` or `both`/,
    /`bash`/, /`nope`/, /executable_paths\.sh is no file/, /--network-isolated/, /artifact_sha/,
  ];
  assert.deepEqual([valid, errors.length], [false, expected.length], errors.join('\n'));
  expected.forEach((pattern, index) => assert.match(errors[index], pattern));
  s.refused(run.starting(), 'invalid_input', /skill_set.*artifact_sha/);
  assert.ok(!s.exists('state'));
});

onEachHost('readiness names what this machine lacks, and creates nothing', (s) => {
  const run = new Verification(s, {
    l0_checks: [check('unit', '', { argv: ['sh', 'tests/sum.sh'] }), check('built', '', { cwd_rel: 'build' })],
    runtime: { env_allowlist: ['UNSET'], executable_paths: { sh: s.write('plain', '') } },
  });
  const words = ['verify', 'readiness', '--contract', 'gone.json', '--profile', run.profile, '--workdir', 'repo/tests/..', '--state-root', 'state'];
  const { blockers, checks, notes } = s.json(words, { status: 2 });
  assert.deepEqual(blockers.map((blocker) => blocker.check_id), ['contract_readable', 'executable:sh', 'l0_cwd:built']);
  assert.deepEqual(checks.filter((probe) => probe.ok).map((probe) => probe.check_id), [
    'workdir_git_root', 'state_root_writable', 'l0_cwd:unit', 'argv_file:unit:1',
  ]);
  assert.match(notes.join(), /UNSET/);
  assert.ok(!s.exists('state'));
});

onEachHost('a run id is used once, and state stays out of the workdir unless allowed', (s) => {
  const run = new Verification(s).init();
  s.refused(run.starting(), 'runtime_error', /run id run is taken/);
  s.refused(run.starting('init', '--run-id', '..'), 'invalid_input', /--run-id/);
  const inside = new Verification(s, { artifact: run.artifact, stateRoot: 'repo/.state' });
  s.refused(inside.starting(), 'invalid_input', /--allow-repository-state/);
  assert.equal(inside.init('--allow-repository-state').smoke().record().final().summary.status, 'pass');
});

onEachHost('protected paths may change only with an allowance', (s) => {
  const artifact = fixedSum(s, { 'tests/sum.sh': 'true\n', 'tests/[id] 数.sh': '' });
  const guarded = (allowed) => new Verification(s, { artifact, protected_verifier_paths: ['tests'], allowed_validation_changes: allowed });
  s.refused(guarded(['tests']).starting(), 'protected_path_violation', /tests\/\[id\] 数\.sh, tests\/sum\.sh/);
  s.refused(guarded(['tests/[id] 数.sh']).starting(), 'protected_path_violation', /paths: tests\/sum\.sh/);
  guarded(['tests/']).init();
});
