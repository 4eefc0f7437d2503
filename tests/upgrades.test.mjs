// Work that an earlier release left open is finished by this build. Work of a protocol that it lacks is only audited.
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { editFirstEvent, readEvents } from './support/journals.mjs';
import { Loop } from './support/loop.mjs';
import { flags, lendingMarks, quoted, READS_THE_DIFF, reviewer, sh, Shop } from './support/proving.mjs';
import { assert, onEachHost, ROOT, sealed, sha256, until } from './support/scratch.mjs';
import { check, Verification } from './support/verification.mjs';

/** Unpacks the open work, and returns the Artifact Ref of its repository's last commit. */
function unpack(s) {
  cpSync(s.path(ROOT, 'tests/fixtures/19705e0-open'), s.dir, { recursive: true });
  s.git('.', 'clone', '-q', 'repository.bundle', 'repo');
  return s.readJson('verify/runs/initialized/artifact.json');
}

/** Takes over a stored run or loop. It froze another machine's folder and shell, so it gets those of this one. */
function takeOver(s, work) {
  const here = new Verification(s, { id: `here-${work.id}`, artifact: work.artifact }).init().status();
  editFirstEvent(s, work.dir, ({ snapshot }) => Object.assign(snapshot, { workdir: here.workdir, executable_identities: here.executable_identities }));
  return Object.assign(work, { contract: s.readJson(work.dir, 'contract.json'), profile: s.readJson(work.dir, 'profile.json') });
}

const installedDigest = (s, ...tool) => s.json([...tool, 'capabilities']).content_digest;

onEachHost('a run of the last release is finished from each of its steps, and its Evidence says so', (s) => {
  const artifact = unpack(s);
  for (const [id, finish] of [
    ['initialized', (run) => run.smoke().record().final()],
    ['smoke-passed', (run) => run.record().final()],
    ['review-recorded', (run) => run.final()],
  ]) {
    const run = takeOver(s, new Verification(s, { id, artifact, stateRoot: 'verify' }));
    const began = run.status();
    run.nonce = began.review_challenge_nonce;

    const { terminal_outcome: outcome, provenance } = finish(run).evidence();
    assert.deepEqual([outcome, provenance.skill, provenance.limitations], ['pass', began.skill_provenance, ['continued_by_another_build']], id);
    assert.equal(readEvents(s, run.dir).at(-1).continued_by, installedDigest(s, 'verify'));
    const { healthy, skill_drift: hasDrifted } = s.json(run.words('doctor'));
    assert.deepEqual({ healthy, hasDrifted }, { healthy: true, hasDrifted: false });
  }
});

onEachHost('a loop of the last release is finished, or stopped', (s) => {
  const artifact = unpack(s);
  s.json(['loop', 'adopt-root', '--state-root', 'loop']);
  const loopNamed = (id) => takeOver(s, new Loop(s, { id, artifact, stateRoot: 'loop' }));

  const waiting = loopNamed('awaiting-review');
  waiting.nonce = waiting.do('status').current_iteration.review_challenge_nonce;
  assert.equal(s.json(waiting.reviewing()).state, 'completed');

  const failed = loopNamed('after-a-failure');
  cpSync(failed.dir, s.path('copy'), { recursive: true });
  assert.equal(failed.do('stop').state, 'stopped');
  rmSync(failed.dir, { recursive: true });
  cpSync(s.path('copy'), failed.dir, { recursive: true });
  failed.open('third').do('run-embedded-l0');
  assert.equal(s.json(failed.reviewing()).state, 'completed');
});

onEachHost('no pass rests on a check that another build passed and this one would not', (s) => {
  const artifact = unpack(s);
  const showFailure = ({ dir }, [{ log_ref: log }]) => s.write(s.path(dir, log), '=== 1 failed, 2 passed in 0.1s ===\n');
  const objection = /another build passed the check `.*`, and this one would not: its output shows a failure/;

  const checks = [check('early', 'echo fine', { stage: 'smoke' }), check('late', 'true', { stage: 'final' })];
  const run = new Verification(s, { artifact, l0_checks: checks }).init().smoke().record();
  editFirstEvent(s, run.dir, ({ snapshot }) => Object.assign(snapshot.skill_provenance, { content_digest: sha256('another build') }));
  showFailure(run, run.status().stages.smoke_l0.checks);
  s.refused(run.words('run-final'), 'stale_precondition', objection);
  assert.deepEqual([run.status().status, s.exists(s.path(run.dir, 'evidence.json'))], ['aborted', false]);

  s.json(['loop', 'adopt-root', '--state-root', 'loop']);
  const loop = takeOver(s, new Loop(s, { id: 'awaiting-review', artifact, stateRoot: 'loop' }));
  const iteration = loop.do('status').current_iteration;
  loop.nonce = iteration.review_challenge_nonce;
  showFailure(loop, iteration.embedded_l0.checks);
  s.refused(loop.reviewing(), 'stale_precondition', objection);
  assert.equal(loop.do('status').state, 'stopped');
});

