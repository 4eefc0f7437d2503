// The diff: what the reviewer read of it, what it cites, and the notices.
import { useMemo } from 'preact/hooks';
import { MAX_LINE_LENGTH, clip } from '../clip';
import type { DiffLine, FileDiff, Note, VerificationView } from '../generated/models';
import { List } from './list';
import { Dot, Empty, Icon, Pill, classes } from './widgets';
import { type Place, link } from './place';

const SIGNS: Record<string, string> = { '+': 'added', '-': 'removed' };

/** `item` and `line` count from 1, as in the address. A file's heading has no line. */
type Row = { item: number; line?: number } & ({ file: FileDiff } | { diff: DiffLine } | { note: Note });

export const noteLink = ({ file, row }: Note) =>
  link({ tab: 'change', item: (file ?? 0) + 1, line: row === null ? undefined : row + 1 });

export function Change({ files, body, place }: { files: FileDiff[]; body: VerificationView; place: Place }) {
  const rows = useMemo(() => diffRows(files, [...body.notices, ...body.citations]), [body]);
  const target = useMemo(
    () => rows.findIndex((row) => row.item === place.item && row.line === place.line),
    [rows, place],
  );
  if (files.length === 0) return <Empty>No file’s content was changed.</Empty>;
  return (
    <div class="card split">
      <div class="side">
        <List label="Changed files" count={files.length} rowHeight={38} rows={files}>
          {(file, index) => (
            <a
              class="entry"
              href={link({ tab: 'change', item: index + 1 })}
              aria-current={index + 1 === place.item ? 'true' : undefined}
            >
              {file.reading && <Dot badge={file.reading} />}
              <code class="grow clipped" title={file.path}>
                {file.path}
              </code>
              <LineCounts file={file} />
            </a>
          )}
        </List>
      </div>
      <div class="log">
        {files.some((file) => file.reading) && (
          <div class="toolbar legend">
            <span>
              <ReadMark read /> reached the reviewer
            </span>
            <span>
              <ReadMark read={false} /> did not
            </span>
          </div>
        )}
        <List
          label="Diff"
          count={rows.length}
          rowHeight={20}
          rows={rows}
          target={target}
          align={place.line ? 'center' : 'start'}
        >
          {(row, index) => <DiffRow row={row} isTarget={index === target} />}
        </List>
      </div>
    </div>
  );
}

function diffRows(files: FileDiff[], notes: Note[]): Row[] {
  const placed = Map.groupBy(notes, (note) => `${note.file}:${note.row}`);
  return files.flatMap((file, index) => {
    const item = index + 1;
    const notesAt = (row: number | null) => (placed.get(`${index}:${row}`) ?? []).map((note) => ({ item: 0, note }));
    return [
      { item, file },
      ...notesAt(null),
      ...file.lines.flatMap((diff, row) => [{ item, line: row + 1, diff }, ...notesAt(row)]),
    ];
  });
}

function DiffRow({ row, isTarget }: { row: Row; isTarget: boolean }) {
  if ('file' in row) {
    const { path, reading } = row.file;
    return (
      <h3 class="file">
        <code class="grow">{path}</code>
        {reading && <Pill badge={reading} />}
      </h3>
    );
  }
  if ('note' in row) {
    const { badge, text } = row.note;
    return (
      <p class={`note ${badge.tone}`}>
        <strong>{badge.label}</strong>
        <span class="prose">{text}</span>
      </p>
    );
  }
  return <Line line={row.diff} href={link({ tab: 'change', item: row.item, line: row.line })} isTarget={isTarget} />;
}

function Line({
  line: { sign, number, text, read, startsHunk },
  href,
  isTarget,
}: {
  line: DiffLine;
  href: string;
  isTarget: boolean;
}) {
  return (
    <>
      {startsHunk && <div class="gap" role="separator" />}
      <div class={classes('line', SIGNS[sign], read === false && 'unread', isTarget && 'target')}>
        <span class="gutter">{read !== null && <ReadMark read={read} />}</span>
        <a class="number" tabIndex={-1} href={href}>
          {number}
        </a>
        <span class="sign">{sign}</span>
        <span class="code">{clip(text, MAX_LINE_LENGTH)}</span>
      </div>
    </>
  );
}

function ReadMark({ read }: { read: boolean }) {
  const label = read ? 'Read by the reviewer' : 'Not read by the reviewer';
  return (
    <span class={`reached ${read ? 'good' : 'doubt'}`} role="img" aria-label={label} title={label}>
      <Icon name={read ? 'read' : 'doubt'} />
    </span>
  );
}

function LineCounts({ file }: { file: FileDiff }) {
  const count = (sign: string) => file.lines.reduce((sum, line) => sum + Number(line.sign === sign), 0);
  return (
    <span class="tally">
      <span class="good">+{count('+')}</span> <span class="bad">−{count('-')}</span>
    </span>
  );
}
