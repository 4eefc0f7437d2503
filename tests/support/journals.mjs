// Stored state that no command of this installation wrote.
import { join } from 'node:path';
import { sealed } from './sandbox.mjs';

/** Writes a journal as the original does: every event holds the whole state. */
export function writeSnapshots(s, dir, snapshots) {
  let previous = null;
  const lines = snapshots.map((snapshot, revision) => {
    const event = sealed({ schema_version: 1, revision, kind: 'any', recorded_at: snapshot.updated_at, previous_event_digest: previous, snapshot }, 'event_digest');
    previous = event.event_digest;
    return `${JSON.stringify(event)}\n`;
  });
  s.write(join(dir, 'events.ndjson'), lines.join(''));
  s.write(join(dir, 'snapshot.json'), JSON.stringify(snapshots.at(-1)));
}
