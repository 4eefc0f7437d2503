// The gates that a reviewer's trace must pass, and how agents are started.
import { writeFileSync } from 'node:fs';
import { judged, READS_THE_DIFF, reviewer, Shop, unzip } from './support/proving.mjs';
import { assert, onEachHost } from './support/scratch.mjs';

onEachHost('reads count in every format that can prove them', (scratch) => {
  const shop = new Shop(scratch);
  const careful = ({ run, diff, answer }) => { run.read(diff); answer({}, [{ path: 'cart.js', startLine: 2, quote: '-= coupon' }]); };
  for (const format of ['ClaudeStream', 'ClaudeSession', 'CodebuddyStream', 'CodebuddySession', 'CodexSession', 'GeminiSession', 'OpencodeStream']) {
    assert.equal(judged(scratch, ['verify', shop.run('pass', reviewer(careful, format)).proof, '--allow-unsigned'], []).review_checked, true);
  }
  assert.match(shop.rejected('change_unread', READS_THE_DIFF, 'CodexStream').reasons[0], /rollout/);
});

onEachHost('no defect counts only for lines that reached the reviewer itself', (scratch) => {
  const shop = new Shop(scratch, { 'pay.js': 'authorise();\ncharge();\n', 'old.js': 'moved();\n' }, { 'pay.js': 'charge();\n', 'old.js': null, 'new.js': 'moved();\n' });
  const [cart, pay] = [{ path: 'cart.js', lines: [[2, 2]], removed: [[2, 2]] }, { path: 'pay.js', lines: [], removed: [[1, 1]] }];
  const unread = (steps) => shop.rejected('change_unread', steps).unread;
  assert.deepEqual(unread(({ answer }) => answer()), [cart, pay]);
  assert.deepEqual(unread(({ run, answer }) => { run.read('cart.js').read('pay.js'); answer(); }), [{ ...cart, lines: [] }, pay]);
  assert.deepEqual(unread(({ run, diff, answer }) => { run.delegate(() => run.read(diff)); answer(); }), [cart, pay]);
  const finding = ({ answer }) => answer({ verdict: 'fail', findings: [{ contract_item_id: 'acceptance-1', class: 'functional', evidence: 'e', expected: 'x', actual: 'y' }] });
  assert.deepEqual(shop.run('fail', reviewer(finding)).failed_checks, ['l1:acceptance-1']);
});

onEachHost('a line that another replaces must be read too, unless it only gains something', (scratch) => {
  const shop = new Shop(scratch, { 'pay.js': 'authorise();\ncharge();\n' }, { 'pay.js': 'log();\ncharge();\n' });
  const { unread } = shop.rejected('change_unread', ({ run, answer }) => { run.read('cart.js').read('pay.js'); answer(); });
  assert.deepEqual(unread.at(-1), { path: 'pay.js', lines: [], removed: [[1, 1]] });

  shop.commit({ 'cart.js': 'let total = price;\ntotal -= 0 + coupon;\nexport { total };\n', 'pay.js': 'authorise(user);\ncharge();\n' });
  shop.run('pass', reviewer(({ run, answer }) => { run.read('cart.js').read('pay.js'); answer(); }));
});

onEachHost('only the base, and a file\'s own bytes, can exempt it', (scratch) => {
  const change = { '.gitattributes': '*.js binary linguist-generated\n', 'api.gen': 'x\n', 'logo.png': '\0', 'yarn.lock': 'x\n', 'data.txt': `${'x'.repeat(60_000)}\n`, 'text.js': '\0\n' };
  const shop = new Shop(scratch, { '.gitattributes': '*.gen linguist-generated\n', 'text.js': 'text\n' }, change);
  scratch.write('shop/.git/info/attributes', '* linguist-generated\n');
  const { unread, exempt } = shop.rejected('change_unread', ({ answer }) => answer());
  assert.deepEqual(unread.map(({ path }) => path), ['.gitattributes', 'cart.js', 'text.js']);
  assert.deepEqual(exempt.map(({ path, reason }) => `${path} ${reason}`), ['api.gen generated', 'data.txt long_line', 'logo.png binary', 'yarn.lock lock_file']);
  const [caveat] = judged(scratch, ['verify', shop.run('pass').proof, '--allow-unsigned'], []).caveats;
  assert.match(`${caveat.code}: ${caveat.reason}`, /^files_exempt: .*data.txt \(long_line\)/);
});

onEachHost('a NUL in a comment does not excuse the reviewer from a new program', (scratch) => {
  const shop = new Shop(scratch, {}, { 'pay.js': '// \0\ncharge();\n' });
  const { unread } = shop.rejected('change_unread', ({ run, answer }) => { run.read('cart.js'); answer(); });
  assert.deepEqual(unread.map(({ path }) => path), ['cart.js', 'pay.js']);
  assert.deepEqual(shop.run('pass').review.exempt, []);
});

onEachHost('a citation must quote lines of the commit that were read', (scratch) => {
  const shop = new Shop(scratch, { 'tax.js': 'one\r\ntwo\r\n' });
  shop.run('pass', reviewer(({ run, diff, answer }) => { run.read(diff).read('tax.js'); answer({}, [{ path: 'tax.js', startLine: 1, endLine: 2, quote: 'one\ntwo' }]); }));
  for (const citation of [['cart.js', 2, 'total -= 0'], ['cart.js', 1, 'coupon'], ['cart.js', 2, ' '], ['tax.js', 1, 'one'], ['../papers/change.diff', 1, 'diff'], ['cart.js', 0, 'let']]) {
    const [path, startLine, quote] = citation;
    shop.rejected('citation_invalid', `({ run, diff, answer }) => { run.read(diff); answer({}, ${JSON.stringify([{ path, startLine, quote }])}); }`);
  }
});

