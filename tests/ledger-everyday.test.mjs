// `agentkit ledger`: plans, the everyday steps and the report.
import { ARTIFACT, dispatch, evidence, Ledger, node } from './support/ledger.mjs';
import { examples } from './support/manual.mjs';
import { assert, onEachHost } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';

const PLAN = {
  objective: 'Add two numbers',
  scope: { include: ['src'] },
  acceptance: { adds: 'The sum is 4', tidy: 'Nothing else changes' },
  budgets: { tokens: 5000, by_tier: { low: 1000 } },
  dispatch: { tier: 'low', max_attempts: 2 },
  tiers: { low: { model: 'small', price: 1000 }, top: { model: 'large', effort: 'high', price: 4000 } },
  nodes: [
    { id: 'code', objective: 'Write it', items: ['adds'], verification: 'controller_recheck' },
    { id: 'look', objective: 'Review it', role: 'critic', after: ['code'], items: ['tidy'] },
  ],
};
const withNode = (index, changes) => ({ ...PLAN, nodes: PLAN.nodes.with(index, { ...PLAN.nodes[index], ...changes }) });

const plan = (s, input = PLAN, options = {}) => new Ledger(s, s.json(['ledger', 'plan', input, '--json'], options).ledger);
const refused = (s, pattern, ...words) => s.refused(['ledger', ...words, '--json'], 'invalid_input', pattern);

function say(s, ...words) {
  const { status, stdout, stderr } = s.run(['ledger', ...words], { stdin: 'All done.' });
  assert.equal(status, 0, stderr);
  return stdout;
}

onEachHost('a plan is made whole or not at all', (s) => {
  for (const [pattern, input] of [
    [/nodes\[1\]\.afer is not a known key \(did you mean `after`\?\)/, withNode(1, { afer: [] })],
    [/node `look`: after: .* no node `cod`/, withNode(1, { after: ['cod'] })],
    [/cycle/, withNode(0, { after: ['look'] })],
    [/node `look`: items has `neat`/, withNode(1, { items: ['neat'] })],
    [/node `code`: tier names `mid`/, withNode(0, { tier: 'mid' })],
    [/node `code`: .*not_applicable/, withNode(0, { verification: 'not_applicable' })],
    [/not TOML.* line 2/, s.write('bad.toml', 'objective = "x"\nnodes = =\n')],
  ]) refused(s, pattern, 'plan', input);
  assert.match(say(s, 'plan', withNode(1, { items: [] }), '--dry-run'), /^Dry run: .*Ready: code\. No node answers for tidy/);
  assert.ok(!s.exists('home/.local'));

  assertFits('ledger-plan', PLAN);
  const ledger = plan(s);
  assertFits('task-contract', ledger.contract);
  const { nodes, edges } = ledger.ok('status');
  assert.deepEqual([nodes.code.permissions.writable_paths, nodes.look.verification.requirement, edges.length], [['src'], 'not_applicable', 1]);
});

onEachHost('each playbook is a sound plan, however an editor saves it', (s) => {
  for (const name of ['migration', 'audit', 'research', 'docs']) {
    const saved = s.write(`${name}.toml`, `\ufeff${say(s, 'plan', '--playbook', name).replaceAll('\n', '\r\n')}`);
    assert.deepEqual(s.json(['ledger', 'plan', saved, '--dry-run', '--json']).notes, ['The plan is sound, and nothing was made']);
  }
});

