// What a reviewer or a handoff's agent is started with, as stand-in programs see it.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Handoff } from './support/handoff.mjs';
import { newKey, NO_REVIEWER, reviewer, sandboxWith, sh, Shop } from './support/proving.mjs';
import { assert, onEachHost } from './support/scratch.mjs';

const CALLERS = {
  ANTHROPIC_API_KEY: 'anthropic-login', CODEX_API_KEY: 'codex-login', HTTPS_PROXY: 'http://proxy.invalid',
  AWS_SECRET_ACCESS_KEY: 'cloud-secret', GITHUB_TOKEN: 'repository-secret', MY_GATEWAY: 'gateway-login',
};
const NOTES_ITS_VARIABLES = 'env > "$HOME/seen"; exit 1';

/** A shop whose reviewer's command may write its note, as a named agent may anyway. */
function watchedShop(scratch) {
  scratch.write('home/seen', '');
  return new Shop(scratch, sandboxWith({ write: ['~/seen'] }));
}

/** The names of `CALLERS` that the last stand-in got. */
const seen = (scratch) => Object.keys(CALLERS).filter((name) => scratch.read('home/seen').split('\n').includes(`${name}=${CALLERS[name]}`));

/** Installs a script as an agent, and returns an environment in which it is found. */
function standIn(scratch, name, script) {
  scratch.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  return { ...CALLERS, PATH: `${scratch.path('bin')}:${process.env.PATH}` };
}

const named = (name) => ({ ...NO_REVIEWER, reviewer: name });

onEachHost('a named agent gets its own login, a command those of all, and neither any other secret', (scratch) => {
  const shop = watchedShop(scratch);
  const env = standIn(scratch, 'claude', NOTES_ITS_VARIABLES);
  shop.run('review_rejected', named('claude'), env);
  assert.deepEqual(seen(scratch), ['ANTHROPIC_API_KEY', 'HTTPS_PROXY']);

  shop.run('review_rejected', { 'reviewer-command': sh(NOTES_ITS_VARIABLES) }, env);
  assert.deepEqual(seen(scratch), ['ANTHROPIC_API_KEY', 'CODEX_API_KEY', 'HTTPS_PROXY']);

  scratch.write('home/.claude/settings.json', '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}');
  shop.run('review_rejected', named('claude'), env);
  assert.deepEqual(seen(scratch), ['ANTHROPIC_API_KEY', 'HTTPS_PROXY', 'AWS_SECRET_ACCESS_KEY']);
});

