// No command takes the place of something that the user would miss.
import { symlinkSync } from 'node:fs';
import { flags, judged, lendingMarks, newKey, NO_REVIEWER, quoted, READS_THE_DIFF, reviewer, sh, Shop, zip } from './support/proving.mjs';
import { assert, onEachHost, times, until } from './support/scratch.mjs';
import { ClaudeStream } from './support/traces.mjs';

onEachHost('--out replaces an empty file or an earlier output of its kind, and nothing else', (s) => {
  const shop = new Shop(s);
  const { run_dir: finished } = shop.run('pass');
  const { run_dir: waiting } = shop.run('awaiting_review', NO_REVIEWER);
  const writers = {
    'a.zip': (out) => shop.words({ out }),
    'b.zip': (out) => ['proof', 'export', '--run', finished, '--out', out],
    'bundle.json': (out) => ['verify', 'review-bundle', '--run', waiting, '--out', out],
    'page.html': (out) => ['view', '--out', out],
  };
  s.write('index.html', '<!doctype html>\n<title>Shop</title>\n');
  s.write('package.json', '{}');
  zip(s.path('photos.zip'), { 'cat.txt': 'meow' });
  symlinkSync('/dev/null', s.path('link'));
  const precious = ['shop/cart.js', 'index.html', 'package.json', 'photos.zip', 'link'];
  const before = precious.map((name) => s.read(name));

  for (const [own, words] of Object.entries(writers)) {
    s.write(own, '');
    s.output(words(own));
    s.output(words(own));
    for (const name of precious) {
      const { status, stderr } = s.run(words(name));
      assert.deepEqual([status, /--out would overwrite/.test(stderr)], [2, true], `${own} over ${name}: ${stderr}`);
    }
  }
  assert.deepEqual(precious.map((name) => s.read(name)), before);
});

onEachHost('a file that appears at --out while the run lasts is kept', (s) => {
  const out = s.path('marks/notes.md');
  new Shop(s, lendingMarks(s)).refused('invalid_input', /proof export.*would overwrite/, { out, check: sh(`echo mine > ${quoted(out)}`) });
  assert.equal(s.read(out), 'mine\n');
});

onEachHost('--resume writes the proof where it was asked for, and never without its signature', (s) => {
  const { key, signers } = newKey(s, 'ci');
  const { run_dir: resume } = new Shop(s).run('awaiting_review', { key, out: 'signed.zip', ...NO_REVIEWER });
  const words = (more) => ['verify', 'run', ...flags({ resume, json: true, ...reviewer(READS_THE_DIFF), ...more })];
  s.refused(words(), 'invalid_input', /give --key again/);
  assert.equal(s.json(words({ key }), { cwd: 'home' }).proof, s.path('signed.zip'));
  judged(s, ['verify', 'signed.zip', '--signers', signers], []);
});

onEachHost('--resume does not forget the audit of an interrupted run', async (s) => {
  const [started, go] = [s.path('marks/started'), s.path('marks/go')];
  const trace = new ClaudeStream(s).answer('All tests pass.').save();
  const check = sh(`test -e ${quoted(go)} || { touch ${quoted(started)}; sleep 60; }`);
  const { child, ended } = s.start(new Shop(s, lendingMarks(s)).words({ check, trace }));
  await until(() => s.exists(started));
  child.kill('SIGINT');
  await ended;
  s.write(go, '');
  const resume = ['verify', 'run', '--resume', s.json(['verify', 'checkouts', '--json'])[0].run_id, '--json'];
  s.refused(resume, 'invalid_input', /give --trace again/);
  assert.equal(s.json([...resume, '--trace', trace]).audits.length, 1);
});

onEachHost('proofs that are attached at once are all kept', async (s) => {
  const shop = new Shop(s);
  const proofs = times(8, (index) => {
    shop.commit({ 'count.txt': `${index}\n` });
    return shop.run('fail', { check: 'false' }).proof;
  });
  const exits = await Promise.all(proofs.map((proof) => s.start(['proof', 'attach', proof, '--workdir', 'shop']).ended));
  assert.deepEqual(exits, times(8, () => 0));
  assert.equal(shop.git('notes', '--ref', 'agentkit', 'list').split('\n').length, 8);
});

onEachHost('a signed pass is not replaced by accident, and what is replaced can be had back', (s) => {
  const [shop, { key, signers }] = [new Shop(s), newKey(s, 'ci')];
  const attach = (proof, ...more) => ['proof', 'attach', proof, '--workdir', 'shop', ...more];
  const gate = (problems) => judged(s, ['gate', '--workdir', 'shop', '--signers', signers], problems);
  const first = shop.run('pass', { key }).proof;
  for (const _ of ['once', 'again']) assert.equal(s.json(attach(first, '--json')).replaced, null);

  const failure = shop.run('fail', { key, check: 'false' }).proof;
  s.complains(attach(shop.run('pass').proof), 2, /signature that this one lacks; give --replace/);
  s.complains(attach(shop.run('pass', { key: newKey(s, 'other').key }).proof), 2, /signature that this one lacks/);
  s.complains(attach(failure), 2, /a signed pass.*--replace/);
  gate([]);

  assert.equal(s.json(attach(failure, '--replace', '--json')).replaced, shop.git('hash-object', first));
  gate(['not_passed']);
  assert.ok(s.output(attach(first)).includes(`git cat-file blob ${shop.git('hash-object', failure)}`));
});