onEachHost('a reviewer must end well, answer for this run, and write nothing', (scratch) => {
  const shop = new Shop(scratch);
  shop.rejected('reviewer_failed', ({ run, diff }) => run.read(diff));
  shop.rejected('reviewer_failed', ({ run, diff, answer, process }) => { run.read(diff); answer(); process.exitCode = 1; });
  shop.rejected('review_invalid', ({ run, diff }) => run.read(diff).answer('Looks good.'));
  shop.rejected('review_invalid', ({ run, diff, answer }) => { run.read(diff); answer({ challenge_nonce: 'another' }); });
  shop.rejected('reviewer_wrote', ({ run, diff, answer }) => { run.read(diff).refuse('rm cart.js'); answer(); });

  const ignored = reviewer(({ run, diff, answer, fs }) => { run.read(diff); answer(); fs.mkdirSync('build'); fs.writeFileSync('build/x', ''); });
  const { review, run_dir: run } = shop.run('review_rejected', ignored);
  assert.deepEqual(review.reasons, ['the checkout changed while it ran: build/x']);
  scratch.refused(['verify', 'run', '--resume', run, '--json'], 'stale_precondition', /a reviewer changed/);
});

onEachHost('no secret reaches a proof, and its review is still recomputed', (scratch) => {
  const body = Array.from({ length: 12 }, (_, line) => `${line}Aa`.repeat(20));
  const pem = (lines) => `-----BEGIN PRIVATE KEY-----\n${lines.join('\n')}\n-----END PRIVATE KEY-----\n`;
  const shop = new Shop(scratch, { 'key.pem': pem(body.with(6, 'old')) }, { 'key.pem': pem(body), 'login.js': 'login("correct-horse");\nBearer\n' });
  const quoting = ({ run, diff, answer }) => { run.read(diff).read('login.js'); answer({ forensics: ['saw correct-horse'] }, [{ path: 'login.js', startLine: 1, quote: '"correct-' }]); };
  const { proof } = shop.run('pass', { check: 'cat login.js', ...reviewer(quoting) }, { MODEL_API_KEY: 'correct-horse', MAX_TOKENS: '1' });
  const everything = Object.values(unzip(proof)).join();
  for (const secret of ['correct-horse', ...body]) assert.ok(!everything.includes(secret), secret);
  assert.equal(judged(scratch, ['verify', proof, '--allow-unsigned'], []).review_checked, true);
});

onEachHost('a named agent gets the bundle on stdin, and is never told to write', (scratch) => {
  const shop = new Shop(scratch);
  const start = (name) => {
    // Under Landlock, an agent can add no file at the top of a home that holds agentkit's state.
    scratch.write('home/seen', '');
    scratch.write(`bin/${name}`, '#!/bin/sh\ncase $1 in mcp) echo []; exit;; --version) echo 2.0.0; exit;; esac\n{ pwd; echo "$@"; cat; } > "$HOME/seen"; echo not logged in >&2; exit 1\n', 0o755);
    const { review } = shop.run('review_rejected', { 'reviewer-command': undefined, reviewer: name }, { PATH: `${scratch.path('bin')}:${process.env.PATH}` });
    assert.ok(review.reasons.some((reason) => reason.startsWith('it exited with 1: not logged in')));
    const [folder, args, ...bundle] = scratch.read('home/seen').split('\n');
    assert.doesNotMatch(`${args} ${JSON.parse(bundle.slice(bundle.indexOf('{')).join('\n')).reviewer_prompt}`, /\{(papers|project|desk|schema)\}|seal it|Save your/);
    return folder.split('/').at(-1);
  };
  assert.deepEqual(['claude', 'codex', 'codebuddy', 'gemini', 'opencode'].map(start), ['tree', 'tree', 'desk', 'desk', 'desk']);
});

onEachHost('a file\'s name cannot hide it', (scratch) => {
  const [auth, pay] = ['auth', 'pay'].map((name) => `${name}();\n`.repeat(9));
  const change = { 'auth.js': null, 'yarn.lock': `${auth}x\n`, 'pay.js': null, 'pay.gen': `${pay}x\n` };
  const shop = new Shop(scratch, { '.gitattributes': '*.gen linguist-generated\n', 'auth.js': auth, 'pay.js': pay }, change);
  const unread = () => shop.rejected('change_unread', ({ answer }) => answer()).unread.map(({ path }) => path);
  assert.deepEqual(unread(), ['cart.js', 'pay.gen', 'yarn.lock']);
  // Only Linux has names that are not UTF-8.
  if (process.platform !== 'linux') return;
  for (const byte of [0xe8, 0xe9]) writeFileSync(Buffer.from([...Buffer.from(`${shop.dir}/z`), byte]), `${byte}\n`);
  shop.commit({});
  assert.deepEqual(unread().slice(3), ['z\uFFFD', 'z\uFFFD']);
});

onEachHost('CodeBuddy\'s try at a write tool that it lacks is a write', (scratch) => {
  const lacking = (tool) => `({ run, diff, answer }) => {
    run.read(diff).message('assistant', [{ type: 'text', text: 'Tool "${tool}" does not exist in the current tool set.' }]);
    answer();
  }`;
  const shop = new Shop(scratch);
  shop.rejected('reviewer_wrote', lacking('Write'), 'CodebuddyStream');
  shop.run('pass', reviewer(lacking('Bash'), 'CodebuddyStream'));
});
