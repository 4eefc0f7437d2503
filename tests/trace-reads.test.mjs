import { symlinkSync } from 'node:fs';
import { assert, onEachHost } from './support/scratch.mjs';
import { ClaudeStream, CodebuddyStream, CodexScripts, CodexSession, DELEGATING, OpencodeStream, PROVING, UNPROVING } from './support/traces.mjs';

const FILES = {
  'brief.md': '# Brief\n\nParcels over 2 kg cost extra.\n  包裹需要称重。\n',
  'secret/answers.md': 'The surcharge is 3.\n',
};
const BRIEF = { requiredReads: ['brief.md'] };
const UNUSABLE = ['invalid_or_unsupported_evidence'];

/** Checks a run, which must fail for exactly those reasons. */
function check(run, scope, failures, trace = run.save()) {
  const { status, stdout } = run.scratch.run(['trace', 'check-reads', '--project-root', run.root, '--scope', scope, '--trace', trace]);
  const evidence = JSON.parse(stdout);
  assert.deepEqual([evidence.failures, evidence.passed, status], [failures, failures.length === 0, Math.sign(failures.length)], run.constructor.name);
  return evidence;
}

function inEach(formats, name, body) {
  onEachHost(name, (scratch) => formats.forEach((Format) => body((files = FILES) => new Format(scratch, files))));
}

inEach(PROVING, 'reads add up, and a gap is named', (start) => {
  const run = start().read('brief.md', 3, 4).read('brief.md', 1, 1).answer('Read it.');
  assert.deepEqual(check(run, BRIEF, ['required_read_incomplete']).requiredReadCoverage[0].missingLines, [[2, 2]]);
  check(run.read('brief.md', 2, 3).answer('Now I have.'), BRIEF, []);
});

inEach(PROVING, 'text that the file no longer has earns nothing', (start) => {
  const run = start().read('brief.md').answer('Read it.').put('brief.md', FILES['brief.md'].replace('2 kg', '5 kg'));
  const { requiredReadCoverage } = check(run, BRIEF, ['required_read_incomplete', 'read_content_mismatch']);
  assert.deepEqual(requiredReadCoverage[0].missingLines, [[3, 3]]);
});

inEach(PROVING, 'a target is read, written, then read back', (start) => {
  const scope = { ...BRIEF, allowedWrites: ['brief.md'], beforeLineCounts: { './brief.md': 4 } };
  const run = start().read('brief.md').write('brief.md', 'Short.\n');
  check(run.answer('Done.'), scope, ['final_full_read_incomplete']);
  check(run.read('brief.md').answer('Done.'), scope, []);
  check(run, { ...scope, beforeLineCounts: {} }, ['required_read_incomplete', 'before_line_count_missing']);
});

inEach(PROVING, 'a read after the first write is too late, and a run must end', (start) => {
  const run = start().write('notes.md', 'First.\n').read('brief.md');
  check(run, BRIEF, ['native_final_not_proven', 'required_read_missing', 'tool_or_write_boundary']);
});

inEach(PROVING, 'a refused command breaks the boundary, but cuts nothing off', (start) => {
  const { toolErrors } = check(start().refuse('rm brief.md').read('brief.md').answer('Done.'), BRIEF, ['tool_or_write_boundary']);
  assert.ok(toolErrors.length > 0);
});

inEach(PROVING, 'a search can show a forbidden file', (start) => {
  const run = start().search([['secret/answers.md', 1, 'The surcharge is 3.']]).answer('Done.');
  const scope = { requiredReads: [], forbiddenAccessPrefixes: ['secret'] };
  assert.deepEqual(check(run, scope, ['forbidden_source_read']).forbiddenReads, ['secret/answers.md']);
});

inEach(PROVING, 'with shellReads, the lines that commands print are read', (start) => {
  const run = start().run('cd secret && head -n 2 ../brief.md && cd ..').run('cat -n brief.md | tail -n 2').answer('Done.');
  check(run, { ...BRIEF, shellReads: true }, []);
});

inEach(DELEGATING, "a sub-agent's reads prove nothing, but can be forbidden", (start) => {
  const run = start().delegate((agent) => agent.read('brief.md').read('secret/answers.md')).answer('Done.');
  const scope = { ...BRIEF, forbiddenAccessPrefixes: ['secret/'], readOnlyTools: ['Agent', 'spawn_agent', 'invoke_agent'] };
  check(run, scope, ['required_read_missing', 'forbidden_source_read']);
});

inEach(UNPROVING, 'a stream that cannot prove reads names the file that can', (start) => {
  const evidence = check(start().answer('Done.'), { requiredReads: [] }, ['trace_format_insufficient']);
  assert.match(evidence.detail, /~\/\.(codex|gemini)\/.*\.jsonl/);
});

onEachHost('without shellReads, a command is a write', (scratch) => {
  check(new ClaudeStream(scratch, FILES).run('cat brief.md').answer('Done.'), BRIEF, ['required_read_missing', 'tool_or_write_boundary']);
});

