import { type Token, tokenize } from './lexer.js';

export const BRACKET_DEPTH_MAX = 200;

const CLOSERS = new Map(Object.entries({ '(': ')', '[': ']', '{': '}' }));

export type BracketFault = 'unclosed-token' | 'unclosed-bracket' | 'unmatched' | 'too-deep';

/** What a reader makes of the tree. Each has nodes and errors of its own. */
export interface TreeBuilder<Node> {
  /** A token that is no bracket, or `undefined` to leave it out. */
  leaf(token: Token): Node | undefined;
  /** `end` is the offset just after the closing bracket. */
  group(opening: Token, inner: Node[], end: number): Node;
  refuse(fault: BracketFault, token: Token): never;
}

/** The tokens of SQL, with each bracket and all that it holds as one node. */
export function parseBrackets<Node>(sql: string, builder: TreeBuilder<Node>): Node[] {
  const open: { opening: Token; outer: Node[] }[] = [];
  let nodes: Node[] = [];
  for (const token of tokenize(sql)) {
    const { kind, text, offset } = token;
    if (kind === 'unclosed') builder.refuse('unclosed-token', token);
    if (kind === 'symbol' && CLOSERS.has(text)) {
      if (open.push({ opening: token, outer: nodes }) > BRACKET_DEPTH_MAX)
        builder.refuse('too-deep', token);
      nodes = [];
    } else if (kind === 'symbol' && ')]}'.includes(text)) {
      const top = open.pop();
      if (!top || CLOSERS.get(top.opening.text) !== text) builder.refuse('unmatched', token);
      top.outer.push(builder.group(top.opening, nodes, offset + 1));
      nodes = top.outer;
    } else {
      const leaf = builder.leaf(token);
      if (leaf !== undefined) nodes.push(leaf);
    }
  }
  const unclosed = open.pop();
  return unclosed ? builder.refuse('unclosed-bracket', unclosed.opening) : nodes;
}
