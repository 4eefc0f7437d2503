// Verifies one commit of a small real repository, step by step. `make demo` runs it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const AGENTKIT = fileURLToPath(new URL('../target/release/agentkit', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'agentkit-demo-'));
const repo = join(scratch, 'shop');

/** @param {string[]} words */
const git = (...words) => execFileSync('git', ['-C', repo, '-c', 'user.name=demo', '-c', 'user.email=demo@example.com', '-c', 'commit.gpgSign=false', ...words], { encoding: 'utf8' }).trim();

/** @param {string[]} words @param {unknown} [input] */
const verify = (words, input) => JSON.parse(execFileSync(AGENTKIT, ['verify', ...words], { input: JSON.stringify(input), encoding: 'utf8' }));

/** @param {string} name @param {unknown} value */
function saved(name, value) {
  writeFileSync(join(scratch, name), JSON.stringify(value, null, 2));
  return join(scratch, name);
}

/** @param {string} message @param {Record<string, string>} files */
function commit(message, files) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(repo, name), text);
  git('add', '--all');
  git('commit', '--quiet', '--message', message);
  return git('rev-parse', 'HEAD');
}

mkdirSync(repo);
git('init', '--quiet');
const base = commit('Add the cart', {
  'cart.js': 'exports.total = (price, coupon) => price;\n',
  'cart.test.js': "require('node:test')('a coupon lowers the total', () => require('node:assert').equal(require('./cart').total(10, 3), 7));\n",
});
commit('Apply coupons', { 'cart.js': 'exports.total = (price, coupon) => price - coupon;\n' });
console.log(`A repository with a commit to verify: ${repo}`);

const { contract, profile, artifact } = verify(['scaffold', '--kind', 'bundle', '--workdir', repo, '--base-sha', base]);
contract.objective = 'Apply coupons';
contract.scope.include = ['cart.js'];
contract.acceptance[0].requirement = 'A coupon lowers the total';
Object.assign(profile.l0_checks[0], { check_id: 'tests', argv: ['node', '--test'] });
profile.runtime.executable_paths = { node: process.execPath };
profile.protected_verifier_paths = ['cart.test.js'];

const assurance = ['--isolation-assurance', 'user_relayed'];
const { run_dir: dir } = verify([
  'prepare-run', '--contract', saved('contract.json', contract), '--profile', saved('profile.json', profile),
  '--artifact', saved('artifact.json', artifact), '--workdir', repo, '--state-root', join(scratch, 'state'), ...assurance,
]);
console.log(`Smoke checks (node --test): ${verify(['run-smoke', '--run', dir]).status}`);

const { review_input: input } = verify(['review-bundle', '--run', dir]);
const review = { ...verify(['scaffold', '--kind', 'review', '--review-input', '-'], input), review_result_digest: undefined };
if (git('diff', base, 'HEAD').includes('+exports.total = (price, coupon) => price - coupon')) {
  Object.assign(review, { verdict: 'no_defect_found', findings: [], forensics: ['A script, not a model, looked for the subtraction in the diff'] });
}
const recorded = verify(['record-review', '--run', dir, '--stdin', '--verifier-run-id', 'demo-script', ...assurance], review);
console.log(`Review (the reviewer is a script, not a model): ${recorded.status}`);

const { status } = verify(['run-final', '--run', dir]);
console.log(`Outcome: ${status}; the audit says valid: ${verify(['validate', '--run', dir]).valid}`);
console.log(`Evidence: ${join(dir, 'evidence.json')}`);