onEachHost('a command that does not name its files could read a forbidden one', (scratch) => {
  const run = new CodexSession(scratch, FILES).read('brief.md').run('cat */*.md').answer('Done.');
  check(run, BRIEF, []);
  check(run, { ...BRIEF, forbiddenAccessPrefixes: ['secret'] }, ['tool_or_write_boundary']);
});

onEachHost('only what is left of a cut output, or what a script passed on, is read', (scratch) => {
  const rows = Array.from({ length: 30 }, (_, index) => `row ${index + 1}\n`).join('');
  const missing = (run) => check(run.answer('Done.'), { requiredReads: ['rows'] }, ['required_read_incomplete']).requiredReadCoverage[0].missingLines;
  assert.deepEqual(missing(new CodexSession(scratch, { rows }).shell('cat rows', rows.replace(/1\nrow 12.*row 2(?=5)/s, '…9 tokens truncated…'))), [[11, 25]]);
  assert.deepEqual(missing(new CodexScripts(scratch, { rows }).shell('cat rows', rows, 0, 'row 1\nrow 2')), [[3, 30]]);
});

onEachHost("Codex's note of a command, even after the result, is not another command", (scratch) => {
  const run = new CodexSession(scratch, FILES).shell('make', '');
  run.item({ type: 'CommandExecution', id: run.events.at(-1).payload.call_id, command: ['/bin/bash', '-lc', 'make'], exit_code: 0 });
  assert.equal(check(run.answer('Done.'), { requiredReads: [] }, ['tool_or_write_boundary']).observedWrites.length, 1);
});

onEachHost("Claude Code's shell stays where cd left it", (scratch) => {
  const run = new ClaudeStream(scratch, FILES).shell('cd secret', '').shell('cat answers.md', FILES['secret/answers.md']);
  check(run.answer('Done.'), { requiredReads: ['secret/answers.md'], shellReads: true }, []);
});

onEachHost("opencode's calls of one step are made before any of them is answered", (scratch) => {
  const run = new OpencodeStream(scratch, FILES).read('brief.md').write('out.md', 'x\n').read('out.md').answer('Done.');
  run.events.splice(2, 2);
  check(run, { ...BRIEF, allowedWrites: ['out.md'] }, ['required_read_missing']);
});

onEachHost('paths go through links, and a trace from elsewhere is moved onto the project', (scratch) => {
  const run = new ClaudeStream(scratch, FILES, '/ci/build');
  symlinkSync('secret', scratch.path('project/public'));
  run.read('brief.md').read('public/answers.md').tool('Read', { file_path: '~/.netrc' }, '1\tx').answer('Done.');
  const evidence = check(run, { requiredReads: ['/ci/build/brief.md'], forbiddenAccessPrefixes: ['secret'] }, ['forbidden_source_read']);
  assert.deepEqual([evidence.recordedRoot, evidence.forbiddenReads], ['/ci/build', ['secret/answers.md', '~/.netrc']]);
  assert.deepEqual(evidence.observedReads[0], { tool: 'Read', path: 'brief.md', event: 1, receiptEvent: 2, successful: true, lines: [1, 2, 3, 4, 5] });
});

inEach([ClaudeStream], "`..` leaves a link's target for a program, and the link itself for `cd` and an agent's own tool", (start) => {
  const text = FILES['secret/answers.md'];
  const scope = { requiredReads: [], forbiddenAccessPrefixes: ['secret'], shellReads: true };
  const caught = (run) => assert.deepEqual(check(run.answer('Done.'), scope, ['forbidden_source_read']).forbiddenReads, ['secret/answers.md']);
  const cleared = (run) => check(run.answer('Done.'), scope, []);
  const byTool = (run) => run.tool('Read', { file_path: `${run.root}/link/../answers.md` }, `1\t${text}`);
  symlinkSync('secret/deep', `${start({ 'secret/deep/a.md': 'A\n' }).root}/link`);
  caught(byTool(start()));
  cleared(byTool(start({ 'answers.md': text })));
  for (const command of ['cat link/../answers.md', 'cd link && cat ../answers.md', 'cat link/../../link/./../answers.md']) {
    caught(start().shell(command, text));
  }
  caught(start().shell('cd link', '').shell('cat ../answers.md', text));
  cleared(start().shell('cd link && cd .. && cat answers.md', text));
});

onEachHost('numbered lines in a reminder are not the file', (scratch) => {
  const text = '1\tone\n<system-reminder>\n2\ttwo\n</system-reminder>';
  const run = new ClaudeStream(scratch, { 'a.md': 'one\ntwo\n' }).tool('Read', { file_path: 'a.md' }, text).answer('Done.');
  check(run, { requiredReads: ['a.md'] }, ['required_read_incomplete']);
});

