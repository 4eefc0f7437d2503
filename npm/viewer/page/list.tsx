// A list that draws only the rows in view, and fetches them only then.
import { Virtualizer, elementScroll, observeElementOffset, observeElementRect } from '@tanstack/virtual-core';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';
import { type Engine, useWorkerQuery } from './engine';

const PAGE_ROWS = 100;

interface Props<T> {
  label: string;
  count: number;
  /** What a row is likely to measure. */
  rowHeight: number;
  /** The rows themselves, or how to ask the worker for some. Give a new function only when they change. */
  rows: T[] | ((engine: Engine, from: number, to: number) => Promise<(T | null)[]>);
  /** The row that is kept in view. */
  target?: number;
  align?: 'auto' | 'start' | 'center';
  /** Makes the arrow keys move the target. */
  onMove?: (index: number) => void;
  children: (row: T, index: number) => ComponentChildren;
}

export function List<T>({ label, count, rowHeight, rows, target, align = 'auto', onMove, children }: Props<T>) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer(scroller, count, rowHeight);
  const items = virtualizer.getVirtualItems();
  const from = Math.floor((items[0]?.index ?? 0) / PAGE_ROWS) * PAGE_ROWS;
  const to = Math.ceil(((items.at(-1)?.index ?? 0) + 1) / PAGE_ROWS) * PAGE_ROWS;
  const { value: page } = useWorkerQuery(
    (engine) => (Array.isArray(rows) ? undefined : rows(engine, from, to).then((fetched) => ({ from, fetched }))),
    [rows, from, to],
  );
  const rowAt = (index: number) => (Array.isArray(rows) ? rows[index] : page?.fetched[index - page.from]);

  useLayoutEffect(() => {
    if (target !== undefined && target >= 0 && target < count) virtualizer.scrollToIndex(target, { align });
  }, [target, count]);

  function onKeyDown(event: KeyboardEvent) {
    const next = { ArrowDown: (target ?? -1) + 1, ArrowUp: (target ?? 1) - 1, Home: 0, End: count - 1 }[event.key];
    if (!onMove || next === undefined || count === 0) return;
    event.preventDefault();
    scroller.current?.focus();
    onMove(Math.max(0, Math.min(count - 1, next)));
  }

  return (
    <div class="list" ref={scroller} tabIndex={0} role="group" aria-label={label} onKeyDown={onKeyDown}>
      <div style={{ height: `${virtualizer.getTotalSize()}px` }}>
        <div style={{ transform: `translateY(${items[0]?.start ?? 0}px)` }}>
          {items.map(({ index }) => {
            const row = rowAt(index);
            return (
              <div
                key={index}
                data-index={index}
                ref={virtualizer.measureElement}
                style={{ minHeight: `${rowHeight}px` }}
              >
                {row && children(row, index)}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

function useVirtualizer(scroller: { current: HTMLDivElement | null }, count: number, rowHeight: number) {
  const [, redraw] = useReducer<number, unknown>((turn) => turn + 1, 0);
  const options = {
    count,
    overscan: 12,
    estimateSize: () => rowHeight,
    getScrollElement: () => scroller.current,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: redraw,
  };
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, HTMLDivElement>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), []);
  useLayoutEffect(() => virtualizer._willUpdate());
  return virtualizer;
}
