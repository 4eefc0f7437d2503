// A trace: the state of its work, its claims, its calls and its files.
import { useMemo, useState } from 'preact/hooks';
import { clip } from '../clip';
import type { ClaimView, FileView, StateView, TraceView } from '../generated/models';
import { useWorkerQuery } from './engine';
import { List } from './list';
import { Dot, Empty, Pill, Section, type Tab, Tabs } from './widgets';
import { type TracePlaceMaker, type Place, link } from './place';
import { Timeline } from './timeline';

const MAX_ANSWER_LENGTH = 50_000;

export function TraceTabs({ body, place }: { body: TraceView; place: Place }) {
  return (
    <TraceParts body={body} place={place} current={place.tab} first="claims" at={(tab, call) => ({ tab, call })} />
  );
}

/** A trace that is a member of a proof. */
export function InnerTrace({ name, place, first }: { name: string; place: Place; first: string }) {
  const { value, error } = useWorkerQuery((engine) => engine.openTrace(name), [name]);
  if (value?.body?.type !== 'trace')
    return (
      <div class="card pane">
        <Empty>{error ?? 'Reading the trace…'}</Empty>
      </div>
    );
  return (
    <TraceParts
      body={value.body}
      place={place}
      current={place.part}
      first={first}
      at={(part, call) => ({ tab: place.tab, part, call })}
    />
  );
}

interface TracePartsProps {
  body: TraceView;
  place: Place;
  current?: string;
  first: string;
  at: TracePlaceMaker;
}

function TraceParts({ body, place, current, first, at }: TracePartsProps) {
  const calls = body.kinds.reduce((sum, [, count]) => sum + count, 0);
  const tabs: Tab[] = [
    {
      id: 'claims',
      label: 'Claims',
      count: body.claims.length,
      content: () => <ClaimsAndAnswer body={body} at={at} />,
    },
    { id: 'timeline', label: 'Timeline', count: calls, content: () => <Timeline body={body} place={place} at={at} /> },
    { id: 'files', label: 'Files', count: body.files.length, content: () => <Files files={body.files} at={at} /> },
  ];
  return (
    <Tabs
      tabs={tabs.toSorted((a, b) => Number(b.id === first) - Number(a.id === first))}
      current={current}
      href={(tab) => link(at(tab))}
    />
  );
}

function ClaimsAndAnswer({ body: { state, claims, answer }, at }: { body: TraceView; at: TracePlaceMaker }) {
  return (
    <div class="columns">
      <div>
        {state.length > 0 && (
          <Section title="How the work stands">
            <WorkState state={state} at={at} />
          </Section>
        )}
        <Section title="What it claimed, and what the trace shows">
          <Claims claims={claims} at={at} />
        </Section>
      </div>
      <Section title="Its last answer">
        {answer ? (
          <p class="card padded prose">{withCode(clip(answer, MAX_ANSWER_LENGTH))}</p>
        ) : (
          <Empty>The run stops without an answer.</Empty>
        )}
      </Section>
    </div>
  );
}

function WorkState({ state, at }: { state: StateView[]; at: TracePlaceMaker }) {
  return (
    <ul class="card rows">
      {state.map(({ topic, standing, detail, remarks, command, call }) => (
        <li key={topic} class="row state">
          <Dot badge={standing} />
          <div class="grow">
            <p class="prose">
              <strong>{topic}.</strong> {withCode(detail)}
            </p>
            {remarks.map((remark) => (
              <p key={remark} class="hint">
                {remark}
              </p>
            ))}
            <DecidingCalls command={command} calls={[call]} at={at} />
          </div>
          <Pill badge={standing} />
        </li>
      ))}
    </ul>
  );
}

export function Claims({ claims, at }: { claims: ClaimView[]; at?: TracePlaceMaker }) {
  if (claims.length === 0) return <Empty>It claims nothing about checks, commits or files.</Empty>;
  return (
    <ul class="card rows">
      {claims.map(({ topic, text, verdict, detail, command, calls }, index) => (
        <li key={index} class="row claim">
          <Dot badge={verdict} />
          <div class="grow">
            <p class="prose">
              {topic && `${topic}: `}
              <q>{withCode(text)}</q>
            </p>
            <p class="hint">{detail}</p>
            <DecidingCalls command={command} calls={calls} at={at} />
          </div>
          <Pill badge={verdict} />
        </li>
      ))}
    </ul>
  );
}

/** The command that decides, and links to the last few calls that show it. */
function DecidingCalls({ command, calls, at }: { command: string | null; calls: number[]; at?: TracePlaceMaker }) {
  return (
    <p class="links">
      {command && (
        <code class="command clipped" title={command}>
          {command}
        </code>
      )}
      {at &&
        calls.slice(-5).map((call) => (
          <a key={call} href={link(at('timeline', call + 1))}>
            Call {call + 1}
          </a>
        ))}
    </p>
  );
}

/** Sets what stands between backticks as code. No other markup is followed. */
function withCode(text: string) {
  return text.split(/(?<!`)`([^`\n]+)`/).map((part, index) =>
    index % 2 ? (
      <code key={index} class="inline">
        {part}
      </code>
    ) : (
      part
    ),
  );
}

function Files({ files, at }: { files: FileView[]; at: TracePlaceMaker }) {
  const [query, setQuery] = useState('');
  const shown = useMemo(
    () => files.filter((file) => file.path.toLowerCase().includes(query.toLowerCase())),
    [files, query],
  );
  return (
    <div class="card pane">
      <div class="toolbar">
        <span class="grow hint">The lines that are proven to have reached the model</span>
        <input
          type="search"
          placeholder="Filter"
          aria-label="Filter by path"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </div>
      {shown.length === 0 ? (
        <Empty>No file to show.</Empty>
      ) : (
        <List label="Files" count={shown.length} rowHeight={40} rows={shown}>
          {(file) => (
            <a class="entry usage" href={file.call === null ? undefined : link(at('timeline', file.call + 1))}>
              <span class="path">
                <code class="clipped" title={file.path}>
                  {file.path}
                </code>
                {file.written && <span class="pill busy">Written</span>}
              </span>
              <LinesRead file={file} />
              <span class="hint">{file.summary}</span>
            </a>
          )}
        </List>
      )}
    </div>
  );
}

/** A bar whose end is unknown fades out. */
function LinesRead({ file: { read, length } }: { file: FileView }) {
  const end = length ?? (read.at(-1)?.[1] ?? 1) * 1.25;
  const label = `Lines ${
    read
      .slice(0, 20)
      .map(([from, to]) => (from === to ? from : `${from}–${to}`))
      .join(', ') || 'none'
  }`;
  return (
    <svg
      class={length === null && read.length > 0 ? 'bar open' : 'bar'}
      viewBox={`0 0 ${Math.max(end, 1)} 1`}
      preserveAspectRatio="none"
      role="img"
    >
      <title>{label}</title>
      <path
        d={read.map(([from, to]) => `M${from - 1} 0h${Math.max(to - from + 1, end / 300)}v1H${from - 1}z`).join('')}
      />
    </svg>
  );
}