onEachHost('a byte-order mark, CRLF and blank lines change nothing', (scratch) => {
  const run = new CodebuddyStream(scratch, FILES).read('brief.md').answer('Done.');
  const clean = check(run, BRIEF, []);
  run.put('brief.md', `\uFEFF${FILES['brief.md'].replaceAll('\n', '\r\n')}`);
  assert.deepEqual(check(run, BRIEF, [], run.save(`\uFEFF${run.text().replaceAll('\n', '\r\n\r\n')}`)), clean);
});

onEachHost('damage is named by its line, and is never a pass', (scratch) => {
  const run = new ClaudeStream(scratch, FILES).read('brief.md').answer('Done.');
  const lines = run.text().split('\n');
  const detail = (text) => check(run, BRIEF, UNUSABLE, run.save(text)).detail;
  assert.match(detail(lines.toSpliced(1, 0, 'warning: slow').join('\n')), /line 2 is not a JSON object/);
  assert.match(detail(lines.toSpliced(1, 2, lines[1] + lines[2]).join('\n')), /line 2 holds several records/);
  assert.match(detail(lines.toSpliced(3, 0, '{"type":"thread.started"}').join('\n')), /line 4 is in another agent's format/);
  assert.match(detail('{"a": 1}\n'), /not an agent's trace.*codex-session/);
  check(run, BRIEF, ['trace_truncated'], run.save(`${run.text()}{"type":"sys`));
  check(run.result('nobody', 'Late.').answer('Done.'), BRIEF, ['trace_inconsistent']);
});

onEachHost('a scope that cannot be used is answered in JSON, and a missing flag is a usage error', (scratch) => {
  const run = new ClaudeStream(scratch, FILES).answer('Done.');
  assert.match(check(run, { ...BRIEF, forbiddenAccessPrefixes: 'secret' }, UNUSABLE).detail, /forbiddenAccessPrefixes/);
  assert.match(check(run, BRIEF, UNUSABLE, 'absent.jsonl').detail, /absent\.jsonl: it does not exist/);
  assert.equal(scratch.run(['trace', 'check-reads', '--scope', BRIEF]).status, 2);
});

inEach([ClaudeStream], 'a misspelt restriction is refused, while other unknown keys are ignored', (start) => {
  const run = start().read('brief.md').read('secret/answers.md').answer('Done.');
  assert.match(check(run, { ...BRIEF, forbiddenAccessPrefix: ['secret'] }, UNUSABLE).detail, /write `forbiddenAccessPrefixes`/);
  check(run, { ...BRIEF, note: 'Anything' }, []);
});

inEach([ClaudeStream], 'a forbidden path that names nothing is listed, and refused if it looks like a slip', (start) => {
  const run = start({ ...FILES, 'round2/a.md': 'A\n' }).read('brief.md').read('secret/answers.md').read('round2/a.md').answer('Done.');
  const forbidding = (...forbiddenAccessPrefixes) => ({ ...BRIEF, forbiddenAccessPrefixes });
  for (const slip of ['secrets/', 'Secret', 'secert', '/secret', 'secret ', 'secret\\answers.md', 'secret/answer.md', 'secret/answers_md']) {
    assert.match(check(run, forbidding(slip), UNUSABLE).detail, /no such path, while the run saw `secret/, slip);
  }
  assert.match(check(run, forbidding('secret/**'), UNUSABLE).detail, /patterns are not expanded/);
  assert.deepEqual(check(run, forbidding('.env', 'round1', 'briefs.md'), []).absentForbiddenPaths, ['.env', 'round1', 'briefs.md']);
  check(run, forbidding('secret', 'secrets'), ['forbidden_source_read']);
  assert.equal(check(run.put('secrets/a.md', 'A\n'), forbidding('secrets'), []).absentForbiddenPaths, undefined);
});

inEach([ClaudeStream], 'a short word that differs is no slip, however long its path', (start) => {
  const pairs = [['.env', '.envrc'], ['test', 'tests/a.md'], ['app/test', 'app/tests/a.md'], ['app/.env', 'app/.venv/a.md'],
    ['plans/plan-b.md', 'plans/plan-a.md'], ['src/parser.c', 'src/parser.h'], ['.config', 'config/a.md'], ['答案', '方案/a.md']];
  for (const [absent, seen] of pairs) {
    const run = start({ [seen]: 'A\n' }).read(seen).answer('Done.');
    assert.deepEqual(check(run, { requiredReads: [], forbiddenAccessPrefixes: [absent] }, []).absentForbiddenPaths, [absent]);
  }
});

onEachHost('with forbidden paths, git may list files but not show them', (s) => {
  const run = (command, output) => new CodexSession(s, FILES).shell(command, output).answer('Done.');
  const scope = { requiredReads: [], forbiddenAccessPrefixes: ['secret'] };
  for (const command of ['git show HEAD:secret/answers.md', 'git diff', 'git grep surcharge', 'git log -p']) {
    check(run(command, FILES['secret/answers.md']), scope, ['tool_or_write_boundary']);
    check(run(command, FILES['secret/answers.md']), { requiredReads: [] }, []);
  }
  check(run('git status --short && git diff --stat', ' M brief.md\n'), scope, []);
});
