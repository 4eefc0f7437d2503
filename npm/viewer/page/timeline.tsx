// Every call of a trace, to be filtered, and the chosen one with its output.
import { useCallback, useMemo, useState } from 'preact/hooks';
import type { CallKind, Filter, TraceView } from '../generated/models';
import { type Engine, useAnswer } from './engine';
import { List } from './list';
import { Log } from './log';
import { Empty, Icon, Pill, figure } from './parts';
import { type Place, link, moveTo } from './place';
import type { Locate } from './trace';

const KINDS: Record<CallKind, string> = { read: 'Reads', search: 'Searches', write: 'Writes', shell: 'Commands', other: 'Other' };
const MAX_TARGET_LENGTH = 20_000;

export function Timeline({ body, place, at }: { body: TraceView; place: Place; at: Locate }) {
  const [filter, setFilter] = useState<Filter>({ text: '', kind: null, onlyUnsuccessful: false });
  const { value: found } = useAnswer((engine) => engine.findCalls(filter), [filter]);
  const rows = useCallback((engine: Engine, from: number, to: number) => engine.calls([...(found?.subarray(from, to) ?? [])]), [found]);
  const chosen = place.call === undefined ? found?.[0] : place.call - 1;
  const target = useMemo(() => (chosen === undefined ? undefined : found?.indexOf(chosen)), [found, chosen]);
  const placeOf = (call: number) => at('timeline', call + 1);
  return (
    <div class="card pane">
      <div class="toolbar wrapping">
        <input
          type="search" class="wide" placeholder="Filter calls and their output" aria-label="Filter calls" value={filter.text}
          onInput={(event) => setFilter({ ...filter, text: event.currentTarget.value })}
        />
        <div class="chips grow">
          {body.kinds.map(([kind, count]) => (
            <button key={kind} class={`kind-${kind}`} aria-pressed={filter.kind === kind} onClick={() => setFilter({ ...filter, kind: filter.kind === kind ? null : kind })}>
              <Icon name={kind} />{KINDS[kind]}<span class="count">{figure(count)}</span>
            </button>
          ))}
          <button class="bad" aria-pressed={filter.onlyUnsuccessful} onClick={() => setFilter({ ...filter, onlyUnsuccessful: !filter.onlyUnsuccessful })}>
            <Icon name="bad" />Unsuccessful
          </button>
        </div>
        <span class="hint" role="status">{found && `${figure(found.length)} shown`}</span>
      </div>
      <Overview marks={body.overview} chosen={chosen} href={(call) => link(placeOf(call))} />
      <div class="split even">
        <div class="side">
          {found?.length === 0 ? <Empty>No call to show.</Empty> : (
            <List label="Calls" count={found?.length ?? 0} rowHeight={34} rows={rows} target={target} onMove={(row) => moveTo(placeOf(found?.[row] ?? 0))}>
              {({ index, kind, tool, target: subject, status, subagent }) => (
                <a class={subagent ? 'entry call nested' : 'entry call'} tabIndex={-1} href={link(placeOf(index))} aria-current={index === chosen ? 'true' : undefined}>
                  <span class="ordinal">{index + 1}</span>
                  <span class={`tool kind-${kind}`}><Icon name={kind} /><span class="clipped">{tool}</span></span>
                  <code class="grow clipped">{subject.slice(0, 300)}</code>
                  {status.tone !== 'good' && <Pill badge={status} />}
                </a>
              )}
            </List>
          )}
        </div>
        {chosen !== undefined && <Call index={chosen} place={{ ...placeOf(chosen), line: place.line }} />}
      </div>
    </div>
  );
}

/** The whole run at a glance. The list does the same for a keyboard. */
function Overview({ marks, chosen = 0, href }: { marks: TraceView['overview']; chosen?: number; href: (call: number) => string }) {
  const current = marks.findLast((mark) => mark.call <= chosen) ?? marks[0];
  return (
    <div class="strip" aria-hidden="true">
      {marks.map((mark) => (
        <a key={mark.call} class={`${mark.succeeded ? `kind-${mark.kind}` : 'bad'}${mark === current ? ' current' : ''}`} tabIndex={-1} href={href(mark.call)} title={`Call ${mark.call + 1}`} />
      ))}
    </div>
  );
}

function Call({ index, place }: { index: number; place: Place }) {
  const { value, isFresh } = useAnswer((engine) => engine.calls([index]), [index]);
  const call = value?.[0];
  if (!call) return <Empty>{isFresh && 'The trace has no such call.'}</Empty>;
  return (
    <div class="detail">
      <header>
        <div class="row">
          <h3>{call.tool}</h3>
          <span class="grow hint">Call {figure(call.index + 1)}, at line {figure(call.line)} of the trace{call.subagent && `, by sub-agent ${call.subagent}`}</span>
          <Pill badge={call.status} />
        </div>
        {call.target && <pre tabIndex={0}>{call.target.slice(0, MAX_TARGET_LENGTH)}{call.target.length > MAX_TARGET_LENGTH && ' […]'}</pre>}
      </header>
      <Log key={call.index} text={call.index} place={place}><span class="hint">Output</span></Log>
    </div>
  );
}
