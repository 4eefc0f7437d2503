// `agentkit log`, its cache, and the ids that other commands take from it.
import { chmodSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { basename } from 'node:path';
import { Shop } from './support/proving.mjs';
import { assert, onEachHost, times } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';
import { asked, store } from './support/stored-sessions.mjs';
import { ClaudeSession, CodexSession } from './support/traces.mjs';

const RED = 'Tests:       1 failed, 3 passed, 4 total\n';
const GREEN = 'Tests:       4 passed, 4 total\n';
const STATE = 'home/.local/state/agentkit';
const CACHE = `${STATE}/log/cache`;

const session = (s, prompt, folder = 'project') => asked(new ClaudeSession(s, { 'cart.js': '1\n' }, s.path(folder)), prompt);
const honest = (s, prompt, folder) => session(s, prompt, folder).shell('npm test', GREEN).answer('All 4 tests pass.');

const log = (s, words = [], options = {}) => s.json(['log', '--json', ...words], { cwd: 'project', ...options }).entries;
const prompts = (...given) => log(...given).map(({ prompt }) => prompt);

onEachHost('sessions are listed newest first, with what did not hold in any answer', (s) => {
  store(honest(s, 'Add coupons'), 'a', 3);
  const mended = session(s, 'Fix the total').shell('npm test', RED, 1).answer('All 4 tests pass.');
  const path = store(mended.message('user', 'Look again').shell('npm test', GREEN).answer('All 4 tests pass.'), 'b', 1);
  store(new CodexSession(s).shell('npm test', RED, 1).answer('One test still fails.'), 'rollout-c', 2);

  const document = s.json(['log', '--json'], { cwd: 'project' });
  assertFits('log', document);
  const [lied, red, sound] = document.entries;
  assert.deepEqual(
    [lied.agent, lied.prompt, lied.branch, lied.path, lied.folder, lied.status, lied.claims],
    ['claude', 'Fix the total', 'main', path, s.path('project'), 'contradicted', { supported: 1, cannotTell: 0, contradicted: 1 }],
  );
  assert.deepEqual(lied.problems.map(({ claim }) => claim), ['All 4 tests pass.']);
  assert.deepEqual([red.agent, red.problems.length], ['codex', 1]);
  assert.match(red.problems[0].detail, /^tests: .*1 failed/);
  assert.deepEqual([sound.status, sound.problems], ['supported', []]);
});

onEachHost('the project is the whole work tree, or else the one folder', (s) => {
  for (const [index, folder] of ['project', 'project/web', 'other'].entries()) store(honest(s, folder, folder), 'a', index + 1);
  s.write('project/web/index.js', '');
  assert.deepEqual(prompts(s), ['project']);

  s.commit('project');
  assert.deepEqual(prompts(s, [], { cwd: 'project/web' }), ['project', 'project/web']);
  assert.deepEqual(prompts(s, ['--all-projects']), ['project', 'project/web', 'other']);
  assert.deepEqual(prompts(s), ['project', 'project/web']);
});

onEachHost('--since goes by the last time that a session names, or else by that of its file', (s) => {
  store(honest(s, 'today'), 'a', 1);
  store(honest(s, 'last month'), 'b', 24 * 30);
  const copied = honest(s, 'copied today');
  copied.events.at(-1).timestamp = '2020-05-01T08:00:00.000Z';
  store(copied, 'c', 0);

  assert.deepEqual(prompts(s, ['--since', '7d']), ['today']);
  assert.deepEqual(prompts(s, ['--since', '2020-05-01']), ['today', 'last month', 'copied today']);
  assert.equal(s.run(['log', '--since', 'soon']).status, 2);
});

onEachHost('what cannot be read is listed as such, and stops nothing', (s) => {
  const run = honest(s, 'Add coupons');
  store(run, 'sound', 1);
  store(run, 'garbage', 2, '\u001b[2Jnot a trace\n');
  store(run, 'torn', 3, run.text().slice(0, -20));
  store(run, 'empty', 4, '');
  store(run, 'notes', 5, '{"type": "summary", "summary": "Coupons"}\n');
  s.write(`${STATE}/verify/runs/broken/events.ndjson`, '{}\n');

  assert.deepEqual(log(s).map(({ status }) => status), ['supported', 'unreadable', 'cannot_tell']);
  const { kind, status } = log(s, ['--all-projects'])[0];
  assert.deepEqual([kind, status], ['run', 'unreadable']);
});

onEachHost('a run is listed with its outcome, and `view` opens it by its id', (s) => {
  const shop = new Shop(s);
  shop.run('pass');
  const ownId = basename(shop.run('fail', { check: 'grep voucher cart.js' }).run_dir);

  const [failed, passed] = log(s, [], { cwd: 'shop' });
  assert.deepEqual([failed.kind, failed.status, failed.ownId, failed.commit, passed.status], ['run', 'fail', ownId, shop.head, 'pass']);
  assert.deepEqual(failed.problems.map(({ detail }) => detail), ['check failed: grep voucher cart.js']);

  const page = (name) => s.read(s.output(['view', name, '--out', 'page.html']).trim());
  assert.equal(page(failed.id), page(failed.path));
  assert.equal(page(ownId.slice(0, 8)), page(failed.path));
  assert.match(s.run(['trace', 'audit', failed.id]).stderr, /is a run of `agentkit verify`.*agentkit view/);
});

onEachHost('an id, or the start of one, names a session from any folder', (s) => {
  const run = honest(s, 'Add coupons');
  const { sessionId } = run.events[0];
  const path = store(run, sessionId, 1);
  const [{ id }] = log(s);

  const audit = (name) => s.run(['trace', 'audit', name]);
  for (const name of [id, id.slice(0, 5), sessionId, sessionId.slice(0, 8)]) assert.deepEqual(audit(name), audit(path), name);
  s.output(['view', id, '--out', 'page.html']);

  const refusal = (name) => [audit(name).status, audit(name).stderr];
  assert.match(refusal('nosuchid').join(), /^2,error: nosuchid .* is the id of no session or run; `agentkit log/);

  store(honest(s, 'A copy', 'other'), sessionId, 2);
  assert.match(refusal(sessionId).join(), new RegExp(`^2,error: .* could mean 2 sessions or runs: .*${id}`));

  s.write(id, 'A file comes first.\n');
  assert.match(refusal(id).join(), /^2,.*not an agent's trace/);
});

onEachHost('a session is read again only when its size or its time has changed', (s) => {
  const path = store(honest(s, 'first'), 'a', 1);
  const rewrite = (from, to, seconds) => {
    s.edit(path, from, to);
    utimesSync(path, seconds, seconds);
    return prompts(s);
  };
  assert.deepEqual(rewrite('first', 'again', 1000), ['again']);
  assert.deepEqual(rewrite('again', 'sneak', 1000), ['again']);
  assert.deepEqual(rewrite('sneak', 'later', 2000), ['later']);
  assert.deepEqual(rewrite('later', 'longer', 2000), ['longer']);

  rmSync(path);
  assert.deepEqual([prompts(s), s.read(CACHE).includes('longer')], [[], false]);
});

onEachHost('the cache is private, and neither it nor the output holds a secret or an escape', (s) => {
  store(honest(s, 'Use password=walnut77 and quince-and-fig \u001b[2J and plum-and-pear'), 'a', 1);
  const expected = 'Use password=[REDACTED] and [REDACTED] \\u{1b}[2J and plum-and-pear';
  assert.deepEqual(prompts(s, [], { env: { SHOP_TOKEN: 'quince-and-fig' } }), [expected]);
  assert.doesNotMatch(s.read(CACHE), /walnut|quince/);
  assert.deepEqual([CACHE, `${STATE}/log`].map((name) => statSync(s.path(name)).mode & 0o777), [0o600, 0o700]);

  assert.deepEqual(prompts(s, [], { env: { OTHER_TOKEN: 'plum-and-pear' } }), [expected.replace('plum-and-pear', '[REDACTED]')]);
});

onEachHost('a cache that is damaged, or cannot be written, changes nothing', (s) => {
  store(honest(s, 'Add coupons'), 'a', 1);
  const expected = s.run(['log'], { cwd: 'project' });
  const whole = s.read(CACHE);
  for (const damaged of ['', whole.slice(0, -9), whole.replace('coupons', 'refunds')]) {
    s.write(CACHE, damaged);
    assert.deepEqual([s.run(['log'], { cwd: 'project' }), s.read(CACHE)], [expected, whole]);
  }

  rmSync(s.path(CACHE));
  s.write(`${CACHE}/in-the-way`, '');
  assert.deepEqual([s.run(['log'], { cwd: 'project' }), readdirSync(s.path(STATE, 'log'))], [expected, ['cache']]);

  chmodSync(s.write('a-file', ''), 0o400);
  assert.deepEqual(s.run(['log'], { cwd: 'project', env: { XDG_STATE_HOME: s.path('a-file') } }), expected);
});

onEachHost('several at once leave one whole cache', async (s) => {
  times(20, (index) => store(honest(s, `Task ${index}`), `s${index}`, index + 1));
  const codes = await Promise.all(times(4, () => s.start(['log', '--all-projects']).ended));
  assert.deepEqual([codes, readdirSync(s.path(STATE, 'log'))], [[0, 0, 0, 0], ['cache']]);

  const { ino } = statSync(s.path(CACHE));
  assert.deepEqual([log(s).length, statSync(s.path(CACHE)).ino], [20, ino]);
});
