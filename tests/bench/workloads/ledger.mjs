// Every command of the ledger, on one that has that many finished nodes.
import { dispatch, ledgerContract, node } from '../../support/ledger.mjs';
import { flags, READS_THE_DIFF, reviewer, Shop } from '../../support/proving.mjs';
import { times } from '../../support/scratch.mjs';
import { below, source } from '../inputs.mjs';

const LEDGER = ['--ledger', 'state/ledgers/job'];

export const ledger = {
  size: 50,
  unit: 'finished nodes',
  job(s, size) {
    const finished = times(size, (index) => ({ id: `n${index}`, objective: 'Work', after: index > 0 ? [`n${below(index)}`] : [] }));
    const open = Object.entries({ plain: 'worker_self_check', rechecked: 'controller_recheck', verified: 'independent_evidence' });
    const nodes = [...finished, ...open.map(([id, verification]) => ({ id, objective: 'Work', verification }))];
    const plan = { objective: 'Add', repository: new Shop(s).dir, acceptance: { adds: 'The sum is 4' }, nodes };
    s.time(['ledger', 'plan', plan, '--state-root', 'state', '--ledger-id', 'job']);
    for (const { id } of finished) {
      s.output(['ledger', 'start', id, '--worker', 'agent', ...LEDGER]);
      s.output(['ledger', 'done', id, '--report', { did: source(1) }, ...LEDGER]);
    }
    everyday(s);
    for (const group of [['ledger'], ['orchestrate', 'ledger']]) protocol(s, group);
    for (const command of ['report', 'close']) s.time(['ledger', command, ...LEDGER]);
    s.time(['view', LEDGER[1], '--out', 'page.html']);
  },
};

function everyday(s) {
  const time = (...words) => s.time(['ledger', ...words, ...LEDGER]);
  time('next');
  time('start', 'plain', '--worker', 'agent');
  time('fail', 'plain', '--reason', 'It is wrong');
  time('retry', 'plain', '--kind', 'implementation_defect', '--worker', 'agent');
  for (const id of ['plain.2', 'rechecked']) time('done', id, '--report', { did: id });
  time('recheck', 'rechecked');
  time('adopt', { nodes: [{ node_id: 'scan', objective: 'Scan', role: 'scout', outputs: ['Nothing odd'], state: 'passed' }] });

  const { run_dir: run } = s.json(['verify', 'run', '--workdir', 'shop', '--node', 'verified', '--check', 'true', '--json', ...LEDGER], { status: 4 });
  s.output(['verify', 'run', '--resume', run, ...flags(reviewer(READS_THE_DIFF))]);
  time('record', 'verified', '--run', run);
}

/** Both groups have these commands. `id` names what this one adds. */
function protocol(s, group) {
  const [id] = group;
  const time = (command, ...more) => s.time([...group, command, ...LEDGER, ...more]);
  s.time([...group, 'init', '--contract', ledgerContract(s), '--state-root', 'state/other']);
  time('add-node', '--input', node(id));
  time('add-edge', '--input', { from: 'n0', to: id, kind: 'dependency' });
  time('dispatch-record', '--node', id, '--input', dispatch(id));
  time('attach', '--node', id, '--type', 'report', '--input', { did: id });
  time('update', '--node', id, '--input', { state: 'passed' });
  time('batch-init', '--input', { batch_id: id, loop_ids: ['loop'] });
  time('batch-record', '--batch', id, '--input', { loop_id: 'loop', state: 'completed' });
  for (const command of ['batch-status', 'batch-fuse']) time(command, '--batch', id);
  time('record-reflection', '--input', { classification: 'tool_gap', observation: 'Slow' });
  const { reflection_id: reflection } = JSON.parse(time('status')).reflection_refs.at(-1);
  time('propose-improvement', '--reflection', reflection, '--input', { proposed_change: 'Cache' });
  for (const command of ['inspect', 'doctor', 'rebuild']) time(command);
}
