import { chmodSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { assert, onEachHost } from './support/scratch.mjs';
import { check, fixedSum, Verification } from './support/verification.mjs';

const stale = (run, pattern, options) => run.s.refused(run.starting(), 'stale_precondition', pattern, options);

const DIRT = {
  'an edit': [(s) => s.write('repo/sum.txt', '5\n'), /sum\.txt/],
  'a new file that settings would hide': [(s) => {
    s.git('repo', 'config', 'status.showUntrackedFiles', 'no');
    s.write('repo/new dir/notes.txt', '');
  }, /new dir\/notes\.txt \(untracked\)/],
  'an executable bit that settings would hide': [(s) => {
    s.git('repo', 'config', 'core.fileMode', 'false');
    chmodSync(s.path('repo/sum.txt'), 0o755);
  }, /sum\.txt/],
  'an edit behind assume-unchanged': [(s) => {
    s.git('repo', 'update-index', '--assume-unchanged', 'sum.txt');
    s.write('repo/sum.txt', '5\n');
  }, /sum\.txt \(hidden/],
  'a deletion behind skip-worktree': [(s) => {
    s.git('repo', 'update-index', '--skip-worktree', 'sum.txt');
    rmSync(s.path('repo/sum.txt'));
  }, /sum\.txt \(hidden/],
  'an edit that a file monitor denies': [(s) => {
    s.git('repo', 'config', 'core.fsmonitor', "printf 'token\\0' #");
    s.git('repo', 'status');
    s.write('repo/sum.txt', '55\n');
  }, /sum\.txt/],
  'a new file that differs from a tracked one only in case': [(s) => {
    s.git('repo', 'config', 'core.ignoreCase', 'true');
    s.write('repo/SUM.txt', '');
  }, /sum\.txt/i],
  'another HEAD': [(s) => s.commit('repo'), /HEAD of .* not the Artifact/],
};

for (const [name, [spoil, pattern]] of Object.entries(DIRT)) {
  onEachHost(`the gate finds ${name}, and leaves the index alone`, (s) => {
    const run = new Verification(s);
    spoil(s);
    const index = readFileSync(s.path('repo/.git/index'));
    stale(run, pattern);
    assert.deepEqual(readFileSync(s.path('repo/.git/index')), index);
  });
}

onEachHost('ignored files and unchanged marked files are no dirt, but a check cannot hide an edit behind a mark', (s) => {
  const run = new Verification(s, { l0_checks: [check('hides', 'git update-index --assume-unchanged sum.txt; echo 5 > sum.txt')] });
  s.git('repo', 'update-index', '--skip-worktree', '.gitignore');
  s.write('repo/build/out', '');
  s.refused(run.init().words('run-smoke'), 'stale_precondition', /after the check `hides`.*sum\.txt/);
});

onEachHost('the gate looks into nested submodules, whatever their settings', (s) => {
  s.commit('repo/outer/inner', { 'lib.txt': '1\n' });
  s.commit('repo/outer');
  const run = new Verification(s);
  s.git('repo/outer', 'config', 'diff.ignoreSubmodules', 'all');
  s.git('repo/outer/inner', 'update-index', '--assume-unchanged', 'lib.txt');
  s.write('repo/outer/inner/lib.txt', '2\n');
  stale(run, /outer\/inner\/lib\.txt/);
  rmSync(s.path('repo/outer/inner/.git'), { recursive: true });
  stale(run, /outer\/inner\/lib\.txt \(untracked\)/);
});

onEachHost('a replace ref cannot stand in for the Artifact', (s) => {
  const run = new Verification(s);
  s.git('repo', 'replace', run.artifact.artifact_sha, run.artifact.base_sha);
  s.git('repo', 'reset', '-q', '--hard');
  stale(run, /sum\.txt/);
});

onEachHost('inherited Git variables do not choose the repository', (s) => {
  const run = new Verification(s).init();
  s.commit('other', { 'a.txt': '' });
  const env = { GIT_DIR: s.path('other/.git'), GIT_WORK_TREE: s.path('other'), GIT_INDEX_FILE: s.path('other/.git/index') };
  assert.equal(run.smoke({ env }).summary.status, 'smoke_passed');
});

onEachHost('the commits must be real, related and of this repository', (s) => {
  const artifact = fixedSum(s);
  const refused = (changes, code, pattern) => s.refused(new Verification(s, { artifact: { ...artifact, ...changes } }).starting(), code, pattern);
  s.git('repo', 'tag', '-am', 'tag', 'v1');
  refused({ object_format: 'sha256' }, 'stale_precondition', /object_format must be sha1/);
  refused({ base_sha: '1'.repeat(40) }, 'runtime_error', /base_sha 1+ is not in/);
  refused({ artifact_sha: s.git('repo', 'rev-parse', 'v1') }, 'invalid_input', /artifact_sha .* is a tag/);
  refused({ base_sha: s.git('repo', 'commit-tree', '-m', 'other', 'HEAD^{tree}') }, 'invalid_input', /no ancestor/);
  stale(new Verification(s, { artifact, workdir: 'repo/tests' }), /not the top/);
  s.refused(new Verification(s, { artifact }).starting(), 'runtime_error', /cannot start git/, { env: { PATH: s.path('home') } });
});

onEachHost('SHA-256 repositories, linked worktrees and shallow clones can be verified', (s) => {
  s.git('.', 'init', '-q', '--object-format=sha256', 'repo');
  s.commit('repo');
  const artifact = fixedSum(s);
  s.git('repo', 'worktree', 'add', '-q', '--detach', '../linked');
  s.git('.', 'clone', '-q', '--no-local', '--depth', '2', 'repo', 'shallow');
  for (const [workdir, limitations] of [['linked', []], ['shallow', ['shallow_repository']]]) {
    const evidence = new Verification(s, { id: workdir, artifact, workdir }).finish().evidence();
    assert.deepEqual([evidence.terminal_outcome, evidence.provenance.limitations], ['pass', limitations]);
  }
});

for (const workdir of ['repo', 'linked']) {
  onEachHost(`a history that is cut short during a run in ${workdir} is another repository's`, (s) => {
    const artifact = fixedSum(s);
    s.git('repo', 'worktree', 'add', '-q', '--detach', '../linked');
    const run = new Verification(s, { artifact: { ...artifact, base_sha: artifact.artifact_sha }, workdir }).init().smoke();
    s.write('repo/.git/shallow', `${artifact.artifact_sha}\n`);
    s.refused(run.words('review-bundle'), 'stale_precondition', /root commits differ/);
  });
}

onEachHost('a file cannot pose as a link, nor a submodule carry a change to a protected path', (s) => {
  s.commit('repo/lib', { 'tests/a': '1' });
  symlinkSync('nowhere', s.path('repo/link'));
  const artifact = fixedSum(s);
  s.commit('repo/lib', { 'tests/a': '2' });
  artifact.artifact_sha = s.commit('repo');
  const run = new Verification(s, { artifact, protected_verifier_paths: ['lib/tests'] });
  s.refused(run.starting(), 'protected_path_violation', /paths: lib/);
  s.git('repo', 'config', 'core.symlinks', 'false');
  rmSync(s.path('repo/link'));
  s.write('repo/link', 'nowhere');
  stale(run, /link/);
});

onEachHost('a git that cannot work aborts nothing', (s) => {
  const run = new Verification(s).init();
  s.refused(run.words('run-smoke'), 'runtime_error', /bad config/, { env: { GIT_CONFIG_GLOBAL: s.write('broken', '[user') } });
  assert.equal(run.smoke().summary.status, 'smoke_passed');
});
