import { randomUUID } from 'node:crypto';
import { chmodSync, readdirSync, statSync } from 'node:fs';
import { DESIGN, entry, FILES, GLOSSARY, Handoff, NEEDS, previous } from './support/handoff.mjs';
import { assert, onEachHost, until } from './support/scratch.mjs';

onEachHost('a review passes on true quotes, and its recheck closes what was mended', (s) => {
  const job = new Handoff(s);
  const { status, stdout } = s.run(job.words('review', ...job.reviewer()));
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^review, round 1 of 2: passed\nThe reviewer says: Revise\nOpen F1: They disagree\n {2}in {6}docs\/design\.md:2 "never expire"/);
  assert.ok(s.read('prompt.md').includes(JSON.stringify(s.json(['trace', 'review-schema', '--scope', 'out/round-1/scope.json']))));
  s.json(['trace', 'check-reads', '--review-quotes', '--project-root', 'project', '--scope', 'out/round-1/scope.json', '--trace', 'out/round-1/trace.jsonl']);
  s.complains(job.words('review', ...job.reviewer()), 2, /round-1 holds an earlier attempt/);

  s.edit(`project/${DESIGN}`, 'never expire', 'last 30 days');
  const { review } = job.run(0, 'recheck', ...previous(1), ...job.reviewer({ findings: [], checkedFacts: [entry('F1', '30 days')] }));
  assert.deepEqual([review.number, review.findings, review.resolved], [2, [], ['F1']]);
  assert.match(s.read('prompt.md'), /earlier review[^]*"F1"/);

  s.edit('task.toml', 'objective', 'rounds = 9\nobjective');
  assert.deepEqual(job.run(1, 'recheck', ...previous(2), ...job.reviewer()).codes, ['rounds_exhausted']);
  assert.ok(!s.exists('out/round-3'));
});

onEachHost('a review that is under way keeps its folder, and one that was killed can be repeated', async (s) => {
  const job = new Handoff(s);
  const { child, ended } = s.start(job.words('review', ...job.reviewer({}, { also: 'touch ../started; until test -e ../go; do sleep 0.05; done' })));
  await until(() => s.exists('started'));
  s.complains(job.words('review', ...job.reviewer()), 2, /holds .*round-1.*try again when it ends/);
  child.kill('SIGKILL');
  await ended;
  s.write('go', '');
  job.run(0, 'review', ...job.reviewer());
  const [aside] = readdirSync(s.path('out')).filter((name) => name.startsWith('round-1-unfinished-'));
  assert.deepEqual(readdirSync(s.path('out', aside)).toSorted(), ['scope.json', 'task.md']);
});

onEachHost('a review fails on what its trace does not bear out, and reports no finding', (s) => {
  const job = new Handoff(s);
  const problems = (agent) => {
    const report = job.run(1, 'review', ...agent, '--out-dir', randomUUID());
    assert.deepEqual([report.status, report.review.findings], ['failed', []]);
    return report.problems.map(({ code, detail }) => `${code}: ${detail}`).join('\n');
  };
  assert.equal(problems(job.reviewer({}, { paths: [DESIGN, NEEDS] })), `required_read_missing: ${GLOSSARY}`);
  assert.equal(problems(job.reviewer({}, { paths: [DESIGN, GLOSSARY, NEEDS, 'archive/secret.md'] })), 'forbidden_source_read: archive/secret.md');
  assert.match(problems(job.reviewer({ findings: [entry('F1', 'always expire')] })), /^review_quote_mismatch: findings\[0\]\.target/);
  assert.match(problems(job.reviewer({ findings: [entry('F1', '30 days', NEEDS)] })), /^reference_outside_task: F1 .* no target/);
  assert.match(problems(job.reviewer({}, { also: 'exit 7' })), /^process_failed: it exited with 7/);
  assert.match(problems(job.reviewer({}, { also: 'seq 99999 >&2; echo No credit >&2; exit 7' })), /exited with 7: No credit/);
  assert.match(problems(['--agent-command', 'echo Looks fine']), /^invalid_or_unsupported_evidence/);
  assert.match(problems(job.reviewer({}, { also: 'echo >> ../task.toml' })), /^input_changed: .*task\.toml/);
  assert.match(problems(job.reviewer({}, { also: 'touch notes.md' })), /^unexpected_change: changed notes\.md/);
});

