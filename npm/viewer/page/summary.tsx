// What a reader should see in five seconds: the verdict, and what it rests on.
import type { ComponentChildren } from 'preact';
import type { View } from '../generated/models';
import { Dot, Facts, Icon } from './widgets';

const MAX_ALARMS = 20;

export function Summary({ view, children }: { view: View; children?: ComponentChildren }) {
  const { verdict, subject, alarms, facts, grounds } = view;
  return (
    <section class={`summary ${verdict.tone}`}>
      <div class="verdict">
        <span class="seal">
          <Icon name={verdict.tone} />
        </span>
        <div class="grow">
          <h1 data-code={verdict.code}>{verdict.label}</h1>
          {alarms.length > 0 && (
            <ul class="alarms">
              {alarms.slice(0, MAX_ALARMS).map((alarm) => (
                <li key={alarm}>{alarm}</li>
              ))}
              {alarms.length > MAX_ALARMS && <li>… and {alarms.length - MAX_ALARMS} more</li>}
            </ul>
          )}
          {subject && <p class="subject">{subject}</p>}
          {facts.length > 0 && <Facts facts={facts} />}
        </div>
        {children}
      </div>
      {grounds.length > 0 && (
        <ul class="grounds">
          {grounds.map(({ topic, badge, detail }) => (
            <li key={topic} data-topic={topic} data-code={badge.code}>
              <span class="topic">{topic}</span>
              <strong>
                <Dot badge={badge} />
                {badge.label}
              </strong>
              <span class="hint">{detail}</span>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
