// Where a ledger's nodes and edges go.
import dagre from '@dagrejs/dagre';
import type { EdgeView } from '../generated/models';

/** Past this many nodes, the tidiest layout takes too long. */
const MAX_TIDY_NODES = 120;

export interface Point {
  x: number;
  y: number;
}
export interface Size {
  width: number;
  height: number;
}
export interface Layout extends Size {
  nodes: Point[];
  edges: Point[][];
}

export function layout(count: number, edges: EdgeView[], node: Size): Layout {
  const isLarge = count > MAX_TIDY_NODES;
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({
    rankdir: 'LR',
    nodesep: 18,
    ranksep: 56,
    marginx: 24,
    marginy: 24,
    ranker: isLarge ? 'tight-tree' : 'network-simplex',
  });
  const ids = Array.from({ length: count }, (_, index) => `n${index}`);
  for (const id of ids) graph.setNode(id, { ...node });
  edges.forEach(({ from, to }, index) => graph.setEdge(`n${from}`, `n${to}`, {}, `e${index}`));
  dagre.layout(graph, { disableOptimalOrderHeuristic: isLarge });
  const { width = 0, height = 0 } = count > 0 ? graph.graph() : {};
  return {
    width,
    height,
    nodes: ids.map((id) => ({ x: graph.node(id).x - node.width / 2, y: graph.node(id).y - node.height / 2 })),
    edges: edges.map(({ from, to }, index) => graph.edge(`n${from}`, `n${to}`, `e${index}`).points),
  };
}
