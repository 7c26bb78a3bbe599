import type { Block, Node, Result } from '../bind/plan.js';

/**
 * Names each node by the joins, set operations and subqueries above it. A SELECT adds nothing to the
 * name, so a table keeps its place when a CTE is put around it or a column is added.
 */
export function findPlaces(root: Result): Map<Node, string> {
  const places = new Map<Node, string>();
  const visit = (node: Node | undefined, place: string): void => {
    if (!node) return;
    places.set(node, place);
    if (node.kind === 'table') return;
    if (node.kind === 'merge') {
      for (const [at, side] of node.sides.entries()) visit(side, `${place}${at}`);
      return;
    }
    for (const subquery of node.subqueries) visit(subquery.node, `${place}s`);
    if (node.kind === 'block') visit(node.from, place);
    if (node.kind !== 'join') return;
    visit(node.left, `${place}l`);
    visit(node.right, `${place}r`);
  };
  visit(root, '');
  return places;
}

export const isInSubquery = (place: string): boolean => place.includes('s');

/** How many steps have shaped the rows that a block's aggregates and windows see. */
export function countStepsBelow(block: Block): number {
  const { from, where, groupBy, having } = block;
  const own = [where.length > 0, groupBy !== undefined, having.length > 0].filter(Boolean).length;
  if (from?.kind !== 'block') return own;
  return (
    own + countStepsBelow(from) + Number(from.qualify.length > 0) + Number(from.syntax.distinct)
  );
}
