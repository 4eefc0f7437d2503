// A proof, a run or an Evidence Package.
import { Fragment } from 'preact';
import type { AuditView, CheckView, Note, RequirementView, VerificationView } from '../generated/models';
import { Change, noteLink } from './change';
import { Log } from './log';
import { Dot, Empty, Pill, Section, Tabs } from './widgets';
import { type Place, link } from './place';
import { Claims, InnerTrace } from './trace';

export function VerificationTabs({ body, place }: { body: VerificationView; place: Place }) {
  const { checks, change, reviewerTrace, audits } = body;
  return (
    <Tabs
      current={place.tab}
      href={(tab) => link({ tab })}
      tabs={[
        { id: 'overview', label: 'Overview', content: () => <Overview body={body} /> },
        checks.some((check) => check.log) && {
          id: 'checks',
          label: 'Checks',
          count: checks.length,
          content: () => <Checks checks={checks} place={place} />,
        },
        change !== null && {
          id: 'change',
          label: 'Change',
          count: change.length,
          content: () => <Change files={change} body={body} place={place} />,
        },
        reviewerTrace !== null && {
          id: 'reviewer',
          label: 'Reviewer’s trace',
          content: () => <InnerTrace name={reviewerTrace} place={place} first="timeline" />,
        },
        ...audits.map(
          ({ trace }, index) =>
            trace !== null && {
              id: auditTab(index),
              label: `Implementer’s trace${audits.length > 1 ? ` ${index + 1}` : ''}`,
              content: () => <InnerTrace name={trace} place={place} first="claims" />,
            },
        ),
      ]}
    />
  );
}

const auditTab = (index: number) => `implementer-${index + 1}`;

export function Overview({ body }: { body: VerificationView }) {
  const { requirements, checks, notices, citations, forensics, rejections, audits } = body;
  return (
    <div class="columns">
      <div>
        {requirements.length > 0 && (
          <Section title="Requirements">
            <ul class="card rows">
              {requirements.map((item) => (
                <RequirementRow key={item.id} {...item} />
              ))}
            </ul>
          </Section>
        )}
        {notices.length > 0 && (
          <Section title="Notices" hint="They fail nothing by themselves, but deserve a look.">
            <Notes notes={notices} />
          </Section>
        )}
        {audits.map((audit, index) => (
          <Audit key={index} audit={audit} index={index} />
        ))}
        {rejections.length > 0 && (
          <Section title="Rejected reviews">
            <Texts texts={rejections} />
          </Section>
        )}
        {forensics.length > 0 && (
          <Section title="What the reviewer says that it did">
            <Texts texts={forensics} />
          </Section>
        )}
      </div>
      <div>
        <Section title="Checks">
          {checks.length > 0 ? (
            <nav class="card">
              <CheckLinks checks={checks} />
            </nav>
          ) : (
            <Empty>No check has run.</Empty>
          )}
        </Section>
        {citations.length > 0 && (
          <Section title="Lines that the reviewer cites">
            <Notes notes={citations} />
          </Section>
        )}
      </div>
    </div>
  );
}

function RequirementRow({ id, text, status, findings }: RequirementView) {
  return (
    <li class="requirement">
      <div class="row">
        <Dot badge={status} />
        <div class="grow">
          <p class="prose">{text ?? id}</p>
          {text && <code class="hint">{id}</code>}
        </div>
        <Pill badge={status} />
      </div>
      {findings.map((finding, index) => (
        <dl key={index} class={`finding ${status.tone}`}>
          <dt>Kind</dt>
          <dd>{finding.class}</dd>
          <dt>Expected</dt>
          <dd>{finding.expected}</dd>
          <dt>Actual</dt>
          <dd>{finding.actual}</dd>
          <dt>Evidence</dt>
          <dd>{finding.evidence}</dd>
        </dl>
      ))}
    </li>
  );
}

function Texts({ texts }: { texts: string[] }) {
  return (
    <ul class="card rows">
      {texts.map((text, index) => (
        <li key={index} class="prose">
          {text}
        </li>
      ))}
    </ul>
  );
}

function Notes({ notes }: { notes: Note[] }) {
  return (
    <ul class="card rows">
      {notes.map((note, index) => {
        const where = [note.path, note.line].filter((part) => part !== null).join(':');
        const isQuote = note.badge.code === 'citation';
        return (
          <li key={index} class="row">
            {!isQuote && <Dot badge={note.badge} />}
            <div class="grow">
              <p class={isQuote ? 'prose code' : 'prose'}>{note.text}</p>
              {note.file === null ? (
                <code class="hint">{where}</code>
              ) : (
                <a href={noteLink(note)}>
                  <code>{where}</code>
                </a>
              )}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

function Audit({ audit, index }: { audit: AuditView; index: number }) {
  const hint =
    'As recorded when the proof was made. That audit had the project at hand, so this page cannot repeat it.';
  return (
    <Section title="What the implementer claimed" hint={hint}>
      <Claims claims={audit.claims} />
      {audit.trace && (
        <p class="more">
          <a href={link({ tab: auditTab(index) })}>Open its trace</a>
        </p>
      )}
    </Section>
  );
}

function CheckLinks({ checks, current }: { checks: CheckView[]; current?: number }) {
  return checks.map(({ stage, command, status, tests, log }, index) => (
    <Fragment key={index}>
      {stage !== checks[index - 1]?.stage && <h3 class="group">{stage}</h3>}
      <a
        class="entry"
        href={log ? link({ tab: 'checks', item: index + 1 }) : undefined}
        aria-current={index === current ? 'true' : undefined}
      >
        <Dot badge={status} />
        <span class="grow">
          <code class="clipped" title={command}>
            {command}
          </code>
          {tests && <span class="hint">{tests}</span>}
        </span>
        {status.tone !== 'good' && <Pill badge={status} />}
      </a>
    </Fragment>
  ));
}

function Checks({ checks, place }: { checks: CheckView[]; place: Place }) {
  const firstFailed = Math.max(
    0,
    checks.findIndex((check) => check.status.tone === 'bad'),
  );
  const current = place.item && place.item <= checks.length ? place.item - 1 : firstFailed;
  const check = checks[current];
  return (
    <div class="card split">
      <nav class="side">
        <CheckLinks checks={checks} current={current} />
      </nav>
      {check?.log && (
        <Log key={current} text={check.log} place={{ ...place, item: current + 1 }}>
          <code class="command">{check.command}</code>
        </Log>
      )}
    </div>
  );
}
