// Loops under both providers, each timed after that many failed rounds.
import { Loop } from '../../support/loop.mjs';
import { times } from '../../support/scratch.mjs';
import { reflectionOn } from '../inputs.mjs';

export const loop = {
  size: 5,
  unit: 'rounds',
  job(s, size) {
    const limits = ['--max-iterations', `${size + 2}`, '--consecutive-identical-signature', `${size + 2}`];
    const wrongSums = times(size, (index) => `5${'0'.repeat(index)}`);
    const embedded = new Loop(s, { human_gate: 'release' });
    s.timing(() => embedded.init(...limits));
    for (const sum of wrongSums) embedded.round(sum);
    s.timing(() => {
      embedded.do('next');
      embedded.round(4);
      embedded.do('human-gate', '--decision', 'approved');
      for (const command of ['status', 'inspect', 'convergence-report', 'validate', 'doctor']) embedded.do(command);
      const [reflection, proposal] = reflectionOn(s, embedded.dir, 'embedded-1.json');
      const [{ ref }] = embedded.do('record-reflection', '--input', reflection).reflection_refs;
      embedded.do('propose-improvement', '--reflection', ref, '--input', proposal);
    });

    const verified = new Loop(s, { id: 'verified', provider: 'verify-agent-output', artifact: embedded.artifact }).init(...limits);
    const fail = (run, sum) => {
      verified.commit({ 'sum.txt': `${sum}\n` });
      return verified.open(run);
    };
    for (const [run, sum] of wrongSums.entries()) fail(`run-${run}`, sum).do('record-evidence', '--evidence', verified.evidence(`run-${run}`));
    const evidence = fail('aborted', 6).evidence('last');
    s.timing(() => {
      verified.do('record-verification-abort', '--run-id', 'aborted', '--code', 'stale_precondition', '--diagnostics-ref', 'log');
      verified.do('resume', '--verification-run-id', 'last');
      verified.do('record-evidence', '--evidence', evidence);
      verified.do('stop', '--reason', 'It is enough');
      s.output(['loop', 'adopt-root', '--state-root', 'state']);
    });
  },
};