onEachHost('a recheck must be a new session that reads again and answers each finding', (s) => {
  const job = new Handoff(s);
  job.run(0, 'review', ...job.reviewer({}, { session: 'first' }));
  for (const [code, agent] of [
    ['earlier_finding_mismatch', job.reviewer({ findings: [] })],
    ['session_not_fresh', job.reviewer({}, { session: 'first' })],
    ['required_read_missing', job.reviewer({ findings: [], checkedFacts: [entry('F1')] }, { paths: [DESIGN, NEEDS] })],
  ]) {
    const { status, codes, review } = job.run(1, 'recheck', ...previous(1), ...agent, '--out-dir', randomUUID());
    assert.deepEqual([status, codes, review.findings.length], ['needs-human-review', [code], 1]);
  }

  const task = s.read('task.toml');
  s.write('task.toml', task.replaceAll(NEEDS, GLOSSARY));
  s.complains(job.words('recheck', ...previous(1)), 2, /F1 rests on .*, which the task no longer has/);

  s.write('task.toml', task.replace(`targets = ["${DESIGN}"]`, `targets = ["${NEEDS}"]`));
  const narrow = job.reviewer({ findings: [], checkedFacts: [entry('C1', '30 days', NEEDS)] });
  assert.deepEqual(job.run(0, 'recheck', ...previous(1), ...narrow).review.findings.map((finding) => finding.id), ['F1']);
  s.edit('out/round-1/report.json', '"of": 2', '"of": 9');
  s.complains(job.words('recheck', ...previous(1)), 2, /previous report: .*changed after it was sealed/);
});

onEachHost('with no agent a review writes its task, and a task that cannot be kept to writes nothing', (s) => {
  const job = new Handoff(s);
  s.complains(job.words('review', '--out-dir', 'project/out'), 2, /outside the project/);
  for (const [from, to, pattern] of [
    [GLOSSARY, 'docs/gone.md', /docs\/gone\.md is no file/], [GLOSSARY, '../task.toml', /sources\[0\] must be a path from the project/],
    ['["archive"]', '["docs"]', /`forbidden` covers it/], ['targets =', 'target =', /target is not a known key/],
  ]) {
    s.edit('task.toml', from, to);
    s.complains(job.words('review'), 2, pattern);
    s.edit('task.toml', to, from);
  }
  assert.ok(!s.exists('out') && !s.exists('project/out'));
  assert.match(s.read(job.run(4, 'review').folder, 'task.md'), /Check the design[^]*project\/docs\/design\.md/);
});

onEachHost('an action runs only with the digest of this task and these files, and only once', (s) => {
  const job = new Handoff(s);
  const { authorization } = job.run(4, 'act', ...job.preflight());
  assert.match(s.run(job.words('act')).stdout, new RegExp(`Command: sh tools/publish.sh[^]*--authorize ${authorization}`));
  const acting = (status) => job.run(status, 'act', ...job.preflight(), '--authorize', authorization);
  for (const [file, text] of [['task.toml', 'published/'], [`project/${NEEDS}`, '30'], ['project/tools/publish.sh', 'cp']]) {
    s.edit(file, text, 'other');
    assert.deepEqual(acting(1).codes, ['authorization_stale']);
    s.edit(file, 'other', text);
  }
  assert.ok(!s.exists('out') && !s.exists('prompt.md') && !s.exists('project/published'));

  const { changed, folder } = acting(0);
  assert.deepEqual([changed, s.readJson(folder, 'checks.json').status], [['published/design.md'], 'checks_passed']);
  assert.deepEqual(acting(1).codes, ['authorization_stale']);
});

for (const command of ['act', 'reselect']) {
  onEachHost(`${command} changes nothing after a preflight that fails, and does not try again`, (s) => {
    const job = new Handoff(s);
    const before = job.inventory();
    const { codes, authorization, folder } = job.authorized(1, command, job.preflight({ paths: [GLOSSARY, NEEDS] }));
    assert.deepEqual(codes, ['required_read_missing']);
    s.complains(job.words(command, ...job.preflight(), '--authorize', authorization, '--out-dir', `${folder}/..`), 2, /earlier attempt/);
    s.complains(job.words(command, '--authorize', authorization), 2, /needs --agent/);
    assert.deepEqual(job.authorized(1, command, job.preflight({ gate: 'blocked' })).problems, [{ code: 'gates_mismatch', detail: 'the agent says: It is a draft.' }]);
    assert.deepEqual(job.inventory(), before);
    assert.deepEqual(job.authorized(1, command, job.preflight({ also: 'echo >> tools/publish.sh' })).changed, []);
  });
}