onEachHost('a failure is retried with its lineage, within max_attempts', (s) => {
  const ledger = plan(s);
  refused(s, /waits for .* code/, 'done', 'look', '--report', {});
  assert.equal(say(s, 'start', 'code', '--worker', 'one'), 'Revision 2: code started by one\n');
  assert.match(say(s, 'fail', 'code', '--reason', 'It is 5', '--tokens', '1500'), /It needs: agentkit ledger retry code --kind KIND\n$/);
  assert.equal(say(s, 'retry', 'code', '--kind', 'reasoning_gap'), 'Revision 4: code.2 added, look waits for code.2. Ready: code.2\n');
  refused(s, /retried already, as `code\.2`/, 'retry', 'code', '--kind', 'reasoning_gap');
  refused(s, /its retry is `code\.2`/, 'start', 'code', '--worker', 'two');
  say(s, 'start', 'code.2', '--worker', 'two', '--tier', 'top');
  const { code, 'code.2': { dispatch: second }, look } = ledger.ok('status').nodes;
  assert.deepEqual(
    [second.attempt, second.previous_attempt_id, second.failure_ref, second.model, second.adjustment_action, look.dependencies],
    [2, code.dispatch.attempt_id, code.stable_outputs[0].digest, 'large', 'promote_tier', ['code', 'code.2']],
  );
  assert.match(say(s, 'fail', 'code.2', '--reason', 'Still 5'), /No attempt is left/);
  refused(s, /attempt 2 of max_attempts 2/, 'retry', 'code.2', '--kind', 'context_gap');
  assert.deepEqual(s.json(['ledger', 'next', '--json']).nodes.map(({ node: id, step }) => [id, step]), [['code.2', 'escalate'], ['look', 'wait']]);
  refused(s, /have not passed: code, look/, 'close');
  say(s, 'close', '--abandon', '--reason', 'Too hard');
  assert.match(say(s, 'report'), /Given up \(Too hard\)\. Tasks done: 0 of 2\. Requirements covered: 0 of 2/);
  refused(s, /abandoned/, 'add-node', '--input', node('more'));
});

onEachHost('work that the controller did itself can fail, and a retry that nobody started still stands in for it', (s) => {
  const ledger = plan(s);
  say(s, 'fail', 'code', '--reason', 'It is 5');
  say(s, 'retry', 'code', '--kind', 'context_gap');
  ledger.attach('code.2', 'report', { sum: 4 });
  assert.match(say(s, 'recheck', 'code.2'), /code\.2 started by controller, code\.2 passed\. Ready: look\n$/);
});

