// A ledger: its graph, each node's record, and the report.
import { useState } from 'preact/hooks';
import type { AttachmentView, LedgerView, NodeView, Table } from '../generated/models';
import type { TextLine } from '../worker/text';
import { useWorkerQuery } from './engine';
import { Graph, placeOf } from './graph';
import { Dot, Empty, Facts, Pill, Section, Tabs, formatCount } from './widgets';
import { type Place, link } from './place';
import { Overview } from './verification';

const MAX_ATTACHMENT_LINES = 400;

export function LedgerTabs({ body, place }: { body: LedgerView; place: Place }) {
  const chosen = place.item && place.item - 1;
  const node = body.nodes[chosen ?? -1];
  const graph = () => (
    <div class="card split reversed">
      <Graph body={body} chosen={chosen} />
      <aside class="side">
        {node && <NodeRecord key={node.id} node={node} nodes={body.nodes} />}
        {!node && <Empty>Choose a node to see its attempts, attachments and Evidence.</Empty>}
      </aside>
    </div>
  );
  return (
    <Tabs
      current={place.tab}
      href={(tab) => link({ tab })}
      tabs={[
        { id: 'graph', label: 'Graph', count: body.nodes.length, content: graph },
        { id: 'report', label: 'Report', content: () => <Report body={body} /> },
      ]}
    />
  );
}

function NodeRecord({ node, nodes }: { node: NodeView; nodes: NodeView[] }) {
  return (
    <>
      <header class="padded">
        <div class="row">
          <h3>{node.id}</h3>
          <span class="grow hint">{node.role}</span>
          <Pill badge={node.state} />
        </div>
        <p class="prose">{node.objective}</p>
        <Facts facts={node.facts} />
      </header>
      {node.attempts.length > 0 && <h3 class="group">Attempts</h3>}
      {node.attempts.map(({ node: index, number, worker, why }) => (
        <a
          key={index}
          class="entry"
          href={link(placeOf(index))}
          aria-current={nodes[index] === node ? 'true' : undefined}
        >
          <Dot badge={(nodes[index] ?? node).state} />
          <span class="grow">
            <span class="prose">
              {number}. {worker}
            </span>
            <span class="hint">{why}</span>
          </span>
        </a>
      ))}
      {node.attachments.length > 0 && <h3 class="group">Attachments</h3>}
      {node.attachments.map((attachment, index) => (
        <Attachment key={index} {...attachment} />
      ))}
    </>
  );
}

function Attachment({ kind, status, file, evidence }: AttachmentView) {
  const [isOpen, setOpen] = useState(evidence !== null);
  const { value: lines } = useWorkerQuery(
    (engine) => (isOpen && file && !evidence ? engine.lines(file, 0, MAX_ATTACHMENT_LINES) : undefined),
    [isOpen],
  );
  return (
    <details class="attachment" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="entry">
        <span class="grow">{kind}</span>
        <Pill badge={status} />
      </summary>
      {evidence?.body?.type === 'verification' && (
        <div class="padded">
          <ul>
            {evidence.grounds.slice(0, 2).map(({ topic, badge }) => (
              <li key={topic} class="row">
                <Dot badge={badge} />
                {topic}: {badge.label}
              </li>
            ))}
          </ul>
          <Facts facts={evidence.facts} />
          <Overview body={evidence.body} />
        </div>
      )}
      {lines && (
        <pre>
          {lines.map(plainText).join('\n')}
          {lines.length === MAX_ATTACHMENT_LINES && '\n[…]'}
        </pre>
      )}
    </details>
  );
}

const plainText = ({ spans }: TextLine) => spans.map((span) => span.text).join('');

function Report({ body: { tables, tokensByRole } }: { body: LedgerView }) {
  const most = Math.max(1, ...tokensByRole.map(([, tokens]) => tokens));
  return (
    <>
      <Section title="Tokens by role">
        <div class="card">
          {tokensByRole.map(([role, tokens]) => (
            <div key={role} class="entry usage tokens">
              <span>{role}</span>
              <svg class="bar" viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
                <path d={`M0 0h${tokens / most}v1H0z`} />
              </svg>
              <span class="hint">{tokens > 0 ? formatCount(tokens) : 'none recorded'}</span>
            </div>
          ))}
        </div>
      </Section>
      {tables.map((table) => (
        <Section key={table.title} title={table.title}>
          <Grid {...table} />
          {table.notes.map((note) => (
            <p key={note} class="hint more">
              {note}
            </p>
          ))}
        </Section>
      ))}
    </>
  );
}

function Grid({ columns, rows }: Table) {
  if (rows.length === 0) return <Empty>None.</Empty>;
  return (
    <div class="card scrolling" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
