// A ledger and real verifications: the job of docs/ledger.md, and `verify run --node`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ledger } from './support/ledger.mjs';
import { assert, onEachHost, ROOT } from './support/sandbox.mjs';

const reviewer = (s, defect = '') => [
  '--reviewer-command', `'${process.execPath}' '${join(ROOT, 'tests/support/ledger-reviewer.mjs')}' '${s.path('reviews.log')}' ${defect}`,
];
const reviews = (s) => (s.exists('reviews.log') ? s.read('reviews.log').split('\n').length - 1 : 0);

function branch(s, files) {
  s.commit('repo', { 'README.md': 'A shop\n' });
  s.git('repo', 'switch', '-q', '-c', 'work');
  return s.commit('repo', files);
}

onEachHost('the job of the guide takes at most 16 commands and 10 KB, and ends in its report', (s) => {
  const page = readFileSync(join(ROOT, 'docs/ledger.md'), 'utf8');
  const [plan, script, report] = ['toml', 'sh', 'text'].map((language) => page.match(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``))[1]);
  const commit = branch(s, { 'src/total.test.mjs': "import test from 'node:test';\ntest('a coupon lowers the total', () => {});\n" });
  s.write('plan.toml', plan);
  for (const name of ['survey', 'api', 'ui', 'critique']) s.write(`${name}.md`, `The ${name} is done.\n`);

  const commands = script.trim().split('\n').map((line) => line.match(/"[^"]*"|\S+/g).slice(1).map((word) => word.replaceAll('"', '')));
  const outputs = commands.map((words) => {
    const { status, stdout, stderr } = s.run(words.at(-2) === '--reviewer' ? [...words.slice(0, -2), ...reviewer(s)] : words, { cwd: 'repo' });
    assert.equal(status, 0, `${words.join(' ')}\n${stdout}${stderr}`);
    return stdout + stderr;
  });
  assert.ok(commands.length <= 16 && Buffer.byteLength(outputs.join('')) <= 10_000, outputs.join(''));
  assert.equal(outputs.at(-1), report.replace(/(?<=at commit )\w+/, commit.slice(0, 12)));

  const { nodes, attachments } = s.json(['ledger', 'status'], { cwd: 'repo' });
  assert.equal(nodes.merge.verification_assurance, 'independent_evidence');
  assert.deepEqual(attachments.filter(({ node_id }) => node_id === 'merge').map(({ type }) => type), ['contract', 'artifact', 'evidence']);
  assert.equal(s.json(['ledger', 'doctor'], { cwd: 'repo' }).healthy, true);
});

function job(s, budgets = {}) {
  branch(s, { 'sum.txt': '5\n' });
  const nodes = [
    { id: 'sum', objective: 'Add', items: ['adds'], verification: 'independent_evidence' },
    { id: 'tidy', objective: 'Tidy', items: ['tidy'] },
  ];
  const plan = { objective: 'Add two numbers', acceptance: { adds: 'The sum is 4', tidy: 'It is tidy' }, budgets, nodes };
  const ledger = new Ledger(s, s.json(['ledger', 'plan', plan, '--json'], { cwd: 'repo' }).ledger);
  const verify = (id, ...more) => ['verify', 'run', '--workdir', 'repo', '--base', 'main', '--ledger', ledger.dir, '--node', id, '--json', ...more];
  const retry = (id) => s.json(['ledger', 'retry', id, '--kind', 'implementation_defect', '--ledger', ledger.dir, '--json']);
  return { ledger, verify, retry };
}

onEachHost('a failed verification fails the node, and its commit gets no second review', (s) => {
  const { ledger, verify, retry } = job(s);
  s.refused(verify('tidy', '--check', 'true'), 'invalid_input', /not promised independent_evidence/);
  assert.equal(s.json(verify('sum', '--check', 'false', ...reviewer(s)), { status: 1 }).ledger.changed.at(-1), 'sum failed');
  retry('sum');
  assert.equal(s.json(verify('sum.2', '--check', 'true', ...reviewer(s, 'functional')), { status: 1 }).status, 'fail');
  retry('sum.2');
  s.refused(verify('sum.3', '--check', 'true', ...reviewer(s)), 'invalid_input', /DUPLICATE_REVIEW_LENS/);
  assert.equal(reviews(s), 1);

  s.commit('repo', { 'sum.txt': '4\n' });
  const { run_dir, ledger: unchanged } = s.json(verify('sum.3', '--check', 'true'), { status: 4 });
  assert.equal(unchanged, null);
  s.json(verify('sum.3', '--resume', run_dir, ...reviewer(s)));
  const [adds, tidy] = s.json(['ledger', 'report', '--ledger', ledger.dir, '--json']).acceptance;
  assert.deepEqual([adds.rests_on, tidy.rests_on], [[{ node: 'sum.3', assurance: 'independent_evidence' }], []]);
});

onEachHost('a change too large for the review budget starts no reviewer', (s) => {
  const { ledger, verify } = job(s, { review_input_tokens: 100 });
  s.refused(verify('sum', '--check', 'true', ...reviewer(s)), 'invalid_input', /REVIEW_INPUT_BUDGET_EXCEEDED/);
  assert.deepEqual([reviews(s), ledger.events.length], [0, 2]);
});