onEachHost('done passes only what needs no more, and the report says on what', (s) => {
  plan(s, { ...PLAN, objective: 'Add <b>two</b> | \x1b[2J' });
  say(s, 'start', 'code', '--worker', 'one');
  refused(s, /no output to recheck/, 'recheck', 'code');
  const usage = { input_tokens: 1200, output_tokens: 300 };
  const trace = s.write('trace.jsonl', `${JSON.stringify({ type: 'thread.started', thread_id: 't' })}\n${JSON.stringify({ type: 'turn.completed', usage })}\n`);
  assert.match(say(s, 'done', 'code', '--report', '-', '--tokens-from', trace), /awaiting verification\. It needs: agentkit ledger recheck code\n$/);
  assert.match(say(s, 'report'), /adds +The sum is 4 +NOTHING YET; still due from code/);
  assert.match(say(s, 'recheck', 'code'), /code passed\. Ready: look\n$/);
  say(s, 'start', 'look', '--worker', 'two', '--tier', 'top');
  say(s, 'done', 'look', '--report', { findings: [] }, '--tokens', '500');
  say(s, 'close');

  const report = say(s, 'report');
  for (const line of [
    /^Add <b>two<\/b> \| \\u\{1b\}\[2J\nFinished\. Tasks done: 2 of 2\. Requirements covered: 2 of 2\./,
    /adds +The sum is 4 +the coordinator's recheck \(code\)/,
    /look +two +top, large, high effort/,
    /model tier: low +1,500 +1,000 EXCEEDED/,
    /The 2,000 tokens with a price cost 3\.50; all on the tier "top", 8\.00\. That saves 56%\./,
  ]) assert.match(report, line);
  assert.match(say(s, 'report', '--markdown'), /^# Add \\<b\\>two\\<\/b\\> \\\| /);
});

onEachHost('close wants Evidence for every item that the plan gave to its node', (s) => {
  const ledger = plan(s, { ...PLAN, nodes: [
    { id: 'code', objective: 'Write it', items: ['adds', 'tidy'], verification: 'independent_evidence' },
    { id: 'sweep', objective: 'Tidy it', items: ['tidy'], required: false },
  ] });
  assert.match(say(s, 'done', 'code', '--report', '-'), /It needs: agentkit verify run --node code/);
  refused(s, /no substitute/, 'recheck', 'code');
  const part = s.json(['contract', 'project', '--input', ledger.contract, '--items', 'adds']);
  ledger.attach('code', 'contract', part);
  ledger.attach('code', 'artifact', ARTIFACT);
  ledger.move('code', 'passed', { verification_ref: ledger.attach('code', 'evidence', evidence(part)).digest });
  refused(s, /acceptance items: tidy$/, 'close');
  say(s, 'done', 'sweep', '--report', '-');
  refused(s, /gave `tidy` to `code`, but its Evidence leaves that item out/, 'close');
});

onEachHost('adopt takes claims through the gates, all or none', (s) => {
  const ledger = plan(s);
  const snapshot = {
    nodes: [
      { node_id: 'scan', objective: 'Scan', role: 'scout', dispatch: { worker_id: 'one', model: 'tiny' }, outputs: ['Nothing odd'], state: 'passed', tokens: 9 },
      { node_id: 'code', dispatch: dispatch('t1'), outputs: [{ sum: 4 }], state: 'passed' },
    ],
  };
  assertFits('lightweight-snapshot', snapshot);
  refused(s, /node `bare`: .*needs a report/, 'adopt', { nodes: [...snapshot.nodes, { node_id: 'bare', objective: 'Claim', state: 'passed' }] });
  refused(s, /node `bare`: outputs has an empty report/, 'adopt', { nodes: [{ node_id: 'bare', objective: 'Claim', state: 'passed', outputs: [' '] }] });
  assert.deepEqual([ledger.events.length, s.exists(ledger.dir, 'attachments')], [2, false]);
  say(s, 'adopt', snapshot);
  const { scan, code } = ledger.ok('status').nodes;
  assert.deepEqual([scan.state, scan.dispatch.model, scan.tokens, code.state], ['passed', 'tiny', 9, 'awaiting_verification']);
});

onEachHost('adopt reads the snapshots that the skill and the guide show', (s) => {
  for (const page of ['skills/orchestrate-subagents/SKILL.md', 'docs/ledger.md']) {
    const snapshot = JSON.parse(examples(page, 'json')[0]);
    assertFits('lightweight-snapshot', snapshot);
    assert.match(say(s, 'adopt', snapshot, '--ledger', plan(s).dir), /scan passed/);
  }
});

onEachHost('the usual ledger is the one that is open in this repository, from any of its worktrees', (s) => {
  s.commit('repo', { 'src/a': '' });
  s.git('repo', 'worktree', 'add', '-q', '../other');
  const idFrom = (cwd, env) => s.json(['ledger', 'status'], { cwd, env }).ledger_id;
  const first = plan(s, PLAN, { cwd: 'repo/src' });
  assert.equal(first.contract.environment.repository, s.path('repo'));
  assert.equal(idFrom('other'), first.contract.contract_id);
  refused(s, /no ledger was begun here/, 'next');

  const second = plan(s, PLAN, { cwd: 'other' });
  s.refused(['ledger', 'next', '--json'], 'invalid_input', /several ledgers/, { cwd: 'repo' });
  assert.equal(idFrom('repo', { AGENTKIT_LEDGER: first.dir }), first.contract.contract_id);
  say(s, 'close', '--abandon', '--reason', 'Replaced', '--ledger', first.dir);
  assert.equal(idFrom('repo'), second.contract.contract_id);
});

onEachHost('only the brief name refuses an unknown key', (s) => {
  const ledger = plan(s);
  refused(s, /requred is not a known key \(did you mean `required`\?\)/, 'add-node', '--input', node('x', undefined, { requred: false }));
  assert.equal(ledger.add('x', undefined, { requred: false }).nodes.x.required, true);
  assert.equal(say(s, 'add-edge', '--input', { from: 'code', to: 'x', kind: 'barrier' }), 'Revision 3: x waits for code. Ready: code\n');
});
