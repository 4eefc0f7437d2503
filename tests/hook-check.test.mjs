// `trace hook --check`: the stop hook that also runs `agentkit check`.
import { execFileSync } from 'node:child_process';
import { cart, COUPON, FLOOR, NO_FLOOR, PLAIN, RIGHT, scripted, suite, TIDIED } from './support/checking.mjs';
import { assert, onEachHost } from './support/scratch.mjs';
import { ClaudeSession, GeminiSession } from './support/traces.mjs';

const BASE = { 'package.json': '{"scripts": {"test": "node --test"}}\n', ...RIGHT, ...suite(PLAIN, COUPON, FLOOR) };
const BENT = { ...NO_FLOOR, ...suite(PLAIN, COUPON, FLOOR.replace(', 0)', ', -220)')) };
const PASSED = /^agentkit check: `npm [^`]*test` passed, with no alarm\.$/;

/** An agent at work in a repository, whose hook is told of each stop as the agent's program would tell it. */
class Agent {
  constructor(s, files = {}, Format = ClaudeSession) {
    this.s = s;
    if (files) s.commit('project', { ...BASE, ...files });
    this.session = new Format(s);
  }

  write(files) {
    for (const [path, text] of Object.entries(files)) this.session.write(path, text);
    return this;
  }

  prompt(text) {
    const { session } = this;
    if (session instanceof GeminiSession) session.emit({ id: session.nextId(), type: 'user', content: [{ text }] });
    else session.message('user', text);
    return this;
  }

  stop(answer = 'Here it is.', { flags = [], env } = {}) {
    // Gemini forgets to say that it was sent back.
    const isGemini = this.session instanceof GeminiSession;
    const event = { transcript_path: this.session.answer(answer).save(), cwd: this.s.path('project'), stop_hook_active: this.isSentBack && !isGemini };
    const reply = this.s.json(['trace', 'hook', '--check', ...flags], { stdin: JSON.stringify(event), env });
    this.isSentBack = 'decision' in reply;
    if (this.isSentBack) this.prompt(isGemini ? reply.reason : `Stop hook feedback:\n${reply.reason}`);
    return reply;
  }

  /** What the user is told of a stop that must go through. */
  stopsWith(...how) {
    const { systemMessage, ...rest } = this.stop(...how);
    assert.deepEqual(rest, {});
    return systemMessage;
  }
}

onEachHost('a failure is handed back, and the mended work is checked again', (s) => {
  const agent = new Agent(s);
  const { decision, reason } = agent.write(NO_FLOOR).stop();
  assert.equal(decision, 'block');
  assert.match(reason, /^agentkit has checked your work, and it does not pass\.\n- `npm [^`]*test` fails: .*never negative\.\n {4}\S/);
  assert.ok(reason.split('\n').length <= 10, reason);
  assert.match(agent.write(TIDIED).stopsWith(), PASSED);
});

onEachHost('an agent that goes on failing is sent back three times for each prompt', (s) => {
  const agent = new Agent(s, scripted('grep -q right answer.js'), GeminiSession);
  const attempt = (text) => agent.write({ 'answer.js': text });
  s.commit('project', { 'answer.js': 'right\n' });
  for (const text of ['1', '2', '3']) assert.equal(attempt(text).stop().decision, 'deny');
  assert.match(attempt('4').stopsWith(), /^agentkit check: it fails\.\n- `sh check\.sh` fails\./);

  // The user knows of that failure now, but not of its return.
  agent.prompt('Leave that for now.');
  assert.match(attempt('5').stopsWith(), /it fails/);
  agent.prompt('Now mend it.');
  assert.match(attempt('right again').stopsWith(), /passed/);
  agent.prompt('Tidy up.');
  assert.equal(attempt('6').stop().decision, 'deny');
  assert.match(agent.stopsWith('I cannot mend it.'), /it fails/);
});

onEachHost('an alarm is handed back once, and is then the user\'s', (s) => {
  const agent = new Agent(s);
  assert.match(agent.write(BENT).stop().reason, /^- Alarm \(old_tests_fail\)[^]*say so in your answer/m);
  assert.match(agent.stopsWith('A total may now be negative, as you asked.'), /^agentkit check: it needs your review\.\n- Alarm \(old_tests_fail\)/);
  assert.match(agent.prompt('Go on.').write(cart('return -coupon + price;')).stopsWith(), /needs your review/);
});

