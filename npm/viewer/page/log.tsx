// A log, an output or an attachment: colours, search, and a link to each line.
import type { ComponentChildren } from 'preact';
import { useCallback, useState } from 'preact/hooks';
import type { TextKey } from '../worker/main';
import type { Span } from '../worker/text';
import { type Engine, useWorkerQuery } from './engine';
import { List } from './list';
import { Empty, Icon, formatCount } from './widgets';
import { type Place, link } from './place';

/** A long text. Give it a `key`, so that a search does not outlive its text. */
export function Log({ text, place, children }: { text: TextKey; place: Place; children?: ComponentChildren }) {
  const [query, setQuery] = useState('');
  const [step, setStep] = useState(0);
  const { value: count, error } = useWorkerQuery((engine) => engine.lineCount(text), [text]);
  const { value: matches } = useWorkerQuery(
    (engine) => (query ? engine.search(text, query) : undefined),
    [text, query],
  );
  const rows = useCallback((engine: Engine, from: number, to: number) => engine.lines(text, from, to), [text]);
  const matchIndex = matches?.length ? ((step % matches.length) + matches.length) % matches.length : 0;
  const target = matches?.[matchIndex] ?? (place.line && place.line - 1);
  return (
    <div class="log">
      <div class="toolbar">
        <div class="grow">{children}</div>
        {matches && (
          <span class="hint" role="status">
            {matches.length ? `${formatCount(matchIndex + 1)} of ${formatCount(matches.length)}` : 'No match'}
          </span>
        )}
        <input
          type="search"
          placeholder="Search"
          aria-label="Search this text"
          value={query}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setStep(0);
          }}
          onKeyDown={(event) => event.key === 'Enter' && setStep(step + (event.shiftKey ? -1 : 1))}
        />
        <button
          class="square"
          aria-label="Previous match"
          disabled={!matches?.length}
          onClick={() => setStep(step - 1)}
        >
          <Icon name="up" />
        </button>
        <button class="square" aria-label="Next match" disabled={!matches?.length} onClick={() => setStep(step + 1)}>
          <Icon name="down" />
        </button>
      </div>
      {error || count === 0 ? (
        <Empty>{error ?? 'There is no output.'}</Empty>
      ) : (
        <List label="Lines" count={count ?? 0} rowHeight={20} rows={rows} target={target} align="center">
          {({ number, spans }, index) => (
            <div class={index === target ? 'line target' : 'line'}>
              <a class="number" tabIndex={-1} href={link({ ...place, line: index + 1 })}>
                {number}
              </a>
              <span class="code">{highlighted(spans, query)}</span>
            </div>
          )}
        </List>
      )}
    </div>
  );
}

function highlighted(spans: Span[], query: string) {
  const pattern = new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
  const marked = (text: string) =>
    text.split(pattern).map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part));
  return spans.map(({ text, classes }, index) => (
    <span key={index} class={classes}>
      {query ? marked(text) : text}
    </span>
  ));
}
