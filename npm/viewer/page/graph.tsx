// A ledger's graph. Colour is state, and the filled pips are the assurance on which a node passed.
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { EdgeView, LedgerView, NodeView } from '../generated/models';
import type { Layout, Point } from '../worker/layout';
import { useWorkerQuery } from './engine';
import { Dot, Empty, classes } from './widgets';
import { link, moveTo } from './place';

const NODE = { width: 200, height: 58 };
const ZOOM = { min: 0.05, legible: 0.65, max: 1.5, step: 1.3 };

export const placeOf = (node: number) => ({ tab: 'graph', item: node + 1 });

export function Graph({ body, chosen }: { body: LedgerView; chosen?: number }) {
  const { nodes, edges } = body;
  const { value: layout, error } = useWorkerQuery((engine) => engine.layout(nodes.length, edges, NODE), [nodes]);
  const [zoom, setZoom] = useState(1);
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => setZoom(Math.max(ZOOM.legible, zoomToFit(frame.current, layout))), [layout]);
  useLayoutEffect(() => reveal(frame.current, layout?.nodes[chosen ?? 0], zoom), [layout, chosen, zoom]);

  const drawing = useMemo(() => layout && <Drawing body={body} layout={layout} chosen={chosen} />, [layout, chosen]);

  if (nodes.length === 0) return <Empty>The ledger has no node yet.</Empty>;
  return (
    <div class="graph">
      <div class="canvas" ref={frame}>
        {layout ? (
          <div style={{ width: `${layout.width * zoom}px`, height: `${layout.height * zoom}px` }}>
            <div style={{ transform: `scale(${zoom})` }}>{drawing}</div>
          </div>
        ) : (
          <Empty>{error ?? 'Laying out the graph…'}</Empty>
        )}
      </div>
      <div class="toolbar">
        <Legend edges={edges} />
        <select
          aria-label="Go to a node"
          value={chosen ?? ''}
          onChange={(event) => moveTo(placeOf(Number(event.currentTarget.value)))}
        >
          <option value="" disabled>
            Go to…
          </option>
          {nodes.map((node, index) => (
            <option key={index} value={index}>
              {node.id}
            </option>
          ))}
        </select>
        <button aria-label="Zoom out" onClick={() => setZoom(Math.max(ZOOM.min, zoom / ZOOM.step))}>
          −
        </button>
        <button aria-label="Zoom in" onClick={() => setZoom(Math.min(ZOOM.max, zoom * ZOOM.step))}>
          +
        </button>
        <button onClick={() => setZoom(zoomToFit(frame.current, layout))}>Fit</button>
      </div>
    </div>
  );
}

function Drawing({ body: { nodes, edges }, layout, chosen }: { body: LedgerView; layout: Layout; chosen?: number }) {
  return (
    <>
      <svg width={layout.width} height={layout.height} aria-hidden="true">
        <marker
          id="arrow"
          viewBox="0 0 8 8"
          refX="8"
          refY="4"
          markerWidth="8"
          markerHeight="8"
          markerUnits="userSpaceOnUse"
          orient="auto"
        >
          <path d="M0 0l8 4-8 4z" />
        </marker>
        {edges.map(({ from, to, kind }, index) => (
          <path
            key={index}
            class={classes('edge', kind, (from === chosen || to === chosen) && 'near')}
            marker-end="url(#arrow)"
            d={curve(layout.nodes[from], layout.edges[index] ?? [], layout.nodes[to])}
          />
        ))}
      </svg>
      {nodes.map((node, index) => (
        <NodeBox key={index} node={node} index={index} at={layout.nodes[index]} isChosen={index === chosen} />
      ))}
    </>
  );
}

function Legend({ edges }: { edges: EdgeView[] }) {
  return (
    <div class="legend grow">
      <span>
        <Pips strength={1} /> author’s word
      </span>
      <span>
        <Pips strength={2} /> rechecked
      </span>
      <span>
        <Pips strength={3} /> independent
      </span>
      {['barrier', 'retry']
        .filter((kind) => edges.some((edge) => edge.kind === kind))
        .map((kind) => (
          <span key={kind}>
            <svg width="22" height="8" aria-hidden="true">
              <path class={`edge ${kind}`} d="M0 4h22" />
            </svg>
            {kind}
          </span>
        ))}
    </div>
  );
}

/** The zoom at which the whole graph is in view. */
function zoomToFit(frame: HTMLElement | null, layout: Layout | undefined) {
  return frame && layout ? Math.min(1, frame.clientWidth / layout.width, frame.clientHeight / layout.height) : 1;
}

/** Scrolls a node to the middle, unless it is in view. */
function reveal(frame: HTMLElement | null, node: Point | undefined, zoom: number) {
  if (!frame || !node) return;
  const left = (node.x + NODE.width / 2) * zoom - frame.clientWidth / 2;
  const top = (node.y + NODE.height / 2) * zoom - frame.clientHeight / 2;
  const isInView =
    Math.abs(left - frame.scrollLeft) < frame.clientWidth / 2 &&
    Math.abs(top - frame.scrollTop) < frame.clientHeight / 2;
  if (!isInView) frame.scrollTo(left, top);
}

function NodeBox({ node, index, at, isChosen }: { node: NodeView; index: number; at?: Point; isChosen: boolean }) {
  const style = { left: `${at?.x}px`, top: `${at?.y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` };
  return (
    <a
      class={`node ${node.state.tone} strength-${node.strength}`}
      style={style}
      href={link(placeOf(index))}
      title={node.objective}
      aria-current={isChosen ? 'true' : undefined}
      data-code={node.state.code}
    >
      <span class="row">
        <Dot badge={node.state} />
        <strong class="grow clipped">{node.id}</strong>
        {node.strength > 0 && <Pips strength={node.strength} />}
      </span>
      <span class="hint clipped">{node.assurance}</span>
    </a>
  );
}

function Pips({ strength }: { strength: number }) {
  return (
    <span class="pips" aria-hidden="true">
      {[1, 2, 3].map((level) => (
        <i key={level} class={level <= strength ? 'on' : ''} />
      ))}
    </span>
  );
}

/** An edge's path: from the right of one node to the left of another, by way of the layout's bends. */
function curve(from: Point | undefined, route: Point[], to: Point | undefined) {
  if (!from || !to) return '';
  // Every other bend stands in a column of nodes, which the edge crosses in a straight line.
  const crossings = route.slice(2, -2).filter((_, index) => index % 2 === 0);
  const points = [
    { x: from.x + NODE.width, y: from.y + NODE.height / 2 },
    ...crossings.flatMap(({ x, y }) => [
      { x: x - NODE.width / 2, y },
      { x: x + NODE.width / 2, y },
    ]),
    { x: to.x, y: to.y + NODE.height / 2 },
  ];
  return points
    .map(({ x, y }, index) => {
      const last = points[index - 1];
      return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join('');
}
