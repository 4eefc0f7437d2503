// The commands that take a few documents, or nothing.
import { contract as aContract } from '../../support/contract.mjs';
import { entry, Handoff, previous } from '../../support/handoff.mjs';
import { orchestrationExamples } from '../../support/manual.mjs';
import { sha256, times } from '../../support/scratch.mjs';
import { files, reflectionOn, source } from '../inputs.mjs';
import { COMMANDS } from '../stage.mjs';

const digest = sha256('log');

export const installation = {
  job(s) {
    s.written = ['.claude'];
    for (const command of COMMANDS.filter((name) => name.endsWith('capabilities'))) s.time(command.split(' '));
    for (const words of [['doctor'], ['docs', 'verify', 'verification-protocol'], ['completions', 'bash'], ['setup', 'claude']]) s.time(words);
    s.time(['worktree'], { status: 127 });
  },
};

export const host = {
  job(s) {
    const [[descriptor, event], [policy]] = ['The host cache', 'Model routing'].map(orchestrationExamples);
    const time = (...words) => s.time(['host', ...words, '--host', 'claude-code', '--config-dir', 'state']);
    for (const command of ['refresh', 'status']) time('cache', command, '--observed', descriptor);
    time('cache', 'observe', '--event', event);
    s.write('state/hosts/claude-code.json', JSON.stringify(policy));
    time('model-policy', '--tier', 'small', '--selection-reason', 'It is easy', '--available-model', 'quick-1', '--available-effort', 'low');
  },
};

export const gates = {
  job(s) {
    const time = (...words) => JSON.parse(s.time(['orchestrate', ...words]));
    const request = { schema_version: 1, artifact_digest: digest, lens: 'api', decision_impact: 'ship', kind: 'primary', smoke_passed: true, estimated_input_tokens: 9 };
    time('review-budget', 'evaluate', '--policy', orchestrationExamples('The review budget')[0], '--history', [], '--request', request);

    const worker = { schema_version: 1, host: 'host', worker_profile: 'Reader', capability_fingerprint: digest, binding: 'session:1' };
    const span = { observed_at: new Date().toISOString(), expires_at: new Date(Date.now() + 3_600_000).toISOString() };
    const effective = { ...worker, ...span, outcomes: { 'worker.read': 'allowed' }, evidence_refs: [{ type: 'probe', id: 'probe', digest }] };
    time('preflight', 'normalize', '--input', effective);
    time('preflight', 'check', '--requirements', { ...worker, required: ['worker.read'] }, '--effective', effective);

    s.write('state/worker.log', 'log');
    const [reflection, proposal] = reflectionOn(s, 'state', 'worker.log');
    const { ref } = time('reflection', 'record', '--state-root', 'state', '--input', { ...reflection, contract_digest: digest });
    time('reflection', 'propose', '--state-root', 'state', '--reflection', ref, '--input', proposal);
  },
};

export const contract = {
  size: 1000,
  unit: 'items',
  job(s, size) {
    const acceptance = times(size, (index) => ({ contract_item_id: `item-${index}`, requirement: `Do ${source(2)}` }));
    const large = aContract({ acceptance });
    for (const command of ['normalize', 'validate', 'digest', 'review-view']) s.time(['contract', command, '--input', large]);
    s.time(['contract', 'diff', '--left', large, '--right', aContract({ acceptance: acceptance.slice(1) })]);
    s.time(['contract', 'project', '--input', large, '--items', times(Math.ceil(size / 2), (index) => `item-${index * 2}`).join(',')]);
    s.time(['verify', 'digest', '--kind', 'contract', '--input', large]);
  },
};

export const handoff = {
  size: 500,
  unit: 'files',
  job(s, size) {
    s.written = ['out', 'project/published', 'project/selection.json'];
    for (const [path, text] of Object.entries(files(size))) s.write(`project/${path}`, text);
    const task = new Handoff(s);
    const authorized = (command, ...more) => s.time(task.words(command, ...more, '--authorize', task.run(4, command, ...more).authorization));
    s.time(task.words('review', ...task.reviewer()));
    s.time(task.words('recheck', ...previous(1), ...task.reviewer()));
    task.run(1, 'review', '--out-dir', 'misquoted', ...task.reviewer({ findings: [entry('F1', 'always expire')] }));
    const answer = { verdict: 'Revise', findings: [entry('F1')], checkedFacts: [entry('C1')], unread: [] };
    authorized('correct', '--previous', 'misquoted/round-1/report.json', '--answer', answer);
    for (const command of ['act', 'reselect']) authorized(command, ...task.preflight());
  },
};
