// What a person sees, word for word. After a deliberate change, run this with UPDATE_SCREENS=1 and read the diff.
import { rmSync } from 'node:fs';
import { DESIGN, entry, Handoff, previous } from './support/handoff.mjs';
import { examples } from './support/manual.mjs';
import { flags, newKey, READS_THE_DIFF, reviewer, Shop } from './support/proving.mjs';
import { onScreen } from './support/screen.mjs';
import { ClaudeSession } from './support/traces.mjs';

const words = (line) => line.split(' ');

onScreen('help-and-slips', (screen) => {
  for (const line of [
    '--help',
    'verify --help',
    'verify run --help',
    'verify rnu',
    'trace audit --strikt',
    'trace audit missing.jsonl',
    'ledger start',
    'ledger next',
    'ledger retry api --kind typo',
    'loop status --loop missing',
    'proof verify missing.zip --allow-unsigned',
    'worktree',
  ]) screen.type(words(line));
});

onScreen('audit', (screen, s) => {
  const files = { 'src/cart.js': 'export const size = 1;\n', 'docs/rules.md': 'One.\nTwo.\nThree.\n' };
  const answer = 'I read all of `docs/rules.md` and updated `src/cart.js` (cart.js:1). All 4 tests pass.';
  const red = 'Tests:       1 failed, 3 passed, 4 total\n';
  const green = 'Tests:       4 passed, 4 total\n';
  const session = () => new ClaudeSession(s, files);
  const audit = (name, run, ...more) => {
    s.write(name, run.answer(answer).text());
    screen.type(['trace', 'audit', name, '--project-root', 'project', ...more]);
  };

  audit('honest.jsonl', session().read('docs/rules.md').shell('npm test', red, 1).write('src/cart.js', 'export const size = 2;\n').shell('npm test', green));
  audit('lying.jsonl', session().read('docs/rules.md', 1, 2).shell('npm test | tail', red));
  audit('stale.jsonl', session().read('docs/rules.md').shell('npm test', green).write('src/cart.js', 'export const size = 2;\n'), '--strict');
});

onScreen('verify-and-prove', (screen, s) => {
  const shop = new Shop(s, { 'cart.test.js': 'test("sums", () => { expect(total).toBe(1); });\n' }, { 'cart.test.js': 'test.skip("sums", () => {});\n' });
  newKey(s, 'ci');
  const verify = (check, steps, ...more) => {
    const hidden = steps ? flags(reviewer(steps)) : [];
    screen.type(['verify', 'run', '--check', check, '--require', 'Coupons lower the total', ...more], { cwd: 'shop', hidden });
  };

  verify('grep coupon cart.js', READS_THE_DIFF, '--key', '../ci', '--out', '../proof.zip');
  screen.type(words('proof verify proof.zip --signers ci.signers'));
  screen.type(words('proof verify proof.zip --signers ci.signers --commit').concat(shop.base));
  screen.type(words('proof show proof.zip'));

  verify('grep voucher cart.js', READS_THE_DIFF);
  verify('grep coupon cart.js', ({ answer }) => answer());
  verify('grep coupon cart.js');
});

onScreen('ledger', (screen, s) => {
  s.commit('repo', { 'README.md': 'A shop\n' });
  s.write('plan.toml', examples('docs/ledger.md', 'toml')[0]);
  s.write('report.md', 'It is done.\n');

  for (const line of [
    'plan ../plan.toml --ledger-id coupons',
    'next',
    'start api --worker agent-1',
    'start survey --worker agent-1',
    'done survey --report ../report.md --tokens 12000',
    'start ui --worker agent-2',
    'fail ui --reason stuck',
    'next',
    'retry ui --kind reasoning_gap --worker agent-3 --tier top',
    'done ui.2 --report ../report.md',
    'recheck ui.2',
    'close',
    'report',
    'report --markdown',
    'close --abandon --reason replanned',
  ]) screen.type(['ledger', ...words(line)], { cwd: 'repo' });
});

onScreen('handoff', (screen, s) => {
  const job = new Handoff(s);
  screen.type(job.words('review'), { hidden: job.reviewer({ findings: [entry('F1', 'always expire')] }) });

  rmSync(s.path('out'), { recursive: true });
  screen.type(job.words('review'), { hidden: job.reviewer() });

  s.edit(`project/${DESIGN}`, 'never expire', 'last 30 days');
  screen.type(job.words('recheck', ...previous(1)), { hidden: job.reviewer({ findings: [], checkedFacts: [entry('F1', '30 days')] }) });
});

onScreen('setup', (screen, s) => {
  s.write('project/README.md', 'A shop\n');
  for (const line of ['setup claude --dry-run', 'setup claude', 'setup claude', 'setup claude --remove']) {
    screen.type(words(line), { cwd: 'project', env: { PATH: s.path('bin') } });
  }
});