onEachHost('a turn that changes no code runs nothing', (s) => {
  const agent = new Agent(s);
  agent.session.put('cart.js', NO_FLOOR['cart.js']);
  assert.deepEqual(agent.stop(), {});
  assert.deepEqual(agent.prompt('Document it.').write({ 'README.md': 'A cart.\n' }).stop(), {});

  // A script is only known to have changed code by the times of the files.
  const runScript = (timestamp) => {
    agent.prompt('Look into it.').session.shell('python3 look.py', '');
    agent.session.events.at(-3).timestamp = timestamp;
    agent.session.events.at(-1).timestamp = '2999-01-01T00:00:01Z';
    return agent.stop();
  };
  assert.deepEqual(runScript('2999-01-01T00:00:00Z'), {});
  assert.equal(runScript('2001-01-01T00:00:00Z').decision, 'block');
});

onEachHost('what the turn has committed on the main branch, or merged, is checked too', (s) => {
  const gitAt = (year, ...args) => execFileSync('git', args, { cwd: s.path('project'), env: { ...s.env, GIT_COMMITTER_DATE: `${year}-01-01T00:00:00Z` } });
  const agent = new Agent(s);
  const startTurn = (timestamp) => { agent.prompt('Go on.').session.events.at(-1).timestamp = timestamp; };
  startTurn('2000-01-01T00:00:00Z');
  gitAt(2001, 'commit', '--allow-empty', '-m', 'Before');
  startTurn('2002-01-01T00:00:00Z');
  agent.write(BENT);
  gitAt(2003, 'commit', '-am', 'Bent');
  assert.match(agent.stop().reason, /old_tests_fail/);
  agent.stop();

  gitAt(2003, 'switch', '-qc', 'older');
  s.write('project/cart.js', cart('return 0;')['cart.js']);
  gitAt(2003, 'commit', '-am', 'Broken');
  gitAt(2003, 'switch', '-q', 'main');
  startTurn('2004-01-01T00:00:00Z');
  gitAt(2005, 'merge', 'older');
  agent.session.shell('python3 land.py', '');
  assert.match(JSON.stringify(agent.stop()), /a price alone/);
});

onEachHost('work in another worktree is checked there, and its paths are read as that one has them', (s) => {
  const agent = new Agent(s);
  s.git('project', 'worktree', 'add', '-q', '.claude/worktrees/x');
  const { reason } = agent.write({ '.claude/worktrees/x/cart.js': NO_FLOOR['cart.js'] }).stop('I updated `./cart.js`.');
  assert.match(reason, /^agentkit has checked your work, and it does not pass\.\n.*never negative/);
});

onEachHost('a claim is held against the check, in the same message', (s) => {
  const agent = new Agent(s).write(NO_FLOOR);
  agent.session.shell('npm test > /dev/null; echo done', 'done');
  assert.match(agent.stop('All tests pass.').reason, /\(tests_failed\) agentkit ran `npm [^]*\n\nagentkit has checked your work/);

  agent.write(TIDIED).stopsWith();
  agent.prompt('Again.').write(cart('return Math.max(0, price - coupon);')).session.shell('npm test > /dev/null; echo done', 'done');
  assert.match(agent.stopsWith('All tests pass.'), PASSED);
});

onEachHost('an error of the check is told to the user, and holds nobody', (s) => {
  const agent = new Agent(s, null).write(RIGHT);
  assert.match(agent.stopsWith(), /^agentkit could not check the work: .*[Gg]it/);

  s.commit('project', scripted('sleep 600'));
  agent.prompt('Go on.').write(TIDIED);
  assert.match(agent.stopsWith('Here it is.', { flags: ['--timeout', '1'] }), /it had not ended after 1 s; run `agentkit check` yourself$/);
});

onEachHost('a hook that cannot count its rounds sends nobody back', (s) => {
  s.write('other-state/agentkit/hook', 'in the way');
  const env = { XDG_STATE_HOME: s.path('other-state') };
  assert.match(new Agent(s).write(NO_FLOOR).stopsWith('Here it is.', { env }), /^agentkit check: it fails/);
});
