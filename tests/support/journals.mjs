// Journals that no command of this build wrote.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { sealed } from './scratch.mjs';

export const readEvents = (s, dir) => s.read(dir, 'events.ndjson').trim().split('\n').map((line) => JSON.parse(line));

/** Writes `events` as a journal, each sealed and chained to the one before. */
function writeEvents(s, dir, events) {
  let previous = null;
  const lines = events.map((event) => {
    const chained = sealed({ ...event, previous_event_digest: previous }, 'event_digest');
    previous = chained.event_digest;
    return `${JSON.stringify(chained)}\n`;
  });
  s.write(join(dir, 'events.ndjson'), lines.join(''));
}

/** Writes a journal as the original does: every event holds the whole state. */
export function writeSnapshots(s, dir, snapshots) {
  writeEvents(s, dir, snapshots.map((snapshot, revision) => ({ schema_version: 1, revision, kind: 'any', recorded_at: snapshot.updated_at, snapshot })));
  s.write(join(dir, 'snapshot.json'), JSON.stringify(snapshots.at(-1)));
}

/** Lets `edit` change a journal's first event, and deletes the cache, which the next write makes anew. */
export function editFirstEvent(s, dir, edit) {
  const events = readEvents(s, dir);
  edit(events[0]);
  writeEvents(s, dir, events);
  rmSync(s.path(dir, 'snapshot.json'));
}
