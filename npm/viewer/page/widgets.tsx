// The small pieces that every view is built from.
import { Component, type ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Badge, Fact } from '../generated/models';
import { errorMessage } from './engine';

const ICONS = {
  good: 'M5.5 12.5l4.5 4.5 8.5-9.5',
  bad: 'M7 7l10 10M17 7L7 17',
  doubt: 'M12 6v7.5M12 17.5v.1',
  busy: 'M12 6.5V12l4 2.5',
  plain: 'M7.5 12h9',
  shield: 'M12 3l8 2.7v6c0 4.5-3.4 7.8-8 9.3-4.6-1.5-8-4.8-8-9.3v-6zM8.5 12l2.5 2.5 4.5-5',
  open: 'M3 18V6h6l2 2.5h10V18z',
  save: 'M12 4v11M7.5 10.5L12 15l4.5-4.5M5 19.5h14',
  theme: 'M20 14.5A8.5 8.5 0 019.5 4 8.5 8.5 0 1020 14.5z',
  read: 'M2.5 12S6 5.5 12 5.5 21.5 12 21.5 12 18 18.5 12 18.5 2.5 12 2.5 12zM12 9.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5z',
  search: 'M10.5 4a6.5 6.5 0 100 13 6.5 6.5 0 000-13zM15.5 15.5L20 20',
  write: 'M4 20l1-4.5L16.5 4 20 7.5 8.5 19z',
  shell: 'M5 7l5 5-5 5M12.5 17.5H19',
  other: 'M12 4l8 8-8 8-8-8z',
  up: 'M6 15l6-6 6 6',
  down: 'M6 9l6 6 6-6',
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

/** A badge's sign without its words, which are there for a screen reader and on hover. */
export function Dot({ badge }: { badge: Badge }) {
  return (
    <span class={`dot ${badge.tone}`} role="img" aria-label={badge.label} title={badge.label}>
      <Icon name={badge.tone} />
    </span>
  );
}

export function Pill({ badge }: { badge: Badge }) {
  return (
    <span class={`pill ${badge.tone}`} data-code={badge.code}>
      {badge.label}
    </span>
  );
}

export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl class="facts">
      {facts.map(({ label, value, short }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            {short === null ? (
              value
            ) : (
              <details class="id">
                <summary title={value}>{short}</summary>
                <code>{value}</code>
              </details>
            )}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Section({ title, hint, children }: { title: string; hint?: string; children: ComponentChildren }) {
  return (
    <section class="section">
      <h2>{title}</h2>
      {hint && <p class="hint">{hint}</p>}
      {children}
    </section>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export interface Tab {
  id: string;
  label: string;
  count?: number;
  content: () => ComponentChildren;
}

/** Shows the tab `current`, or else the first. One that the address names is scrolled into view. */
export function Tabs({
  tabs,
  current,
  href,
}: {
  tabs: (Tab | false)[];
  current?: string;
  href: (id: string) => string;
}) {
  const offered = tabs.filter((tab) => tab !== false);
  const shown = offered.find((tab) => tab.id === current) ?? offered[0];
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (!current) return;
    frame.current?.scrollIntoView({ block: 'nearest' });
    frame.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [current]);
  return (
    <div class="tabbed" ref={frame}>
      <nav class="tabs">
        {offered.map(({ id, label, count }) => (
          <a key={id} href={href(id)} aria-current={id === shown?.id ? 'page' : undefined}>
            {label}
            {count !== undefined && <span class="count">{formatCount(count)}</span>}
          </a>
        ))}
      </nav>
      <ErrorBoundary key={shown?.id}>{shown?.content()}</ErrorBoundary>
    </div>
  );
}

/** Shows a message in place of whatever cannot be drawn. */
export class ErrorBoundary extends Component<{ children: ComponentChildren }, { error?: string }> {
  static getDerivedStateFromError(error: unknown) {
    return { error: errorMessage(error) };
  }

  render() {
    return this.state.error ? <Empty>This cannot be shown: {this.state.error}</Empty> : this.props.children;
  }
}

export const classes = (...names: (string | false | undefined)[]) => names.filter(Boolean).join(' ');

export const formatCount = (count: number) => count.toLocaleString('en');
