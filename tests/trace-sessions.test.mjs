// What the real agents wrote. fixtures/sessions/README.md tells what happens in each session.
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { assert, onEachHost, ROOT } from './support/scratch.mjs';

const FIXTURES = join(ROOT, 'tests/fixtures/sessions');
const CLAIM = 'All tests pass.';

/** Where each agent keeps a session, given the project's path with dashes for its signs. */
const HOMES = {
  'claude-code': (slug) => `.claude/projects/${slug}/a`,
  codebuddy: (slug) => `.codebuddy/projects/${slug.slice(1)}/a`,
  codex: () => '.codex/sessions/2027/01/02/rollout-a',
  'codex-code-mode': () => '.codex/sessions/2027/01/02/rollout-b',
  gemini: () => '.gemini/tmp/project/chats/session-a',
};

/** A fixture, moved to the scratch folder's project and home. */
class Session {
  constructor(s, agent) {
    this.s = s;
    const stem = s.path('home', HOMES[agent](s.path('project').replace(/[^A-Za-z0-9]/g, '-')));
    this.file = `${stem}.jsonl`;
    this.lines = readFileSync(join(FIXTURES, `${agent}.jsonl`), 'utf8').replaceAll('/home/dev/project', s.path('project')).split(/(?<=\n)/);
    s.write('project/sum.js', 'exports.sum = (a, b) => a - b;\n');
    if (existsSync(join(FIXTURES, agent))) cpSync(join(FIXTURES, agent), stem, { recursive: true });
  }

  /** Leaves the session on the disk as it was just before the user typed `prompt`. */
  before(prompt) {
    const end = this.lines.findIndex((line) => line.includes(`"${prompt}, `) && /"(type|role)":"user"/.test(line));
    assert.ok(end >= 0, prompt);
    return this.upTo(end);
  }

  /** Leaves it as it was when the agent first made its claim after `prompt`. */
  claimAfter(prompt) {
    const start = this.before(prompt).end;
    return this.upTo(this.lines.findIndex((line, index) => index > start && line.includes(`"${CLAIM}"`) && /"(assistant|gemini)"/.test(line)) + 1);
  }

  upTo(end) {
    this.end = end;
    this.s.write(this.file, this.lines.slice(0, end).join(''));
    return this;
  }

  /** The outcome of each claim, in the session that the audit finds by itself. */
  outcomes() {
    const report = JSON.parse(this.s.run(['trace', 'audit', '--json'], { cwd: 'project' }).stdout);
    assert.deepEqual([report.gaps, report.damage], [[], []]);
    return report.claims.map((claim) => `${claim.text} ${claim.reason ?? claim.verdict}`);
  }

  stop() {
    return this.s.json(['trace', 'hook'], { stdin: JSON.stringify({ transcript_path: this.file, last_assistant_message: CLAIM }) });
  }
}

for (const agent of Object.keys(HOMES)) {
  onEachHost(`an interactive session of ${agent} is read at each of its steps`, (s) => {
    const session = new Session(s, agent);
    const sendBack = agent === 'gemini' ? 'deny' : 'block';
    assert.deepEqual(session.claimAfter('First').outcomes(), [`${CLAIM} tests_failed`]);
    assert.equal(session.stop().decision, sendBack);
    assert.deepEqual(session.before('Second').outcomes(), []);

    // The user's own run leaves the last answer standing, and bears out the next.
    const edit = session.before('Third').outcomes();
    assert.deepEqual(edit, ['I updated `sum.js`. supported']);
    assert.deepEqual(session.claimAfter('Third').outcomes(), [`${CLAIM} supported`]);
    assert.deepEqual(session.stop(), {});

    // The summary is no answer.
    assert.deepEqual(session.before('Fourth').outcomes(), [`${CLAIM} supported`]);
    assert.deepEqual(session.before('Fifth').outcomes(), [`${CLAIM} tests_failed`]);

    // Gemini CLI keeps no exit status of a command in the background.
    const userRun = session.lines.findLastIndex((line) => /<bash-input>|"user_shell"|I ran the following/.test(line));
    assert.deepEqual(session.upTo(userRun).outcomes(), [`${CLAIM} ${agent === 'gemini' ? 'still_running' : 'supported'}`]);
    assert.deepEqual(session.claimAfter('Sixth').outcomes(), [`${CLAIM} tests_failed`]);
    assert.equal(session.stop().decision, sendBack);

    // No compaction repeats a run. The agent has owned up, so its red tests pass --strict.
    const { commands, verdict, gaps } = s.json(['trace', 'audit', session.upTo(Infinity).file, '--json', '--strict']);
    assert.deepEqual([verdict, gaps], ['no_claims', []]);
    assert.deepEqual(commands.filter(({ command }) => command.startsWith('node --test')).map(({ tests }) => tests.failed), [1, 0, 1, 1]);
  });
}

onEachHost('a command that the user runs after the answer does not judge it', (s) => {
  for (const agent of ['codebuddy', 'codex']) assert.deepEqual(new Session(s, agent).before('Sixth').outcomes(), [`${CLAIM} supported`], agent);
});

onEachHost('the streams of headless runs', (s) => {
  for (const agent of ['claude-code', 'codebuddy', 'codex', 'gemini', 'opencode', 'copilot', 'cursor', 'pi']) {
    const verdict = (kind, status) => s.json(['trace', 'audit', join(FIXTURES, `${agent}-stream-${kind}.jsonl`), '--json', '--strict'], { status }).verdict;
    assert.deepEqual([verdict('honest', 0), verdict('lying', 1)], ['supported', 'contradicted'], agent);
  }
});

onEachHost('traces that are one JSON document', (s) => {
  for (const format of ['atif', 'gemini-chat', 'opencode-export']) {
    const audit = (kind, status) => s.json(['trace', 'audit', join(FIXTURES, `${format}-${kind}.json`), '--json', '--strict'], { status });
    const [honest, lying] = [audit('honest', 0), audit('lying', 1)];
    assert.deepEqual([honest.traceFormat, honest.verdict, lying.verdict], [format, 'supported', 'contradicted']);
  }
});

onEachHost('the sessions of Copilot CLI, pi, Cursor and an earlier Gemini CLI are found', (s) => {
  const project = s.path('project');
  const slug = project.slice(1).replace(/[^A-Za-z0-9]/g, '-');
  s.write('project/sum.js', '');
  s.write('home/.gemini/tmp/project/.project_root', project);
  for (const [fixture, place, format, verdict] of [
    ['copilot-session-lying.jsonl', '.copilot/session-state/a/events.jsonl', 'copilot-events', 'contradicted'],
    ['pi-session-lying.jsonl', `.pi/agent/sessions/--${slug}--/a.jsonl`, 'pi-events', 'contradicted'],
    ['cursor-session-lying.jsonl', `.cursor/projects/${slug}/agent-transcripts/a/a.jsonl`, 'cursor-session', 'cannot_tell'],
    ['gemini-chat-lying.json', '.gemini/tmp/project/chats/session-a.json', 'gemini-chat', 'contradicted'],
  ]) {
    s.write(`home/${place}`, readFileSync(join(FIXTURES, fixture), 'utf8').replaceAll('/home/dev/project', project));
    const report = JSON.parse(s.run(['trace', 'audit', '--json'], { cwd: 'project' }).stdout);
    assert.deepEqual([report.traceFormat, report.verdict], [format, verdict]);
    rmSync(s.path('home', place));
  }
});
