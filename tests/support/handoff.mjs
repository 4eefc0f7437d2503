// A handoff of a few documents, and agents that play back a trace.
import { randomUUID } from 'node:crypto';
import { examples } from './manual.mjs';
import { assertFits } from './schemas.mjs';
import { ClaudeStream, nativeBlock } from './traces.mjs';

export const [DESIGN, GLOSSARY, NEEDS] = ['docs/design.md', 'docs/glossary.md', 'docs/requirements.md'];
export const FILES = {
  [DESIGN]: '# Design\nCoupons never expire.\n',
  [GLOSSARY]: 'A coupon lowers the total.\n',
  [NEEDS]: '# Needs\nA coupon lasts 30 days.\n',
  'docs/old-design.md': '# Older\n',
  'docs/plan.md': 'After old-design.md:\n- [x] build it\n- [ ] ship it\n',
  'archive/secret.md': 'old-design.md\n',
  'tools/publish.sh': 'mkdir -p published && cp "$1" published/\n',
  'selection.json': JSON.stringify({ requirements: NEEDS, design: 'docs/old-design.md' }),
};

export const entry = (id, quote = 'never expire', path = DESIGN) => ({
  id, conclusion: 'They disagree', target: { path, startLine: 2, quote }, source: { path: NEEDS, startLine: 2, quote: '30 days', role: 'requirement' },
});

/** The manual's task, on a small project. */
export class Handoff {
  constructor(s) {
    this.s = s;
    for (const [path, text] of Object.entries(FILES)) s.write(`project/${path}`, text);
    s.write('task.toml', examples('docs/handoffs.md', 'toml')[0].replace('"shop"', '"project"'));
  }

  /** The flags of an agent that reads `paths`, does `also` and gives that answer. */
  agent(answer, { paths = [DESIGN, GLOSSARY, NEEDS], session = randomUUID(), also = 'true' } = {}) {
    const run = paths.reduce((so, path) => so.read(path), new ClaudeStream(this.s)).answer(answer);
    run.events[0].session_id = session;
    this.s.write(`${session}.jsonl`, run.text());
    return ['--agent-command', `sh -c 'cat > ../prompt.md; cat ../${session}.jsonl; ${also}'`];
  }

  reviewer(changes, options) {
    return this.agent(JSON.stringify({ verdict: 'Revise', findings: [entry('F1')], checkedFacts: [entry('C1')], unread: [], ...changes }), options);
  }

  preflight({ gate = 'satisfied', ...options } = {}) {
    const inputChecks = [DESIGN, GLOSSARY, NEEDS].map((path) => ({ path, status: options.paths?.includes(path) === false ? 'not_read' : 'full' }));
    return this.agent(`It is a draft.\n${nativeBlock({ inputChecks, gates: [{ id: 'sources-allow-it', status: gate }] })}`, options);
  }

  words(command, ...more) { return ['handoff', command, 'task.toml', '--out-dir', 'out', ...more]; }

  /** Runs a command that must exit with `status`. Returns its report, with the `codes` of its problems. */
  run(status, command, ...more) {
    const report = this.s.json(this.words(command, '--json', ...more), { status });
    assertFits('handoff-report', report);
    return { ...report, codes: report.problems.map((problem) => problem.code) };
  }

  /** Like `run`, in an out-dir of its own, and with the digest that it asks for. */
  authorized(status, command, agent) {
    return this.run(status, command, ...agent, '--authorize', this.run(4, command).authorization, '--out-dir', randomUUID());
  }

  inventory() { return this.s.json(['trace', 'inventory', '--project-root', 'project']); }
}

export const previous = (round) => ['--previous', `out/round-${round}/report.json`];
