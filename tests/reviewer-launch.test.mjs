// What a reviewer or a handoff's agent is started with, as stand-in programs see it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Handoff } from './support/handoff.mjs';
import { newKey, NO_REVIEWER, reviewer, sh, Shop } from './support/proving.mjs';
import { assert, onEachHost } from './support/sandbox.mjs';

const CALLERS = {
  ANTHROPIC_API_KEY: 'anthropic-login', CODEX_API_KEY: 'codex-login', HTTPS_PROXY: 'http://proxy.invalid',
  AWS_SECRET_ACCESS_KEY: 'cloud-secret', GITHUB_TOKEN: 'repository-secret', MY_GATEWAY: 'gateway-login',
};
const NOTES_ITS_VARIABLES = 'env > "$HOME/seen"; exit 1';

/** The names of `CALLERS` that the last stand-in got. */
const seen = (sandbox) => Object.keys(CALLERS).filter((name) => sandbox.read('home/seen').split('\n').includes(`${name}=${CALLERS[name]}`));

/** Installs a script as an agent, and returns an environment in which it is found. */
function standIn(sandbox, name, script) {
  sandbox.write(`bin/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
  return { ...CALLERS, PATH: `${sandbox.path('bin')}:${process.env.PATH}` };
}

const named = (name) => ({ ...NO_REVIEWER, reviewer: name });

onEachHost('a named agent gets its own login, a command those of all, and neither any other secret', (sandbox) => {
  const shop = new Shop(sandbox);
  const env = standIn(sandbox, 'claude', NOTES_ITS_VARIABLES);
  shop.run('review_rejected', named('claude'), env);
  assert.deepEqual(seen(sandbox), ['ANTHROPIC_API_KEY', 'HTTPS_PROXY']);

  shop.run('review_rejected', { 'reviewer-command': sh(NOTES_ITS_VARIABLES) }, env);
  assert.deepEqual(seen(sandbox), ['ANTHROPIC_API_KEY', 'CODEX_API_KEY', 'HTTPS_PROXY']);

  sandbox.write('home/.claude/settings.json', '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}');
  shop.run('review_rejected', named('claude'), env);
  assert.deepEqual(seen(sandbox), ['ANTHROPIC_API_KEY', 'HTTPS_PROXY', 'AWS_SECRET_ACCESS_KEY']);
});

onEachHost('--reviewer-env gives a variable to the reviewer alone, and a resumed run remembers only its name', (sandbox) => {
  const shop = new Shop(sandbox);
  const lacksIt = sh('test -z "$MY_GATEWAY"');
  const options = { 'reviewer-command': sh(NOTES_ITS_VARIABLES), 'reviewer-env': 'MY_GATEWAY', setup: lacksIt, check: lacksIt };
  const report = shop.run('review_rejected', options, CALLERS);
  assert.ok(seen(sandbox).includes('MY_GATEWAY'));
  const stored = readdirSync(sandbox.path('home/.local'), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  assert.ok(stored.some(({ name }) => name === 'memo.json'));
  assert.ok(!stored.some((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8').includes(CALLERS.MY_GATEWAY)));

  sandbox.json(['verify', 'run', '--resume', report.run_dir, '--reviewer-env', 'GITHUB_TOKEN', '--json'], { status: 4, env: CALLERS });
  assert.deepEqual(seen(sandbox).slice(-2), ['GITHUB_TOKEN', 'MY_GATEWAY']);
  shop.refused('invalid_input', /--reviewer-env takes only the name/, { 'reviewer-env': 'MY_GATEWAY=login' });
});

onEachHost('the value of --reviewer-env is taken out of what the reviewer says', (sandbox) => {
  const options = { 'reviewer-command': sh('echo "refused $MY_GATEWAY" >&2; exit 1'), 'reviewer-env': 'MY_GATEWAY' };
  const { review } = new Shop(sandbox).run('review_rejected', options, { MY_GATEWAY: 'q7Zr2mXw9Lk4Tb8v' });
  assert.match(review.reasons[0], /refused \[REDACTED/);
});

onEachHost('the signing key does not reach a reviewer even by name', (sandbox) => {
  const { key } = newKey(sandbox, 'key');
  const options = { key, 'reviewer-command': sh(NOTES_ITS_VARIABLES), 'reviewer-env': ['WHERE', 'WHAT'] };
  new Shop(sandbox).run('review_rejected', options, { WHERE: key, WHAT: sandbox.read('key') });
  assert.doesNotMatch(sandbox.read('home/seen'), /^(WHERE|WHAT)=/m);
});

onEachHost('a failure gives the agent\'s own reason, and points to the flag', (sandbox) => {
  const event = JSON.stringify({ type: 'turn.failed', error: { message: 'Missing environment variable' } });
  const env = standIn(sandbox, 'codex', `if [ "$1" = mcp ]; then echo []; else echo '${event}'; echo noise >&2; exit 1; fi`);
  const { review } = new Shop(sandbox).run('review_rejected', named('codex'), env);
  assert.match(review.reasons[0], /^it exited with 1: Missing environment variable .*--reviewer-env NAME/);
});

onEachHost('a handoff\'s agent gets the same variables, and those of --agent-env', (sandbox) => {
  const words = new Handoff(sandbox).words('review', '--agent', 'claude', '--agent-env', 'MY_GATEWAY', '--json');
  const { problems } = sandbox.json(words, { status: 1, env: standIn(sandbox, 'claude', NOTES_ITS_VARIABLES) });
  assert.deepEqual(seen(sandbox), ['ANTHROPIC_API_KEY', 'HTTPS_PROXY', 'MY_GATEWAY']);
  assert.match(JSON.stringify(problems), /--agent-env NAME/);
});

onEachHost('opencode is started as its version needs, or not at all', (sandbox) => {
  const shop = new Shop(sandbox);
  const start = (version) => {
    const script = `echo "$*" >> "$HOME/calls"; case $1 in --version) ${version};; debug) echo {};; *) ls -A >> "$HOME/calls"; exit 1;; esac`;
    sandbox.write('home/calls', '');
    const { review } = shop.run('review_rejected', named('opencode'), standIn(sandbox, 'opencode', script));
    return { calls: sandbox.read('home/calls').trim().split('\n'), reason: review.reasons[0] };
  };
  assert.deepEqual(start('echo 1.19.5').calls, ['--version', 'debug config --pure', 'run --agent agentkit-reader --format json']);
  assert.deepEqual(start('echo opencode v2.2.5').calls, ['--version', 'run --standalone --agent build --format json']);
  const newer = start('echo opencode v3.0.0');
  assert.deepEqual(newer.calls, ['--version']);
  assert.match(newer.reason, /^it was not started: only opencode 1 and 2 can be kept to reading.*v3\.0\.0/);
  assert.match(start('echo broken >&2; exit 7').reason, /^it was not started: `opencode --version` failed: it exited with 7: broken/);
});

onEachHost('Gemini gets the key in the user\'s .env, but in no file that it can search', (sandbox) => {
  sandbox.write('home/.gemini/.env', 'GEMINI_API_KEY=gemini-login\nNPM_TOKEN=secret\n');
  const env = standIn(sandbox, 'gemini', `grep -rl gemini-login . > "$HOME/files"; ${NOTES_ITS_VARIABLES}`);
  new Shop(sandbox).run('review_rejected', named('gemini'), env);
  assert.deepEqual(sandbox.read('home/seen').match(/^(GEMINI_API_KEY|NPM_TOKEN)=.*/gm), ['GEMINI_API_KEY=gemini-login']);
  assert.equal(sandbox.read('home/files'), '');
});

onEachHost('a review by opencode 2 is held to what it read and tried', (sandbox) => {
  const shop = new Shop(sandbox);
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

onEachHost('a long line is measured as the agent\'s read tool measures it', (sandbox) => {
  const lines = {
    'ascii-2000': 'x'.repeat(2000), 'ascii-39001': 'x'.repeat(39_001), 'ascii-50001': 'x'.repeat(50_001),
    'chinese-2000': '中'.repeat(2000), 'chinese-13000': '中'.repeat(13_000), 'chinese-13001': '中'.repeat(13_001),
    'emoji-1000': '😀'.repeat(1000), 'emoji-1001': '😀'.repeat(1001), 'emoji-9751': '😀'.repeat(9751),
  };
  const shop = new Shop(sandbox, {}, Object.fromEntries(Object.entries(lines).map(([name, line]) => [name, `${line}\n`])));
  const exempt = (format) => shop.rejected('change_unread', ({ answer }) => answer(), format).exempt.map(({ path }) => path);
  assert.deepEqual(exempt('ClaudeStream'), ['ascii-50001']);
  assert.deepEqual(exempt('CodexSession'), ['ascii-39001', 'ascii-50001', 'chinese-13001', 'emoji-9751']);
  assert.deepEqual(exempt('OpencodeStream'), ['ascii-39001', 'ascii-50001', 'chinese-13000', 'chinese-13001', 'emoji-1001', 'emoji-9751']);
});
