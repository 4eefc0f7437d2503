// The log of many sessions, at first and from its cache.
import { times } from '../../support/scratch.mjs';
import { store } from '../../support/stored-sessions.mjs';
import { ClaudeSession } from '../../support/traces.mjs';
import { conversation } from '../inputs.mjs';

function storeSessions(s, count) {
  const run = new ClaudeSession(s);
  const texts = times(10, () => conversation(run, 1));
  times(count, (index) => store(run, `session-${index}`, index, texts[index % texts.length]));
}

export const log = {
  size: 100,
  unit: 'sessions of 1 MB, at first',
  job(s, size) {
    storeSessions(s, size);
    s.time(['log'], { cwd: 'project' });
  },
};

export const cachedLog = {
  size: 100,
  unit: 'sessions of 1 MB, from the cache',
  job(s, size) {
    storeSessions(s, size);
    s.output(['log'], { cwd: 'project' });
    s.time(['log'], { cwd: 'project' });
  },
};
