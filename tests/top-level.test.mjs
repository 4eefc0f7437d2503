import { assert, onEachHost } from './support/scratch.mjs';

const lines = (text) => text.trimEnd().split('\n');

onEachHost('capabilities gathers what each skill says of itself', (s) => {
  const { skills, runtime_bundle_digest: bundle } = s.json(['capabilities', '--older-flag', 'word', '--json']);
  const own = [['orchestrate', 'ledger'], ['verify'], ['loop']].map((route) => s.json([...route, 'capabilities']));
  assert.deepEqual(Object.entries(skills), own.map((skill) => [skill.skill, skill]));
  assert.equal(new Set([bundle, ...own.map((skill) => skill.content_digest)]).size, 4);
  assert.deepEqual(lines(s.run(['capabilities']).stdout), own.map((skill) => `${skill.skill} runtime ${skill.runtime_version}`));
});

onEachHost('doctor is healthy with git, and says what to do without', (s) => {
  const { healthy, checks, skills } = s.json(['doctor', '--json']);
  assert.deepEqual([healthy, `git version ${checks.git.version}`, skills['manage-worktrees'].installed], [true, s.git('.', '--version'), false]);
  const env = { PATH: s.path('tmp') };
  assert.equal(s.json(['doctor', '--json'], { env, status: 1 }).checks.git.healthy, false);
  assert.match(s.run(['doctor'], { env }).stdout, /git: .*Install it/);
  s.refused(['doctor', '--json', '--ledger', 'x'], 'invalid_input', /--ledger/);
});

onEachHost('docs prints one section of the manual, or what there is', (s) => {
  assert.ok(lines(s.run(['docs']).stdout).includes('loop'));
  const { stdout: section } = s.run(['docs', 'loop', 'embedded-review-adapter']);
  assert.match(section, /^# The embedded review\n[^]*allowed_validation_changes/);
  assert.doesNotMatch(section, /signature/);
  const { status, stdout, stderr } = s.run(['docs', 'loop', '../loop']);
  assert.deepEqual([status, stdout, stderr], [2, s.run(['docs', 'loop']).stdout, 'error: loop has no topic `../loop`\n']);
  assert.equal(s.run(['docs', 'constructor']).status, 2);
});

onEachHost('an unknown first word is followed by the help, and worktree says that it is not built', (s) => {
  const { status, stdout, stderr } = s.run(['verfy', 'status']);
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(lines(stderr)[0], /`verfy` \(did you mean `verify`\?\)/);
  assert.ok(stderr.endsWith(s.run([]).stdout));
  for (const words of [['worktree'], ['worktree', 'spawn', '--task', 'x'], ['docs', 'worktree']]) {
    const result = s.run(words);
    assert.deepEqual([result.status, /not built yet/.test(result.stderr)], [127, true]);
  }
});
