// The package's own declarations import without file extensions, which `nodenext` cannot resolve.
declare module '@dagrejs/dagre' {
  interface Point {
    readonly x: number;
    readonly y: number;
  }

  export class Graph {
    setGraph(options: Readonly<Record<string, string | number>>): void;
    setNode(key: string, size: { width: number; height: number }): void;
    setEdge(from: string, to: string, label: object): void;
    /** Its centre, once the graph is laid out. */
    node(key: string): Point;
    edge(from: string, to: string): { readonly points: readonly Point[] };
  }

  export function layout(graph: Graph): void;
}
