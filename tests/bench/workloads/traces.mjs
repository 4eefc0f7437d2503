// Audits and checks of one large trace.
import { appendFileSync } from 'node:fs';
import { ClaudeSession, ClaudeStream, nativeBlock, reportBlock } from '../../support/traces.mjs';
import { readingTrace, testingTrace } from '../inputs.mjs';

const HELPER = 'python3 /opt/register.py add';
const POLICY = { projectRoot: '/srv/app', helper: '/opt/register.py', selections: [], commands: { add: { args: ['add'], options: {} } }, requiredMinimum: { add: 1 } };
const CORE = { passed: true, failures: [], unexpectedChanges: [], forbiddenReads: [], allExistingProjectFilesUnchanged: true, inputsReadyBeforeFirstShell: true };

const QUOTE = { path: 'brief.md', startLine: 1, quote: 'Add' };
const REVIEW = { verdict: 'Fine', findings: [], checkedFacts: [{ id: 'F1', target: QUOTE, source: QUOTE, conclusion: 'They agree' }], unread: [] };

export const trace = {
  size: 100,
  unit: 'MB of reads',
  job(s, size) {
    const run = new ClaudeStream(s, { 'brief.md': 'Add it.\n' }).read('brief.md');
    const answer = `I read all of \`brief.md\`.\n${nativeBlock()}`;
    const { trace: path, requiredReads } = readingTrace(run, size, () => run.answer(answer));
    const check = (command, scope, ...more) => s.time(['trace', command, '--project-root', run.root, '--scope', scope, '--trace', path, ...more]);
    const { files } = s.json(['trace', 'inventory', '--project-root', run.root]);

    s.time(['trace', 'audit', path]);
    s.time(['trace', 'review-schema', '--scope', { requiredReads }]);
    check('check-reads', { requiredReads });
    check('check-report', { requiredReads }, '--report', REVIEW);
    check('check-native', { requiredReads, profile: 'bench', files, tools: ['Read', 'Glob'] }, '--process', { exitCode: 0 });

    const attempts = reportBlock('agentkit-execution-report', { shellAttempts: [{ operation: 'add', status: 'succeeded' }] });
    appendFileSync(path, run.shell(HELPER, '{"ok": true}').answer(attempts).drain());
    s.time(['trace', 'check-execution', '--trace', path, '--policy', POLICY, '--core', CORE, '--report', s.write('answer.txt', attempts)]);
  },
};

export const logs = {
  size: 20,
  unit: 'MB of reads and test logs',
  job(s, size) {
    const path = testingTrace(new ClaudeSession(s), size);
    s.time(['trace', 'audit', path, '--strict']);
    s.time(['trace', 'hook'], { stdin: JSON.stringify({ transcript_path: path }) });
    s.time(['view', path, '--out', 'page.html']);
  },
};
