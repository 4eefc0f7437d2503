// Every call of a trace, to be filtered, and the chosen one with its output.
import { useCallback, useMemo, useState } from 'preact/hooks';
import { clip } from '../clip';
import type { CallKind, CallRow, CallFilter, TraceView } from '../generated/models';
import { type Engine, useWorkerQuery } from './engine';
import { List } from './list';
import { Log } from './log';
import { Empty, Icon, Pill, classes, formatCount } from './widgets';
import { type TracePlaceMaker, type Place, link, moveTo } from './place';

const KINDS: Record<CallKind, string> = {
  read: 'Reads',
  search: 'Searches',
  write: 'Writes',
  shell: 'Commands',
  other: 'Other',
};
const MAX_TARGET_LENGTH = 20_000;

export function Timeline({ body, place, at }: { body: TraceView; place: Place; at: TracePlaceMaker }) {
  const [filter, setFilter] = useState<CallFilter>({ text: '', kind: null, onlyUnsuccessful: false });
  const { value: found } = useWorkerQuery((engine) => engine.findCalls(filter), [filter]);
  const rows = useCallback(
    (engine: Engine, from: number, to: number) => engine.calls([...(found?.subarray(from, to) ?? [])]),
    [found],
  );
  const chosen = place.call === undefined ? found?.[0] : place.call - 1;
  const target = useMemo(() => (chosen === undefined ? undefined : found?.indexOf(chosen)), [found, chosen]);
  const placeOf = (call: number) => at('timeline', call + 1);
  const choose = (row: number) => moveTo(placeOf(found?.[row] ?? 0));
  return (
    <div class="card pane">
      <Filters filter={filter} kinds={body.kinds} matches={found?.length} onChange={setFilter} />
      <OverviewStrip marks={body.overview} chosen={chosen} href={(call) => link(placeOf(call))} />
      <div class="split even">
        <div class="side">
          {found?.length === 0 ? (
            <Empty>No call to show.</Empty>
          ) : (
            <List label="Calls" count={found?.length ?? 0} rowHeight={34} rows={rows} target={target} onMove={choose}>
              {(call) => <Entry call={call} href={link(placeOf(call.index))} isChosen={call.index === chosen} />}
            </List>
          )}
        </div>
        {chosen !== undefined && <Call index={chosen} place={{ ...placeOf(chosen), line: place.line }} />}
      </div>
    </div>
  );
}

interface FiltersProps {
  filter: CallFilter;
  kinds: TraceView['kinds'];
  matches?: number;
  onChange: (filter: CallFilter) => void;
}

function Filters({ filter, kinds, matches, onChange }: FiltersProps) {
  const change = (part: Partial<CallFilter>) => onChange({ ...filter, ...part });
  const toggle = (kind: CallKind) => change({ kind: filter.kind === kind ? null : kind });
  return (
    <div class="toolbar wrapping">
      <input
        type="search"
        class="wide"
        placeholder="Filter calls and their output"
        aria-label="Filter calls"
        value={filter.text}
        onInput={(event) => change({ text: event.currentTarget.value })}
      />
      <div class="chips grow">
        {kinds.map(([kind, count]) => (
          <button key={kind} class={`kind-${kind}`} aria-pressed={filter.kind === kind} onClick={() => toggle(kind)}>
            <Icon name={kind} />
            {KINDS[kind]}
            <span class="count">{formatCount(count)}</span>
          </button>
        ))}
        <button
          class="bad"
          aria-pressed={filter.onlyUnsuccessful}
          onClick={() => change({ onlyUnsuccessful: !filter.onlyUnsuccessful })}
        >
          <Icon name="bad" />
          Unsuccessful
        </button>
      </div>
      <span class="hint" role="status">
        {matches !== undefined && `${formatCount(matches)} shown`}
      </span>
    </div>
  );
}

function Entry({
  call: { index, kind, tool, target, status, subagent },
  href,
  isChosen,
}: {
  call: CallRow;
  href: string;
  isChosen: boolean;
}) {
  return (
    <a
      class={classes('entry call', subagent !== null && 'nested')}
      tabIndex={-1}
      href={href}
      aria-current={isChosen ? 'true' : undefined}
    >
      <span class="ordinal">{index + 1}</span>
      <span class={`tool kind-${kind}`}>
        <Icon name={kind} />
        <span class="clipped">{tool}</span>
      </span>
      <code class="grow clipped">{target.slice(0, 300)}</code>
      {status.tone !== 'good' && <Pill badge={status} />}
    </a>
  );
}

/** The whole run at a glance. The list does the same for a keyboard. */
function OverviewStrip({
  marks,
  chosen = 0,
  href,
}: {
  marks: TraceView['overview'];
  chosen?: number;
  href: (call: number) => string;
}) {
  const current = marks.findLast((mark) => mark.call <= chosen) ?? marks[0];
  return (
    <div class="strip" aria-hidden="true">
      {marks.map((mark) => (
        <a
          key={mark.call}
          class={classes(mark.succeeded ? `kind-${mark.kind}` : 'bad', mark === current && 'current')}
          tabIndex={-1}
          href={href(mark.call)}
          title={`Call ${mark.call + 1}`}
        />
      ))}
    </div>
  );
}

function Call({ index, place }: { index: number; place: Place }) {
  const { value, isFresh } = useWorkerQuery((engine) => engine.calls([index]), [index]);
  const call = value?.[0];
  if (!call) return <Empty>{isFresh && 'The trace has no such call.'}</Empty>;
  return (
    <div class="detail">
      <header>
        <div class="row">
          <h3>{call.tool}</h3>
          <span class="grow hint">
            Call {formatCount(call.index + 1)}, at line {formatCount(call.line)} of the trace
            {call.subagent && `, by sub-agent ${call.subagent}`}
          </span>
          <Pill badge={call.status} />
        </div>
        {call.target && <pre tabIndex={0}>{clip(call.target, MAX_TARGET_LENGTH)}</pre>}
      </header>
      <Log key={call.index} text={call.index} place={place}>
        <span class="hint">Output</span>
      </Log>
    </div>
  );
}
