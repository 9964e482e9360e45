import type { AgentFile } from "./file";
import { type Agent, type Graph, graphsAlong, type Item, topGraph } from "./graph";

/** An edit that cannot be made. The message is for the user. */
export class Refused extends Error {}

/** What an edit works on. `graph` is the one on screen, and always shows the changes so far. */
export class Draft {
  private read: { data: unknown; top: Graph; graph: Graph } | undefined;

  constructor(
    readonly file: AgentFile,
    public selection: Item[] = [],
    private readonly trail: readonly string[] = [],
    private readonly library: Agent["library"] = new Map(),
  ) {}

  get top(): Graph {
    return this.current().top;
  }

  get graph(): Graph {
    return this.current().graph;
  }

  private current() {
    const { data } = this.file;
    if (this.read?.data !== data) {
      const top = topGraph(data, this.library);
      this.read = { data, top, graph: graphsAlong(top, this.trail).at(-1) as Graph };
    }
    return this.read;
  }
}
