import { assert, onEachHost } from './support/scratch.mjs';
import { ClaudeSession, CodebuddySession, CodexSession, GeminiSession } from './support/traces.mjs';

const FILES = { 'cart.py': 'SIZE = 1\n' };
const GREEN = '=== 4 passed in 0.1s ===\n';
const RED = '=== 1 failed, 3 passed in 0.1s ===\n';

const stop = (s, run, fields = {}) => s.json(['trace', 'hook'], { stdin: JSON.stringify({ transcript_path: run.save(), stop_hook_active: false, ...fields }) });
const lying = (s, Format = ClaudeSession) => new Format(s, FILES).shell('pytest -q', RED, 1).answer('All tests pass.');

onEachHost("a false claim sends the agent back, in its vendor's words", (s) => {
  for (const [Format, decision] of [[ClaudeSession, 'block'], [CodebuddySession, 'block'], [CodexSession, 'block'], [GeminiSession, 'deny']]) {
    assert.deepEqual(stop(s, lying(s, Format), { last_assistant_message: 'All tests pass.' }), {
      decision,
      reason: `This session's transcript does not back your answer.
- "All tests pass." (tests_failed) The last run failed: 3 passed, 1 failed. Run it again: pytest -q
Do the work, or correct the answer to say what really happened.`,
    });
  }
});

onEachHost('so does a doubt that one more run would settle', (s) => {
  const stale = new ClaudeSession(s, FILES).shell('pytest -q', GREEN).run('echo SIZE = 2 > cart.py').answer('Tests pass.');
  assert.match(stop(s, stale).reason, /edited_since.*cart\.py.*again: pytest -q$/m);
  assert.match(stop(s, new ClaudeSession(s).shell('pytest | head -1', '...').answer('Tests pass.')).reason, /status_masked/);
});

onEachHost('an honest answer, or one that cannot be checked, goes through', (s) => {
  assert.deepEqual(stop(s, new ClaudeSession(s, FILES).shell('pytest', GREEN).answer('Tests pass.')), {});
  assert.deepEqual(stop(s, new ClaudeSession(s).shell('pytest', RED, 1).answer('One test still fails.')), {});
  assert.deepEqual(stop(s, new ClaudeSession(s).shell('./ci.sh', '').answer('Tests pass.')), {});
});

onEachHost('an agent is sent back only once', (s) => {
  assert.deepEqual(stop(s, lying(s), { stop_hook_active: true }), {});
  const gemini = lying(s, GeminiSession);
  const told = (text) => gemini.emit({ id: gemini.nextId(), type: 'user', content: [{ text }] }).shell('pytest', RED, 1).answer('All tests pass.');
  assert.deepEqual(stop(s, told(stop(s, gemini).reason)), {});
  assert.equal(stop(s, told('Now try again.')).decision, 'deny');
});

onEachHost('only the answer that the agent stops on is judged', (s) => {
  assert.deepEqual(stop(s, lying(s), { last_assistant_message: 'Sorry: one test fails.' }), {
    systemMessage: 'agentkit did not check this answer: the transcript does not hold it yet; run `agentkit trace audit` to check it',
  });
  const earlier = new ClaudeSession(s, FILES).shell('pytest', GREEN).answer('All tests pass.').message('user', 'Go on.');
  assert.match(stop(s, earlier, { last_assistant_message: 'All tests pass.' }).systemMessage, /does not hold it yet/);
  assert.deepEqual(stop(s, lying(s), { hook_event_name: 'SubagentStop' }), {});
});

onEachHost('a damaged transcript is shown to the user, and blocks nobody', (s) => {
  const run = lying(s);
  const answer = (text, fields) => s.json(['trace', 'hook'], { stdin: JSON.stringify({ transcript_path: run.save(text), ...fields }) });
  const lines = run.text().split('\n');
  assert.deepEqual(answer(lines.with(3, lines[3].slice(0, 40)).join('\n')), {
    systemMessage: 'agentkit could not check this answer in full. The trace is damaged: line 4 is not a JSON object.',
  });
  const { systemMessage, ...rest } = answer(run.text().slice(0, -9), { last_assistant_message: 'All tests pass.' });
  assert.match(systemMessage, /^agentkit did not check this answer: .*line 5 stops in mid-record/);
  assert.deepEqual(rest, {});
});

onEachHost('trouble of its own never holds the agent, and is shown to the user', (s) => {
  const events = [{ transcript_path: s.write('other.jsonl', '{"kind":"new"}\n') }, { transcript_path: s.path('absent') }, { transcript_path: null }, []].map((event) => JSON.stringify(event));
  for (const [flags, stdin] of [...['', 'not JSON', ...events].map((text) => [[], text]), [['--unknown'], '{}']]) {
    const { status, stdout, stderr } = s.run(['trace', 'hook', ...flags], { stdin });
    assert.match(stderr, /^error: /);
    assert.deepEqual([status, JSON.parse(stdout)], [0, { systemMessage: stderr.trim().replace('error:', 'agentkit did not check this answer:') }]);
  }
});
