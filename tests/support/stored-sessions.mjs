// Sessions in the folders where the agents keep them.
import { utimesSync } from 'node:fs';

const HOUR_MS = 3_600_000;

const STORES = {
  'claude-code-session': (cwd) => `home/.claude/projects/${cwd.replaceAll(/[^\da-z]/gi, '-')}`,
  'codex-session': () => 'home/.codex/sessions/2026/03/01',
};

/** Stores `text` as the session `name` of the recording's agent and folder, last written that long ago. Returns its path. */
export function store(run, name, hoursAgo, text = run.text()) {
  const path = run.scratch.write(`${STORES[run.constructor.format](run.cwd)}/${name}.jsonl`, text);
  const time = new Date(Date.now() - hoursAgo * HOUR_MS);
  utimesSync(path, time, time);
  return path;
}

/** Makes `prompt` the first thing that the user said in a Claude Code session, on that branch. */
export function asked(run, prompt, gitBranch = 'main') {
  Object.assign(run.events.at(-1), { gitBranch }).message.content = prompt;
  return run;
}