onEachHost('--reviewer-env gives a variable to the reviewer alone, and a resumed run remembers only its name', (scratch) => {
  const shop = watchedShop(scratch);
  const lacksIt = sh('test -z "$MY_GATEWAY"');
  const options = { 'reviewer-command': sh(NOTES_ITS_VARIABLES), 'reviewer-env': 'MY_GATEWAY', setup: lacksIt, check: lacksIt };
  const report = shop.run('review_rejected', options, CALLERS);
  assert.ok(seen(scratch).includes('MY_GATEWAY'));
  const stored = readdirSync(scratch.path('home/.local'), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.ok(stored.some(({ name }) => name === 'memo.json'));
  assert.ok(!stored.some((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8').includes(CALLERS.MY_GATEWAY)));

  scratch.json(['verify', 'run', '--resume', report.run_dir, '--reviewer-env', 'GITHUB_TOKEN', '--json'], { status: 4, env: CALLERS });
  assert.deepEqual(seen(scratch).slice(-2), ['GITHUB_TOKEN', 'MY_GATEWAY']);
  shop.refused('invalid_input', /--reviewer-env takes only the name/, { 'reviewer-env': 'MY_GATEWAY=login' });
});

onEachHost('the value of --reviewer-env is taken out of what the reviewer says', (scratch) => {
  const options = { 'reviewer-command': sh('echo "refused $MY_GATEWAY" >&2; exit 1'), 'reviewer-env': 'MY_GATEWAY' };
  const { review } = new Shop(scratch).run('review_rejected', options, { MY_GATEWAY: 'q7Zr2mXw9Lk4Tb8v' });
  assert.match(review.reasons[0], /refused \[REDACTED/);
});

onEachHost('the signing key does not reach a reviewer even by name', (scratch) => {
  const { key } = newKey(scratch, 'key');
  const options = { key, 'reviewer-command': sh(NOTES_ITS_VARIABLES), 'reviewer-env': ['WHERE', 'WHAT'] };
  watchedShop(scratch).run('review_rejected', options, { WHERE: key, WHAT: scratch.read('key') });
  assert.match(scratch.read('home/seen'), /^PATH=/m);
  assert.doesNotMatch(scratch.read('home/seen'), /^(WHERE|WHAT)=/m);
});

onEachHost('Codex cannot read the signing key, or else its own sandbox is told to hide it', (scratch) => {
  const { key } = newKey(scratch, 'key');
  scratch.write('home/seen', '');
  const env = standIn(scratch, 'codex', `if [ "$1" = mcp ]; then echo []; else { echo "$*"; cat '${key}'; } > "$HOME/seen"; exit 1; fi`);
  const { sandbox } = new Shop(scratch).run('review_rejected', { ...named('codex'), key }, env);
  const ranOutside = sandbox.unenforced?.includes('reviewer') ?? false;
  const bubblewrap = ['--unshare-user', '--unshare-net', '--cap-drop', 'ALL', '--bind', '/', '/', '--'];
  const canNest = sandbox.engine === 'bubblewrap' && spawnSync('bwrap', [...bubblewrap, 'bwrap', ...bubblewrap, 'true']).status === 0;
  assert.equal(ranOutside, !canNest);
  assert.match(scratch.read('home/seen'), /^exec /);
  assert.equal(scratch.read('home/seen').includes('PRIVATE KEY'), ranOutside);
  assert.equal(scratch.read('home/seen').includes(`"${key}"="deny"`), ranOutside);
});

onEachHost('an agent that has never run finds its own folders', (scratch) => {
  const env = standIn(scratch, 'opencode', 'echo started > "$HOME/.cache/opencode/note"; exit 1');
  new Shop(scratch).run('review_rejected', named('opencode'), env);
  assert.equal(scratch.read('home/.cache/opencode/note'), 'started\n');
});

onEachHost('a state root that cannot be written is refused with the next step', (scratch) => {
  scratch.write('taken', '');
  new Shop(scratch).refused('runtime_error', /taken is no folder that you can write in.*run agentkit outside/, { 'state-root': scratch.path('taken/state') });
});

onEachHost('a failure gives the agent\'s own reason, and points to the flag', (scratch) => {
  const event = JSON.stringify({ type: 'turn.failed', error: { message: 'Missing environment variable' } });
  const env = standIn(scratch, 'codex', `if [ "$1" = mcp ]; then echo []; else echo '${event}'; echo noise >&2; exit 1; fi`);
  const { review } = new Shop(scratch).run('review_rejected', named('codex'), env);
  assert.match(review.reasons[0], /^it exited with 1: Missing environment variable .*--reviewer-env NAME/);
});

onEachHost('a handoff\'s agent gets the same variables, and those of --agent-env', (scratch) => {
  const words = new Handoff(scratch).words('review', '--agent', 'claude', '--agent-env', 'MY_GATEWAY', '--json');
  const { problems } = scratch.json(words, { status: 1, env: standIn(scratch, 'claude', NOTES_ITS_VARIABLES) });
  assert.deepEqual(seen(scratch), ['ANTHROPIC_API_KEY', 'HTTPS_PROXY', 'MY_GATEWAY']);
  assert.match(JSON.stringify(problems), /--agent-env NAME/);
});

onEachHost('opencode is started as its version needs, or not at all', (scratch) => {
  const shop = new Shop(scratch);
  const start = (version) => {
    const script = `echo "$*" >> "$HOME/calls"; case $1 in --version) ${version};; debug) echo {};; *) ls -A >> "$HOME/calls"; exit 1;; esac`;
    scratch.write('home/calls', '');
    const { review } = shop.run('review_rejected', named('opencode'), standIn(scratch, 'opencode', script));
    return { calls: scratch.read('home/calls').trim().split('\n'), reason: review.reasons[0] };
  };
  assert.deepEqual(start('echo 1.19.5').calls, ['--version', 'debug config --pure', 'run --agent agentkit-reader --format json']);
  assert.deepEqual(start('echo opencode v2.2.5').calls, ['--version', 'run --standalone --agent build --format json']);
  const newer = start('echo opencode v3.0.0');
  assert.deepEqual(newer.calls, ['--version']);
  assert.match(newer.reason, /^it was not started: only opencode 1 and 2 can be kept to reading.*v3\.0\.0/);
  assert.match(start('echo broken >&2; exit 7').reason, /^it was not started: `opencode --version` failed: it exited with 7: broken/);
});

onEachHost('Gemini gets the key in the user\'s .env, but in no file that it can search', (scratch) => {
  scratch.write('home/.gemini/.env', 'GEMINI_API_KEY=gemini-login\nNPM_TOKEN=secret\n');
  for (const note of ['home/seen', 'home/files']) scratch.write(note, 'not started');
  const env = standIn(scratch, 'gemini', `grep -rl gemini-login . > "$HOME/files"; ${NOTES_ITS_VARIABLES}`);
  new Shop(scratch).run('review_rejected', named('gemini'), env);
  assert.deepEqual(scratch.read('home/seen').match(/^(GEMINI_API_KEY|NPM_TOKEN)=.*/gm), ['GEMINI_API_KEY=gemini-login']);
  assert.equal(scratch.read('home/files'), '');
});

onEachHost('a review by opencode 2 is held to what it read and tried', (scratch) => {
  const shop = new Shop(scratch);
  // It has the events of version 1, but for the shape of a call.
  const reads = (limit) => reviewer(`({ run, bundle, answer, fs }) => {
    const lines = fs.readFileSync(bundle.diff_path, 'utf8').trimEnd().split('\\n').slice(0, ${limit});
    const output = ['Read file change.diff, lines 1-' + lines.length, ...lines.map((line, index) => index + 1 + ': ' + line)].join('\\n');
    for (const [id, path] of [['call_1', 'other'], ['call_2', bundle.diff_path]]) {
      const state = { status: 'completed', input: { path }, output, metadata: { metadata: { truncated: false } } };
      run.step('tool_use', { id, tool: 'read', state }, 'tool-calls');
    }
    answer();
  }`, 'OpencodeStream');
  shop.run('pass', reads(99));
  assert.deepEqual(shop.run('review_rejected', reads(3)).review.problems, ['change_unread']);

  const { reasons } = shop.rejected('reviewer_wrote', ({ run, diff, answer }) => {
    const state = { status: 'error', input: { command: 'touch x' }, error: 'No tool named "shell" is currently available.' };
    run.read(diff).step('tool_use', { id: 'call_1', tool: 'shell', state }, 'tool-calls');
    answer();
  }, 'OpencodeStream');
  assert.deepEqual(reasons, ['it tried more than reading: `touch x`']);
});

onEachHost('a long line is measured as the agent\'s read tool measures it', (scratch) => {
  const lines = {
    'ascii-2000': 'x'.repeat(2000), 'ascii-39001': 'x'.repeat(39_001), 'ascii-50001': 'x'.repeat(50_001),
    'chinese-2000': '中'.repeat(2000), 'chinese-13000': '中'.repeat(13_000), 'chinese-13001': '中'.repeat(13_001),
    'emoji-1000': '😀'.repeat(1000), 'emoji-1001': '😀'.repeat(1001), 'emoji-9751': '😀'.repeat(9751),
  };
  const shop = new Shop(scratch, {}, Object.fromEntries(Object.entries(lines).map(([name, line]) => [name, `${line}\n`])));
  const exempt = (format) => shop.rejected('change_unread', ({ answer }) => answer(), format).exempt.map(({ path }) => path);
  assert.deepEqual(exempt('ClaudeStream'), ['ascii-50001']);
  assert.deepEqual(exempt('CodexSession'), ['ascii-39001', 'ascii-50001', 'chinese-13001', 'emoji-9751']);
  assert.deepEqual(exempt('OpencodeStream'), ['ascii-39001', 'ascii-50001', 'chinese-13000', 'chinese-13001', 'emoji-1001', 'emoji-9751']);
});
