// `agentkit view`, and its pages in a real browser.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { after, test } from 'node:test';
import { inflateRawSync } from 'node:zlib';
import { bundles } from '../npm/viewer/bundle.mjs';
import { Ledger, digest, dispatch, evidence } from './support/ledger.mjs';
import { Shop, newKey, reviewer, sh, unzip, zip } from './support/proving.mjs';
import { acrossHosts, assert, onEachHost, ROOT, sealed } from './support/scratch.mjs';
import { ClaudeSession, PROVING } from './support/traces.mjs';
import { Verification, check } from './support/verification.mjs';
import { codes, drop, launch, openTab, pageOf, shows, visit } from './support/viewer.mjs';

const browser = await launch();
after(() => browser.close());

const HOSTILE = '</script><!--<img src=x onerror=alert(1)><script>alert(2)</script>';
const FILES = { 'src/cart.js': 'export const size = 1;\n', 'docs/rules.md': 'One.\nTwo.\nThe unread third.\n', 'lib/far.js': 'a\nb\n' };

const view = (s, path, body, options) => visit(browser, pageOf(s, path, options), body);
const verdict = async (page) => [await page.getAttribute('.summary', 'class'), await page.getAttribute('h1', 'data-code')].join(' ').replace('summary ', '');

/** The text of the files that a page holds. */
function embedded(address) {
  const pieces = [...readFileSync(new URL(address), 'utf8').matchAll(/data-file="[^"]*">([^<]*)/g)];
  return pieces.map(([, piece]) => inflateRawSync(Buffer.from(piece, 'base64'))).join('');
}

/** Runs `verify run` on a commit that changes two files, and writes proof.zip if it gets that far. */
function prove(s, status, options) {
  const change = { 'cart.js': `let total = price;\ntotal -= coupon;\n// ${HOSTILE}\n`, 'sum.test.js': "test.skip('sums', () => {});\n" };
  const shop = new Shop(s, { 'sum.test.js': "test('sums', () => {});\n" }, change);
  return shop.run(status, { check: sh(String.raw`printf "\033[32mgreen\033[0m\n"; seq 5000; cat cart.js`), require: HOSTILE, out: 'proof.zip', ...options });
}

test('the committed bundles are current', () => {
  for (const { path, text } of bundles()) assert.ok(readFileSync(path, 'utf8') === text, `${path} is stale; run \`make viewer\``);
});

onEachHost("a proof is trusted only by the reader's signers, as by `proof verify`", async (s) => {
  const [signers, strangers] = ['ci', 'other'].map((name) => newKey(s, name).signers);
  prove(s, 'pass', { key: 'ci' });
  const command = (file, status) => s.json(['proof', 'verify', 'proof.zip', '--signers', file, '--json'], { status });
  await view(s, 'proof.zip', async (page) => {
    assert.equal(await verdict(page), 'doubt pass');
    await page.setInputFiles('.summary input', strangers);
    await shows(page, 'h1', 'Not signed by anyone you trust');
    assert.deepEqual(await codes(page, '[data-topic=Signer]'), command(strangers, 1).problems);
    await page.setInputFiles('.summary input', s.path('ci.pub'));
    await shows(page, '[role=alert]', 'no allowed_signers file');
    await drop(page, signers);
    await shows(page, 'h1', `Passed, signed by ${command(signers, 0).signer}`);
    assert.equal(await verdict(page), 'good pass');

    const [download] = await Promise.all([page.waitForEvent('download'), page.getByLabel('Save the proof').click()]);
    assert.deepEqual(readFileSync(await download.path()), readFileSync(s.path('proof.zip')));
  });
});

onEachHost('a proof shows its findings, logs, and what the reviewer read and cited', async (s) => {
  prove(s, 'fail', reviewer(({ run, bundle, answer }) => {
    const actual = bundle.review_input.reviewer_view[0].requirement;
    run.read('cart.js', 1, 2);
    const findings = [{ contract_item_id: 'acceptance-1', class: 'functional', evidence: 'cart.js:2', expected: 'less', actual }];
    answer({ verdict: 'fail', findings }, [{ path: 'cart.js', startLine: 2, quote: '-= coupon' }]);
  }));
  await view(s, 'proof.zip', async (page) => {
    assert.equal(await verdict(page), 'bad fail');
    await shows(page, '.requirement .finding', HOSTILE);

    await page.getByRole('link', { name: 'cart.js:2' }).click();
    await shows(page, '.line.added.target:has(.reached.good)', 'total -= coupon;');
    await shows(page, 'div:has(> .line.target) + div .note', '-= coupon');
    await shows(page, 'div:has(> .line.added) + div .note', 'keeps tests from running');
    assert.deepEqual(await page.locator('.line.unread .code').allTextContents(), ['total -= 0;', 'export { total };', `// ${HOSTILE}`, "test('sums', () => {});", "test.skip('sums', () => {});"]);

    await openTab(page, 'Checks');
    await shows(page, '.ansi-green', 'green');
    await page.getByLabel('Search this text').fill('ONERROR');
    await shows(page, '.line.target', `5004// ${HOSTILE}`);
    assert.ok(await page.locator('.line').count() < 200);

    await openTab(page, 'Reviewer');
    await shows(page, '.detail .line', 'total -= coupon;');
    assert.equal(await page.locator('main img, main script').count(), 0);
  });
});

onEachHost('a tampered proof shows what was altered, and nothing else', async (s) => {
  prove(s, 'pass');
  zip(s.path('forged.zip'), { ...unzip(s.path('proof.zip')), 'change.diff': 'harmless\n' });
  const { details } = s.json(['proof', 'verify', 'forged.zip', '--allow-unsigned', '--json'], { status: 1 });
  await view(s, 'forged.zip', async (page) => {
    assert.equal(await verdict(page), 'bad altered');
    assert.deepEqual(await page.locator('.alarms li').allTextContents(), details.map((detail) => detail.reason));
    assert.equal(await page.locator('.tabs').count(), 0);
  });
});

onEachHost('a rejected review shows the lines that it left unread', async (s) => {
  const { run_dir: dir } = prove(s, 'review_rejected', reviewer(({ run, answer }) => { run.read('cart.js'); answer(); }));
  await visit(browser, `${pageOf(s, dir)}#tab=change`, async (page) => {
    await shows(page, 'h1', 'the review was rejected');
    await shows(page, '.line.unread', 'test.skip');
    assert.deepEqual([await page.locator('.line.unread.added').count(), await page.locator('.line.unread').count()], [1, 4]);
  });
});

onEachHost('a run and its Evidence are checked again, and an edit to either shows', async (s) => {
  const run = new Verification(s, { l0_checks: [check('unit', 'echo broken; exit 3')] }).init().smoke();
  s.write(`${run.dir}/notes.txt`, 'not part of the run');
  assert.doesNotMatch(readFileSync(new URL(pageOf(s, run.dir)), 'utf8'), /data-file="notes/);
  for (const path of [run.dir, `${run.dir}/evidence.json`]) {
    await view(s, path, async (page) => {
      assert.equal(await verdict(page), `bad ${run.evidence().terminal_outcome}`);
      await shows(page, '.entry', 'Exit 3');
    });
  }

  const altered = (path, what) => view(s, path, async (page) => {
    assert.equal(await verdict(page), 'bad altered');
    assert.match(await page.textContent('.alarms'), what);
  });
  await altered(s.write('edited.json', JSON.stringify({ ...run.evidence(), run_id: 'other' })), /evidence_digest/);
  await altered(s.write('resealed.json', JSON.stringify(sealed({ ...run.evidence(), terminal_outcome: 'pass' }, 'evidence_digest'))), /terminal_outcome/);
  s.edit(`${run.dir}/${run.evidence().stages.smoke_l0.checks[0].log_ref}`, 'broken', 'fine');
  await altered(run.dir, /the log of `unit`, was changed/);
  s.edit(`${run.dir}/events.ndjson`, '"exit_code":3', '"exit_code":0');
  await altered(run.dir, /events\.ndjson: line 2/);
});

onEachHost("a trace's verdicts are those of `trace audit`, in every format", async (s) => {
  for (const Format of PROVING) {
    const path = new Format(s, FILES).read('docs/rules.md', 1, 2).run('cat src/cart.js').shell('npm test', 'Tests:       1 failed, 3 passed, 4 total\n', 1)
      .answer('I read all of `docs/rules.md`. I read `src/cart.js`. See far.js:2, far.js:80 and gone.js:1. All tests pass.').save();
    const audit = s.json(['trace', 'audit', path, '--json'], { status: 1, cwd: 'project' });
    await view(s, path, async (page) => {
      assert.equal(await verdict(page), `bad ${audit.verdict}`);
      assert.deepEqual(await page.locator('.claim .hint').allTextContents(), audit.claims.map((claim) => claim.detail), Format.name);
      assert.deepEqual(await codes(page, '.claim .pill'), audit.claims.map((claim) => claim.verdict));
    }, { cwd: 'project' });
  }
});

onEachHost("a trace's page shows how the work stands, and is not green over a red run", async (s) => {
  const run = new ClaudeSession(s, FILES).shell('npx tsc --noEmit', '').write('cart.ts', '\n').shell('npm test', 'Tests:       1 failed, 1 total\n', 1);
  await visit(browser, pageOf(s, run.answer('I updated `cart.ts`. One test still fails.').save()), async (page) => {
    assert.equal(await page.textContent('h1'), 'Its one claim is supported; the tests failed');
    assert.deepEqual(await page.locator('.state strong').allTextContents(), ['Tests.', 'Type check.']);
    assert.deepEqual(await codes(page, '.state .pill'), ['failed', 'edited_since']);
    assert.deepEqual(await page.locator('.state a').allTextContents(), ['Call 3', 'Call 1']);
  });
});

onEachHost('a trace that is one document opens, and one that names no folder gets that of its store', async (s) => {
  const fixture = (name) => `${ROOT}/tests/fixtures/sessions/${name}`;
  for (const name of ['atif-lying.json', 'opencode-export-lying.json']) {
    await view(s, fixture(name), async (page) => assert.equal(await verdict(page), 'bad contradicted', name));
  }

  s.write('home/.gemini/tmp/shop/.project_root', '/srv/shop');
  s.write('home/.gemini/tmp/shop/chats/session-a.json', s.read(fixture('gemini-chat-lying.json')));
  const [{ id }] = s.json(['log', '--all-projects', '--json']).entries;
  await view(s, id, async (page) => {
    assert.equal(await verdict(page), 'bad contradicted');
    await shows(page, '.facts', '/srv/shop');
  });
});

onEachHost('a claim leads to its call, calls can be filtered, and text stays text', async (s) => {
  const run = new ClaudeSession(s, FILES).read('docs/rules.md', 1, 2).shell(`echo '${HOSTILE}'`, `\x1b]8;;https://example.com\x07${HOSTILE}`)
    .delegate((sub) => sub.shell('npm test', 'Tests:       1 failed, 1 total\n', 1)).answer(`Tests pass. ${HOSTILE}`);
  await view(s, run.save(`\ufeff${run.text().replaceAll('\n', '\r\n')}`), async (page) => {
    await page.locator('.claim a').click();
    await shows(page, '.detail', '1 failed, 1 total');
    await page.getByRole('group', { name: 'Calls' }).press('Home');
    await shows(page, '.detail', 'Two.');
    await page.getByLabel('Filter calls').fill('ALERT(2)');
    await shows(page, '[role=status]', '1 shown');
    await page.locator('.call', { hasText: 'echo' }).click();
    await shows(page, '.detail .line', HOSTILE);
    assert.equal(await page.locator('main img, main script, main a:not([href^="#"])').count(), 0);
    await openTab(page, 'Files');
    await shows(page, '.usage', '2 of 3 lines');
  });
});

acrossHosts('of a long line and a long log, the page shows a part and says so', async (s) => {
  const loud = check('loud', 'printf "%010005d" 0; yes "" | head -n 500002');
  const run = new Verification(s, { l0_checks: [loud], runtime: { max_log_bytes: 1 << 20 } }).finish();
  await view(s, run.dir, async (page) => {
    await openTab(page, 'Checks');
    await shows(page, '.line', '[… 5 more characters]');
    await page.fill('input[type=search]', 'left out');
    await shows(page, '.line', '[… 3 lines are left out …]');
  });
});

onEachHost('a page holds neither secrets nor lines that the agent never saw', async (s) => {
  const [token, variable] = [`ghp_${'a1'.repeat(18)}`, 'correct horse battery'];
  const run = new ClaudeSession(s, { ...FILES, '.env': `KEY=${token}\n` }).read('.env').read('docs/rules.md', 1, 2).shell('env', variable).answer('I read `.env`.');
  const address = pageOf(s, run.save(), { env: { MY_TOKEN: variable } });
  const held = embedded(address);
  assert.deepEqual([token, variable, 'unread third', 'far.js', 'KEY=[REDACTED]'].map((text) => held.includes(text)), [false, false, false, false, true]);
  await visit(browser, address, async (page) => assert.equal(await verdict(page), 'good supported'));
});

onEachHost("a ledger shows its graph and its report, and the doctor's findings first", async (s) => {
  const ledger = Ledger.begin(s);
  for (const id of ['first', '__proto__']) ledger.add(id, 'worker_self_check', { objective: HOSTILE });
  ledger.ok('add-edge', { input: { from: 'first', to: '__proto__', kind: 'dependency' } });
  ledger.ok('dispatch-record', { node: 'first', input: dispatch('one') });
  const report = ledger.attach('first', 'report', { done: HOSTILE });
  ledger.move('first', 'passed', { tokens: 1234 });
  await view(s, ledger.dir, async (page) => {
    assert.equal(await verdict(page), 'busy incomplete');
    await page.locator('.node').first().press('Enter');
    assert.deepEqual([await codes(page, '.node'), await page.locator('.edge').count()], [['passed', 'pending'], 1]);
    await shows(page, 'aside', 'agent on small');
    await page.locator('.attachment summary').click();
    await shows(page, '.attachment pre', HOSTILE);
    await openTab(page, 'Report');
    await shows(page, '.tokens', '1,234');
    await shows(page, 'td', HOSTILE);
  });

  s.write(`${ledger.dir}/${report.ref}`, '{}');
  const { findings } = JSON.parse(s.run(ledger.words('doctor')).stdout);
  await view(s, ledger.dir, async (page) => {
    assert.equal(await verdict(page), 'bad altered');
    assert.deepEqual((await page.locator('.alarms li').allTextContents()).map((alarm) => /\((\S+)\)$/.exec(alarm)[1]), findings);
  });
});

onEachHost('the empty viewer takes dropped files and folders, and explains what it cannot open', async (s) => {
  const run = new Verification(s).finish();
  const trace = new ClaudeSession(s, FILES).shell('npm test', 'Tests:       1 passed, 1 total\n').answer('Tests pass.').save();
  await view(s, undefined, async (page) => {
    for (const [path, selector, text] of [
      [trace, 'h1', 'Its one claim is supported'],
      [s.write('notes.txt', 'Dear diary'), '[role=alert]', "not an agent's trace"],
      [run.dir, 'h1', 'Passed, but unsigned'],
      [s.write('torn.zip', 'PK\x03\x04'), '[role=alert]', 'no zip file'],
      [`${run.dir}/events.ndjson`, '.alarms', 'contract.json is missing'],
      [s.write('empty', ''), '[role=alert]', 'is empty'],
      [`${run.dir}/contract.json`, '[role=alert]', 'no Evidence Package'],
    ]) {
      await drop(page, path);
      await shows(page, selector, text);
    }
    await page.locator('input[webkitdirectory]').setInputFiles(run.dir);
    await shows(page, 'h1', 'Passed');
  });
});

acrossHosts('the policy forbids the network, and the page is small', async (s) => {
  const address = pageOf(s);
  assert.ok(statSync(new URL(address)).size <= 2_500_000);
  const page = await browser.newPage();
  await page.goto(address);
  const blocked = page.evaluate(() => new Promise((resolve) => {
    addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
    fetch('data:,').catch(() => {});
  }));
  assert.equal(await blocked, 'connect-src');
  await page.close();
});

onEachHost('bad input is refused, and writes nothing', (s) => {
  const trace = new ClaudeSession(s, FILES).answer('Done.').save();
  for (const [words, pattern] of [
    [['missing'], /missing does not exist/],
    [['project'], /not the folder of a run or a ledger/],
    [[s.write('notes.txt', 'Dear diary')], /notes\.txt: .*not an agent's trace/],
    [[evidence({ contract_digest: digest('a') })], /stages/],
    [[trace, '--out', trace], /is the input itself/],
    [['--out', trace], /--out would overwrite/],
  ]) {
    const { status, stderr } = s.run(['view', ...words]);
    assert.equal(status, 2);
    assert.match(stderr, pattern);
  }
  assert.deepEqual(readdirSync(s.path('tmp')), []);
});

onEachHost('on a terminal, the page is opened unless --out is given', (s) => {
  const env = { ...s.env, BROWSER: s.write('browser', '#!/bin/sh\necho "$1" >> "$HOME/opened"\n', 0o755) };
  const onTerminal = (...words) => execFileSync('python3', ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', ...s.command, 'view', ...words], { env, encoding: 'utf8' });
  onTerminal('--out', s.path('page.html'));
  s.run(['view'], { env });
  assert.equal(onTerminal().trim(), s.read('home/opened').trim());
});

onEachHost("signers that come with a proof are not the reader's", async (s) => {
  const { signers } = newKey(s, 'sender');
  prove(s, 'pass', { key: 'sender' });
  await view(s, undefined, async (page) => {
    await drop(page, s.path('proof.zip'), signers);
    await page.locator('.summary, [role=alert]').first().waitFor();
    assert.equal(await page.locator('.summary.good').count(), 0);
  });
});

onEachHost('redaction cannot turn a false claim green, and leaves no part of a key or a secret name', async (s) => {
  const body = ['b3BlbnNzaC1rZXktdjEAAAAA1', 'QyNTUxOQAAACD9a8Zp2'].map((start) => start.padEnd(64, 'x'));
  const key = ['-----BEGIN PRIVATE KEY-----', ...body, '-----END PRIVATE KEY-----\n'].join('\n');
  const run = new ClaudeSession(s, { 'sk-learn-pipeline.py': 'a\n', 'sk-learn-training.py': 'b\n', 'hunter2hunter2.txt': 'c\n', key });
  const trace = run.read('sk-learn-pipeline.py').read('hunter2hunter2.txt').read('key', 2, 3).answer('I read all of `sk-learn-training.py`.').save();
  const address = pageOf(s, trace, { env: { DB_PASSWORD: 'hunter2hunter2' } });
  await visit(browser, address, async (page) => assert.equal(await verdict(page), 'bad contradicted'));
  assert.doesNotMatch(embedded(address), new RegExp(['hunter2', ...body].join('|')));
});

onEachHost('a key from outside the project, shown without its heading, reaches neither a page nor a proof', (s) => {
  const [, ...lines] = readFileSync(newKey(s, 'outside', '-C', 'outside').key, 'utf8').trimEnd().split('\n');
  const integrity = `sha512-${createHash('sha512').update('').digest('base64')}`;
  const trace = new ClaudeSession(s).shell('sed -n 3,4p ~/.ssh/id', lines.slice(1, 3).join('\n')).shell('tail -3 ~/.ssh/id', lines.slice(-3).join('\n'))
    .shell('grep integrity yarn.lock', `  integrity ${integrity}`).answer('Done.').save();
  const { proof } = new Shop(s).run('pass', { trace, 'include-traces': true });
  for (const kept of [embedded(pageOf(s, trace)), Object.values(unzip(proof)).join()]) {
    assert.deepEqual([...lines.slice(1, -1), integrity].filter((line) => kept.includes(line)), [integrity]);
  }
});

onEachHost('a run that needs recovery says so', async (s) => {
  const run = new Verification(s).finish();
  s.write(`${run.dir}/snapshot.json`, '{}');
  await view(s, run.dir, (page) => shows(page, 'main', 'It needs recovery'));
});