onEachHost('an action that fails, or changes more than it may, is reported with all that it changed', (s) => {
  const job = new Handoff(s);
  s.write('project/tools/publish.sh', `${FILES['tools/publish.sh']}rm docs/plan.md; chmod +x "$1"; echo "$API_TOKEN"; exit 3\n`);
  s.env.API_TOKEN = 'made-up-value';
  const { problems, changed, folder } = job.authorized(1, 'act', job.preflight());
  assert.deepEqual(problems.map(({ code }) => code), ['action_failed', 'unexpected_change']);
  assert.match(problems[1].detail, /^changed docs\/design\.md, docs\/plan\.md,/);
  assert.deepEqual([changed, s.read(folder, 'action.log')], [[DESIGN, 'docs/plan.md', 'published/design.md'], '[REDACTED]\n']);
});

onEachHost('a new selection is previewed, and recorded only while that preview holds', (s) => {
  const job = new Handoff(s);
  chmodSync(s.path('project/selection.json'), 0o664);
  const { preview, authorization } = job.run(4, 'reselect', ...job.preflight());
  assert.deepEqual(preview.mentions, [{ path: 'docs/plan.md', lines: [1], ticked: 1 }]);
  assert.match(s.run(job.words('reselect')).stdout, /requirements\.md stays\n {2}design: docs\/old-design\.md -> docs\/design\.md/);
  const selecting = (status) => job.run(status, 'reselect', ...job.preflight(), '--authorize', authorization);
  for (const [file, text] of [['docs/plan.md', 'ship'], [DESIGN, 'never'], ['docs/old-design.md', 'Older']]) {
    s.edit(`project/${file}`, text, 'other');
    assert.deepEqual(selecting(1).codes, ['authorization_stale']);
    s.edit(`project/${file}`, 'other', text);
  }
  assert.equal(s.read('project/selection.json'), FILES['selection.json']);

  const { changed, folder } = selecting(0);
  assert.deepEqual([changed, s.readJson('project/selection.json')], [['selection.json'], { requirements: NEEDS, design: DESIGN }]);
  assert.equal(statSync(s.path('project/selection.json')).mode & 0o777, 0o664);
  assert.deepEqual([s.readJson(folder, 'selection-registration.json').outcome, s.readJson(folder, 'selection-readback.json').matches], ['written', true]);
  s.complains(job.words('reselect'), 2, /selects these documents already/);
});

onEachHost('a selection with an unknown companion gets no digest', (s) => {
  const job = new Handoff(s);
  s.edit('task.toml', `design = "${DESIGN}", requirements = "${NEEDS}"`, 'design = "docs/gone.md"');
  const { codes, authorization } = job.run(1, 'reselect');
  assert.deepEqual([codes, authorization], [['companion_unknown', 'companion_unknown'], null]);
});

onEachHost('a corrected answer is delivered apart, on its authorisation, and mends no missing read', (s) => {
  const job = new Handoff(s);
  const answer = (quote) => ['--answer', { verdict: 'Revise', findings: [entry('F1', quote)], checkedFacts: [entry('C1')], unread: [] }];
  job.run(1, 'review', ...job.reviewer({ findings: [entry('F1', 'always expire')] }));
  const { authorization, differences } = job.run(4, 'correct', ...previous(1), ...answer());
  assert.deepEqual(differences.match(/^[-+] .*/gm).map((line) => line.replace(/ +/, ' ')), ['- "quote": "always expire"', '+ "quote": "never expire"']);
  assert.deepEqual(job.run(1, 'correct', ...previous(1), ...answer('Coupons'), '--authorize', authorization).codes, ['authorization_stale']);
  const { folder } = job.run(0, 'correct', ...previous(1), ...answer(), '--authorize', authorization);
  assert.deepEqual([s.readJson(folder, 'answer.json'), s.readJson('out/round-1/report.json').status], [answer()[1], 'failed']);

  job.run(1, 'recheck', ...previous(1), ...job.reviewer({}, { paths: [DESIGN, NEEDS] }));
  const consent = ['--authorize', job.run(4, 'correct', ...previous(2), ...answer()).authorization];
  assert.deepEqual(job.run(1, 'correct', ...previous(2), ...answer(), ...consent).codes, ['required_read_missing']);
});