onEachHost('a review that older rules accepted counts only if today\'s accept it too', async (s) => {
  const shop = new Shop(s, lendingMarks(s));

  /** Leaves a run of an older build, stopped in its final check. */
  async function stoppedAfterReview(name) {
    const [first, second, resumed] = ['first', 'second', 'resumed'].map((mark) => quoted(s.path(`marks/${name}-${mark}`)));
    const waitsOnce = `if test -e ${resumed}; then true; elif test -e ${first}; then touch ${second}; sleep 60; else touch ${first}; fi`;
    const { child, ended } = s.start(shop.words({ check: sh(waitsOnce), 'state-root': name }));
    await until(() => s.exists(`marks/${name}-second`));
    child.kill('SIGINT');
    await ended;
    s.write(`marks/${name}-resumed`, '');

    const dir = s.path(name, 'runs', readdirSync(s.path(name, 'runs'))[0]);
    editFirstEvent(s, dir, ({ snapshot }) => Object.assign(snapshot.skill_provenance, { content_digest: sha256('another build') }));
    s.write(s.path(dir, 'observations.json'), JSON.stringify({ ...s.readJson(dir, 'observations.json'), rules_version: 1 }));
    return dir;
  }

  assert.equal(s.json(['verify', 'run', '--resume', await stoppedAfterReview('read'), '--json']).status, 'pass');

  const unread = await stoppedAfterReview('unread');
  s.edit(s.path(unread, 'traces', readdirSync(s.path(unread, 'traces'))[0]), 'total -= coupon', 'total -= nothing');
  s.refused(['verify', 'run', '--resume', unread, '--json'], 'stale_precondition', /another build accepted the review, and this one would not/);
});

onEachHost('a ledger of the last release is finished, with a verification under its contract', (s) => {
  const { base_sha: base } = unpack(s);
  s.write('report.md', 'It is tidy.\n');

  s.json(['ledger', 'done', 'tidy', '--report', 'report.md', '--ledger', 'ledger', '--json']);
  s.json(['verify', 'run', ...flags({ node: 'sum', ledger: 'ledger', workdir: 'repo', base, check: 'grep 4 sum.txt', ...reviewer(READS_THE_DIFF), json: true })]);
  s.json(['ledger', 'close', '--ledger', 'ledger', '--json']);

  const { lifecycle, skill_drift: hasDrifted } = s.json(['ledger', 'status', '--ledger', 'ledger']);
  assert.deepEqual([lifecycle.state, hasDrifted], ['closed', false]);
  assert.deepEqual(s.json(['ledger', 'doctor', '--ledger', 'ledger']).findings, []);
});

onEachHost('a sealed contract begins work if it is of the last release, or names a supported protocol', (s) => {
  const run = new Verification(s, { artifact: unpack(s) });
  const released = s.readJson('verify/runs/initialized/contract.json');
  const sealedFor = (changes) => sealed({ ...released, skill_set: [{ ...released.skill_set[0], ...changes }] }, 'contract_digest');
  const isTaken = (contract) => s.run(Object.assign(run, { contract }).starting('preflight')).status === 0;
  const { state_protocol: current } = s.json(['verify', 'capabilities']);
  const otherBuild = sha256('another build');

  assert.equal(isTaken(sealedFor({ content_digest: otherBuild })), false);
  assert.equal(isTaken(sealedFor({ content_digest: otherBuild, state_protocol: current + 1 })), false);
  assert.equal(isTaken(sealedFor({ content_digest: otherBuild, state_protocol: current })), true);
  assert.equal(isTaken(released), true);

  // One build does all of this run, so nothing marks it as continued.
  assert.deepEqual(run.finish().evidence().provenance.limitations, []);
  assert.deepEqual(readEvents(s, run.dir).filter((event) => 'continued_by' in event), []);
});

onEachHost('a ledger of a later protocol is not continued, and `next` says so, but it can be given up', (s) => {
  unpack(s);
  editFirstEvent(s, 'ledger', (event) => Object.assign(event, { state_protocol: 99 }));
  const { content_digest: digest } = s.json(['ledger', 'status', '--ledger', 'ledger']).skill_provenance;
  const namesTheBuild = new RegExp(`skill_drift: .*orchestrate-subagents 1.1.0, content digest ${digest}.*state_protocol 99`);

  s.complains(['ledger', 'fail', 'tidy', '--reason', 'stuck', '--ledger', 'ledger'], 2, namesTheBuild);
  s.complains(['ledger', 'next', '--ledger', 'ledger'], 2, namesTheBuild);
  s.json(['ledger', 'close', '--abandon', '--reason', 'Too new', '--ledger', 'ledger', '--json']);
  assert.match(s.output(['ledger', 'next', '--ledger', 'ledger']), /abandoned/);
});
