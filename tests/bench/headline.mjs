// Five jobs in node starts: multiples of `node -e 0`, which is timed after each sample so that both see the same noise.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { contract } from '../support/contract.mjs';
import { dispatch, Ledger, node } from '../support/ledger.mjs';
import { costsOf } from '../support/meter.mjs';
import { assert, HOSTS, times } from '../support/scratch.mjs';
import { ClaudeStream } from '../support/traces.mjs';
import { check, fixedSum, Verification } from '../support/verification.mjs';
import { files, readingTrace, settle } from './inputs.mjs';
import { duration, median, rounded, row, table } from './report.mjs';
import { onStage } from './stage.mjs';

export async function headline() {
  table('Workload', Object.keys(HOSTS).map((host) => `${host}, in node starts`));
  for (const job of [smallCommand, verification, (s) => ledgerWrite(s, 50), (s) => ledgerWrite(s, 500), checkReads]) await onStage(job);
}

function smallCommand(s) {
  const file = s.write('contract.json', JSON.stringify(contract()));
  compare(s, '`contract validate`', 31, () => () => s.output(['contract', 'validate', '--input', file]));
}

function verification(s) {
  s.commit('repo', files(2000));
  const [artifact, checks] = [fixedSum(s), ['lint', 'types', 'unit'].map((id) => check(id, ':'))];
  settle(s, 'repo');
  compare(s, 'Six commands of a verification: three empty checks, 2,000 files', 9, (id) => {
    const run = new Verification(s, { id, artifact, l0_checks: checks });
    return () => {
      s.output(run.init().smoke().words('review-bundle'));
      assert.equal(s.json(run.record().final().words('validate')).valid, true);
    };
  });
}

/** Each node was added, dispatched, given a report and passed. */
function ledgerWrite(s, size) {
  const ledger = Ledger.begin(s);
  const quietly = (command, flags) => s.output(ledger.words(command, flags).slice(1));
  for (const id of times(size, (index) => `n${index}`)) {
    quietly('add-node', { input: node(id) });
    quietly('dispatch-record', { node: id, input: dispatch(id) });
    quietly('attach', { node: id, type: 'report', input: { summary: id } });
    quietly('update', { node: id, input: { state: 'passed' } });
  }
  const journal = Math.round(statSync(s.path(ledger.dir, 'events.ndjson')).size / 1024);
  compare(s, `One write to a ledger of ${size} finished nodes (a journal of ${journal} KB)`, 9, (id) => {
    const words = ledger.words('add-node', { input: s.write('node.json', JSON.stringify(node(id))) });
    return () => s.output(words);
  });
}

function checkReads(s) {
  const run = new ClaudeStream(s);
  const { trace, requiredReads } = readingTrace(run, 100, () => run.answer('Done.'));
  const words = ['trace', 'check-reads', '--project-root', run.root, '--scope', s.write('scope.json', JSON.stringify({ requiredReads })), '--trace', trace];
  compare(s, '`trace check-reads` on 100 MB', 3, () => () => s.output(words));
}

/** Prints a row. `prepare` gets a new id, and returns what is to be timed. Memory is taken from one more run. */
function compare(s, title, rounds, prepare) {
  const nodeStart = () => median(times(3, () => elapsed(() => spawnSync(process.execPath, ['-e', '0'], { env: s.env }))));
  row(title, Object.entries(HOSTS).map(([name, host]) => s.on(host, () => {
    const peak = Math.max(...costsOf(s, prepare(name)).map(({ mb }) => mb));
    const pairs = times(rounds, (round) => [elapsed(prepare(`${name}-${round}`)), nodeStart()]);
    const [time, starts] = [median(pairs.map(([ms]) => ms)), median(pairs.map(([ms, unit]) => ms / unit))];
    return `${rounded(starts, 3)} (${duration(time)}, ${Math.round(peak)} MB)`;
  })));
}

function elapsed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}
