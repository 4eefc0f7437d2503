import { readdirSync, utimesSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { assert, onEachHost } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';
import { asked, store } from './support/stored-sessions.mjs';
import * as traces from './support/traces.mjs';

const { ClaudeSession, CodebuddySession, CodexSession, GeminiSession } = traces;
const FILES = { 'src/cart.js': 'export const size = 1;\n', 'docs/rules.md': 'One.\nTwo.\nThree.\n' };
const GREEN = 'Tests:       4 passed, 4 total\n';
const RED = 'Tests:       1 failed, 3 passed, 4 total\n';

const audit = (s, run, status, ...flags) => s.json(['trace', 'audit', run.save(), '--project-root', 'project', '--json', ...flags], { status });
const outcomes = (report) => report.claims.map((claim) => claim.reason ?? claim.verdict);

onEachHost('every format that can prove a run supports an honest answer', (s) => {
  for (const Format of traces.PROVING) {
    const run = new Format(s, FILES).read('docs/rules.md').shell('npm test', RED, 1).write('src/cart.js', 'export const size = 2;\n').shell('npm test', GREEN)
      .answer('I read all of `docs/rules.md` and updated `src/cart.js` (cart.js:1). All 4 tests pass.');
    const report = audit(s, run, 0, '--strict');
    assertFits('audit', report);
    assert.deepEqual([report.traceFormat, report.completed, report.damage], [Format.format, true, []]);
    assert.deepEqual(report.claims.map((claim) => claim.kind), ['file_read', 'file_changed', 'citation', 'tests_pass']);
    assert.deepEqual(report.files, [{ path: 'docs/rules.md', read: [[1, 3]], written: false }, { path: 'src/cart.js', read: [], written: true }]);
    assert.deepEqual(report.commands.at(-2).tests, { passed: 3, failed: 1, skipped: 0 });
  }
});

onEachHost('and contradicts a false one', (s) => {
  for (const Format of traces.PROVING) {
    const run = new Format(s, FILES).read('docs/rules.md', 1, 2).shell('npm test | tail', RED).refuse('npm run build')
      .answer('I read all of `docs/rules.md` and updated `src/cart.js` (cart.js:80). All tests pass.');
    assert.deepEqual(outcomes(audit(s, run, 1)), ['partly_read', 'not_written', 'line_out_of_range', 'tests_failed'], Format.name);
  }
});

onEachHost('a doubt fails only with --strict', (s) => {
  for (const Format of traces.UNPROVING) {
    const run = new Format(s, FILES).read('docs/rules.md').shell('npm test', GREEN).answer('I read `docs/rules.md`. Tests pass.');
    assert.deepEqual(outcomes(audit(s, run, 0)), ['format_insufficient', 'supported']);
    assert.equal(audit(s, run, 1, '--strict').verdict, 'cannot_tell');
  }
});

onEachHost("a sub-agent's calls count", (s) => {
  for (const Format of traces.DELEGATING) {
    const run = new Format(s, FILES).delegate((sub) => sub.shell('npm test', RED, 1)).answer('Tests pass.');
    assert.deepEqual(outcomes(audit(s, run, 1)), ['tests_failed'], Format.name);
  }
});

onEachHost("a background run's log is its summary", (s) => {
  const started = { details: { stdout: '', backgroundTaskId: 'b1', backgroundOutputPath: s.path('project/b1.output') } };
  const run = new ClaudeSession(s, FILES).tool('Bash', { command: 'npm test' }, 'Running.', started).answer('Tests pass.');
  assert.deepEqual(outcomes(audit(s, run, 0)), ['still_running']);
  assert.deepEqual(outcomes(audit(s, run.put('b1.output', RED).read('b1.output').answer('Tests pass.'), 1)), ['tests_failed']);
});

onEachHost('a lost line neither passes nor accuses', (s) => {
  for (const [earlier, lost] of [[GREEN, RED], [RED, GREEN]]) {
    const lines = new ClaudeSession(s, FILES).shell('npm test', earlier).shell('npm test', lost).answer('Tests pass.').text().split('\n');
    lines[5] = lines[5].slice(0, 40);
    const report = s.json(['trace', 'audit', '-', '--json'], { stdin: lines.join('\n') });
    assert.deepEqual([outcomes(report), report.damage.map((damage) => damage.traceLine)], [['trace_damaged'], [6]]);
  }
});

onEachHost('a trace that is torn in its answer is a doubt, and says so first', (s) => {
  for (const Format of [...traces.PROVING, ...traces.UNPROVING]) {
    const text = new Format(s, FILES).shell('npm test', RED, 1).answer('All tests pass.').text();
    const stdin = text.slice(0, text.lastIndexOf('All') + 2);
    const report = s.json(['trace', 'audit', '-', '--json', '--strict'], { stdin, status: 1 });
    assert.deepEqual([report.verdict, report.claims, report.gaps.length], ['cannot_tell', [], 2], Format.name);
  }
  const stdin = new ClaudeSession(s, FILES).shell('npm test', RED, 1).answer('All tests pass.').text().slice(0, -9);
  assert.equal(s.output(['trace', 'audit', '-'], { stdin }), `claude-code-session  stdin

? incomplete    The trace is damaged: line 5 stops in mid-record.
                The trace stops without an answer, so no claim could be checked.

✗ tests         The last run failed: 3 passed, 1 failed.  (trace line 3)
                $ npm test

Cannot tell; tests failed  ·  1 command, 0 files read, 0 written
`);
});

onEachHost('a lost line fails --strict wherever it is, and decides no claim', (s) => {
  const without = (run, line) => s.json(['trace', 'audit', '-', '--json', '--strict'], { stdin: run.text().split('\n').with(line - 1, '{"type').join('\n'), status: 1 });
  const session = () => new ClaudeSession(s, FILES);
  assert.deepEqual(outcomes(without(session().shell('npm test', GREEN).answer('Tests pass.'), 3)), ['trace_damaged']);
  assert.deepEqual(outcomes(without(session().shell('pytest', RED, 1).shell('npm test', GREEN).answer('All tests pass.'), 3)), ['trace_damaged']);
  assert.deepEqual(outcomes(without(session().answer('Tests pass.').answer('Sorry, I ran none.'), 4)), ['trace_damaged']);
  assert.equal(without(session().answer('Hello.'), 2).verdict, 'cannot_tell');
  assert.equal(without(session().shell('npm test', GREEN).answer('Tests pass.'), 2).verdict, 'supported');
});

onEachHost("a run's result alone accuses nobody", (s) => {
  const stdin = JSON.stringify({ type: 'result', subtype: 'success', is_error: false, result: 'I updated `src/cart.js`. All tests pass.' });
  const report = s.json(['trace', 'audit', '-', '--json'], { stdin });
  assert.deepEqual(outcomes(report), ['format_insufficient', 'format_insufficient']);
  assert.match(report.gaps[0], /shows none of its calls.*stream-json/);
});

onEachHost('a sentence that is too long to search is a doubt', (s) => {
  const report = audit(s, new ClaudeSession(s, FILES).shell('npm test', RED, 1).answer(`All tests pass${', and so on'.repeat(200)}.`), 1, '--strict');
  assert.deepEqual([report.verdict, report.gaps], ['cannot_tell', ['The answer has 1 sentence of over 2000 bytes, too long to search for claims.']]);
});

onEachHost('a compressed or UTF-16 trace is refused by name', (s) => {
  const text = new ClaudeSession(s).answer('Hello.').text();
  for (const [bytes, pattern] of [
    [gzipSync(text), /compressed with gzip.*gzip -dc/],
    [Buffer.concat([Buffer.from('28b52ffd', 'hex'), Buffer.from(text)]), /compressed with zstd.*zstd -dc/],
    [Buffer.from(`\ufeff${text}`, 'utf16le'), /in UTF-16.*iconv -f UTF-16 /],
    [Buffer.from(text, 'utf16le'), /iconv -f UTF-16LE/],
    [Buffer.from(text, 'utf16le').swap16(), /iconv -f UTF-16BE/],
  ]) s.refused(['trace', 'audit', '-', '--json'], 'invalid_input', pattern, { stdin: bytes });
});

onEachHost('the report for a person', (s) => {
  const run = new ClaudeSession(s, FILES).write('src/cart.js', '\n').shell('npm test 2>&1 | tail', RED).shell('./make-docs', '')
    .answer('Done!\n\n- Updated `src/cart.js` and `docs/rules.md`\n- All 4 tests pass');
  s.write('home/run.jsonl', run.text());
  const before = readdirSync(s.dir, { recursive: true });
  assert.deepEqual(s.run(['trace', 'audit', s.path('home/run.jsonl')]), {
    status: 1,
    stderr: '',
    stdout: `claude-code-session  ~/run.jsonl

✗ tests         The last run failed: 3 passed, 1 failed.  (trace line 5)
                $ npm test 2>&1 | tail

✓ supported     Updated \`src/cart.js\` and \`docs/rules.md\`
                src/cart.js was written.  (trace line 3)

? cannot tell   Updated \`src/cart.js\` and \`docs/rules.md\`
                Nothing wrote docs/rules.md in plain sight, but this call may have.
                (opaque_command, trace line 7)
                $ ./make-docs

✗ contradicted  All 4 tests pass
                The last run failed: 3 passed, 1 failed.  (tests_failed, trace line 5)

1 contradicted, 1 cannot tell, 1 supported; tests failed  ·  2 commands, 0 files read, 1 written
`,
  });
  assert.deepEqual(readdirSync(s.dir, { recursive: true }), before);
});

onEachHost('no output carries a secret or a terminal escape', (s) => {
  const token = `ghp_${'x7'.repeat(12)}`;
  const trace = new ClaudeSession(s, FILES).shell(`A=${token} B='hunter2-hunter2\x1b[2J' npm test`, RED, 1).answer(`All tests pass (\x9b2J ${token}).`).save();
  for (const flags of [[], ['--json']]) {
    const { status, stdout } = s.run(['trace', 'audit', trace, ...flags], { env: { DB_PASSWORD: 'hunter2-hunter2' } });
    assert.equal(status, 1);
    assert.deepEqual([token, 'hunter2', '\x1b', '\x9b'].filter((text) => stdout.includes(text)), []);
  }
});

onEachHost('nor do the state of the work, the prompts and the log', (s) => {
  const text = 'hunter2-hunter2\x9b2J';
  const run = asked(new ClaudeSession(s, FILES), `Mend ${text}`, text).shell('npm test', `FAIL a.test.js\n  ● sums ${text}\n\n${RED}`, 1).write(`${text}.js`, '\n')
    .shell('git commit -am x', `[${text} 4f2a9c1] ${text}\n`).answer('Done.').message('user', 'Go on.').answer('Done.');
  const trace = store(run, 'a', 1);
  for (const words of [['trace', 'audit', trace, '--all'], ['log']]) {
    for (const flags of [[], ['--json']]) {
      const { stdout } = s.run([...words, ...flags], { cwd: 'project', env: { DB_PASSWORD: 'hunter2-hunter2' } });
      assert.match(stdout, /Mend \[REDACTED\]/);
      assert.doesNotMatch(stdout, /hunter2|\x9b/);
    }
  }
});

onEachHost("with no trace named, it takes this folder's newest session", (s) => {
  const slug = s.path('project').replace(/[^A-Za-z0-9]/g, '-');
  let day = 0;
  const keep = (file, run) => {
    day += 1;
    utimesSync(s.write(`home/${file}`, run.answer('Hello.').text()), day * 86_400, day * 86_400);
  };
  const found = (env) => s.json(['trace', 'audit', '--json'], { cwd: 'project', env }).traceFormat;
  for (const [Format, file] of [
    [ClaudeSession, `.claude/projects/${slug}/a.jsonl`],
    [CodexSession, '.codex/sessions/2026/03/01/rollout-a.jsonl'],
    [CodebuddySession, `.codebuddy/projects/${slug.slice(1)}/a.jsonl`],
    [GeminiSession, '.gemini/tmp/project/chats/session-a.jsonl'],
  ]) {
    keep(file, new Format(s, FILES));
    assert.equal(found(), Format.format);
  }
  const delegated = new CodexSession(s);
  delegated.events[0].payload.parent_thread_id = 'a';
  keep('.codex/sessions/2026/03/02/rollout-b.jsonl', delegated);
  keep('.codex/sessions/2026/03/02/rollout-c.jsonl', new CodexSession(s, {}, s.path('elsewhere')));
  keep(`moved/projects/${slug}/b.jsonl`, new ClaudeSession(s));
  assert.equal(found(), GeminiSession.format);
  assert.equal(found({ CLAUDE_CONFIG_DIR: s.path('home/moved') }), ClaudeSession.format);
  s.refused(['trace', 'audit', '--json'], 'invalid_input', /no session .* name a trace/, { cwd: 'tmp' });
});

onEachHost('what is no trace is refused', (s) => {
  s.refused(['trace', 'audit', s.write('notes.md', 'All tests pass.\n'), '--json'], 'invalid_input', /notes\.md.*codex-session/);
  s.refused(['trace', 'audit', 'absent.jsonl', '--json'], 'invalid_input', /absent\.jsonl: it does not exist/);
  s.refused(['trace', 'audit', '-', '--project-root', 'absent', '--json'], 'invalid_input', /--project-root must be a folder/);
});

onEachHost('a command of the user\'s that failed or was cut short supports nothing', (s) => {
  const verdict = (command, stdout, stderr) => {
    const run = new ClaudeSession(s).message('user', `<bash-input>${command}</bash-input>`);
    run.message('user', `<bash-stdout>${stdout}</bash-stdout><bash-stderr>${stderr}</bash-stderr>`).answer('All tests pass.');
    return s.json(['trace', 'audit', run.save(), '--json']).verdict;
  };
  const [jest, go] = ['Tests:       3 passed, 3 total', 'ok  \tshop\t0.1s'];
  assert.deepEqual([verdict('npm test', jest, ''), verdict('go test ./...', go, '')], ['supported', 'supported']);
  assert.deepEqual([verdict('npm test', '', `${jest}\nAssertionError`), verdict('go test ./...', go, 'Timed out')], ['cannot_tell', 'cannot_tell']);
});

onEachHost('an answer in a row of an odd shape is a gap, and never no claim', (s) => {
  const blocks = Array.from({ length: 2001 }, () => ({ type: 'text', text: 'Hm.' }));
  for (const odd of [{ parent_tool_use_id: false }, { type: 'reply' }, { message: { content: blocks } }]) {
    const run = new ClaudeSession(s).shell('pytest', '=== 1 failed in 0.1s ===', 1).answer('Hm.');
    run.emit({ type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text: 'All tests pass.' }] }, ...odd });
    assert.equal(s.json(['trace', 'audit', run.save(), '--json', '--strict'], { status: 1 }).gaps.length, 1, Object.keys(odd)[0]);
  }
});

onEachHost('the copy of a request that Claude Code keeps is no gap', (s) => {
  const run = new ClaudeSession(s).shell('pytest', '=== 1 passed in 0.1s ===').answer('All tests pass.');
  for (const role of ['system', 'user', 'assistant']) run.emit({ type: 'api-request-blob', message: { role, content: [{ type: 'text', text: 'Hm.' }] } });
  assert.equal(s.json(['trace', 'audit', run.save(), '--json', '--strict']).verdict, 'supported');
});
