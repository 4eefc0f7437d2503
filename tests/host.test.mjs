import { orchestrationExamples } from './support/manual.mjs';
import { assert, onEachHost, sha256 } from './support/scratch.mjs';
import { assertFits } from './support/schemas.mjs';

const cache = (command, input, ...more) => ['host', 'cache', command, '--host', 'claude-code', command === 'observe' ? '--event' : '--observed', input, ...more];

onEachHost('a snapshot is absent, then fresh, until the tools change or it is damaged', (s) => {
  const [seen, event] = orchestrationExamples('The host cache');
  const reasons = (changes) => s.json(cache('status', { ...seen, ...changes })).reasons;
  assert.deepEqual(reasons(), ['snapshot-missing']);
  const { snapshot, snapshot_path: path } = s.json(cache('refresh', seen));
  assertFits('host-capability-snapshot', s.readJson(path));
  assert.equal(snapshot.capability_fingerprint, sha256('{"tools":[{"name":"Agent","parameters":["model","prompt"],"returns":[]}]}'));
  assert.deepEqual([reasons({ limits: {} }), reasons({ tools: [] })], [[], ['live-capability-fingerprint-changed']]);

  const record = s.readJson(s.json(cache('observe', event)).observation_path);
  assertFits('host-observation', record);
  assert.equal(record.capability_fingerprint, snapshot.capability_fingerprint);
  s.write(path, '{');
  assert.match(reasons()[0], /^snapshot-invalid: /);
});

onEachHost('the cache\'s root follows the flags, then the environment', (s) => {
  const [seen] = orchestrationExamples('The host cache');
  const env = { ORCHESTRATE_SUBAGENTS_CONFIG: '~/routing' };
  const root = (...more) => s.json(cache('status', seen, ...more), { env }).snapshot_path.replace('/capabilities/claude-code.json', '');
  s.commit('home/repo');
  assert.equal(root(), s.path('home/routing'));
  assert.equal(root('--scope', 'project', '--repo', '~/repo/not/there'), s.path('home/repo/.agents/orchestrate-subagents'));
  assert.equal(root('--scope', 'project', '--config-dir', 'here'), s.path('here'));
});

onEachHost('the cache refuses bad input, and hands back what it cannot write', (s) => {
  const [seen, event] = orchestrationExamples('The host cache');
  for (const [words, pattern] of [
    [cache('refresh', seen, '--ttl-hours', '2161'), /^host capability cache error: --ttl-hours/],
    [cache('refresh', seen, '--host', '../x'), /--host/],
    [cache('refresh', { ...seen, tools: [...seen.tools, ...seen.tools] }), /two entries named `Agent`/],
    [cache('refresh', { ...seen, limits: { deep: {} } }), /limits\.deep must be/],
    [cache('refresh', { ...seen, unknown: ['x'.repeat(1 << 18)] }), /larger than the limit/],
    [cache('observe', { ...event, summary: ' ' }), /summary must not be blank/],
  ]) s.complains(words, 2, pattern);
  const { status, candidate_snapshot: snapshot } = s.json(cache('refresh', seen, '--config-dir', s.write('file', '')));
  assert.deepEqual([status, snapshot.host_version], ['write-blocked', seen.host_version]);
});

onEachHost('a model is chosen within the policy, and a retry follows on the attempt before', (s) => {
  const [policy] = orchestrationExamples('Model routing');
  const live = ['quick-1', 'deep-1'].flatMap((model) => ['--available-model', model]).concat('--available-effort', 'low', '--available-effort', 'high');
  const words = (...more) => ['host', 'model-policy', '--config-dir', '.', '--host', 'claude-code', '--tier', 'small', '--selection-reason', 'why', ...live, ...more];
  s.complains(words(), 2, /^model policy error: .*claude-code\.json does not exist/);
  s.write('hosts/claude-code.json', JSON.stringify({ ...policy, tier_order: ['small'] }));
  s.complains(words(), 2, /tiers must have exactly/);
  s.write('hosts/claude-code.json', JSON.stringify(policy));
  const first = s.json(words());
  assertFits('model-policy-resolution', first);
  assert.match(s.run(words('--explain')).stdout, /^attempt: 1\ntier: small\nmodel: quick-1\neffort: low\n/);

  const retry = (...more) => words('--attempt', '2', '--previous-dispatch', first, '--action', 'promote_tier', '--failure-kind', 'reasoning_gap', '--failure-ref', sha256('report'), ...more);
  const { model, previous_attempt_id: previous } = s.json(retry('--tier', 'large')).dispatch_record_patch;
  assert.deepEqual([model, previous], ['deep-1', first.dispatch_record_patch.attempt_id]);
  s.complains(retry(), 2, /promote_tier needs a higher tier/);
  s.complains(retry('--tier', 'large', '--failure-kind', 'safety'), 2, /--failure-kind/);
  s.complains(retry('--tier', 'large', '--attempt-id', previous), 2, /is the previous attempt's/);
  s.complains(words('--host', '../claude-code'), 2, /--host must be a name/);
});
