import { Bot, Repeat } from "lucide-react";
import { flushSync } from "react-dom";
import { add, currentScene } from "../canvas/actions";
import { boundsOf, GAP } from "../canvas/scene";
import { addItem, nameFault, setAgentKey } from "../document/edits";
import { formatPath } from "../document/paths";
import { inputsOf } from "../document/pins";
import { describe } from "../document/schemas";
import { focusInspector } from "../view";
import { AddName } from "./AddName";
import { Group, Header, ItemList, Problems, Setting, useBlocks, useGraph, useProblems, useReadOnly } from "./parts";

/** Shown while nothing is selected. */
export function AgentPanel() {
  const [graph, blocks, problems] = [useGraph(), useBlocks(), useProblems()];
  const { data, parent } = graph.agent;
  return (
    <>
      {graph.loop ? (
        <Header icon={Repeat} colour="var(--color-warn)" title={`Body of ${graph.loop.node.name}`} />
      ) : (
        <Header icon={Bot} title={parent ? "Nested agent" : "Agent"} />
      )}
      <Group>
        <Problems problems={problems} />
        {graph.loop ? (
          <p className="text-muted">It runs once for each item. What reaches its result joins the loop's results.</p>
        ) : (
          <>
            <Setting label="Name" value={data.name} set={(draft, name) => setAgentKey(draft, "name", name)} />
            <Setting
              label="Description"
              value={data.description}
              set={(draft, text) => setAgentKey(draft, "description", text)}
            />
          </>
        )}
      </Group>
      <Ends kind="input" rows={[...inputsOf(graph, blocks)].map(([name, schema]) => [name, describe(schema)])} />
      <Ends
        kind="output"
        rows={[...graph.outputs].map(([name, links]) => [
          name,
          links.map(({ from }) => formatPath(from)).join(", ") || "not linked",
        ])}
      />
    </>
  );
}

const ROOM_FOR_AN_INPUT = 240;

/** With the others of its kind, or else inputs to the left of everything and outputs to the right. */
function spotFor(kind: "input" | "output") {
  const scene = currentScene();
  const last = scene.findLast(({ card }) => card.item.kind === kind);
  if (last || !scene.length) return last?.at ?? { x: 0, y: 0 };
  const { x, y, width } = boundsOf(scene);
  return { x: kind === "input" ? x - ROOM_FOR_AN_INPUT : x + width + GAP.x, y };
}

function Ends({ kind, rows }: { kind: "input" | "output"; rows: [name: string, detail: string][] }) {
  const [graph, readOnly] = [useGraph(), useReadOnly()];
  const create = (name: string) => {
    flushSync(() =>
      add((draft) => addItem(draft, kind, name, kind === "input" ? { type: "string" } : null), spotFor(kind)),
    );
    // The control that was used goes with this panel.
    focusInspector();
  };
  return (
    <Group title={kind === "input" ? "Inputs" : "Outputs"}>
      {rows.length ? (
        <ItemList rows={rows.map(([name, detail]) => [{ kind, name }, detail])} />
      ) : (
        <p className="-my-1 text-muted">
          {kind === "input" ? "What a run is given. None yet." : "What a run gives back. None yet."}
        </p>
      )}
      {!readOnly && !(graph.loop && kind === "output") && (
        <AddName noun={`an ${kind}`} faultOf={(name) => nameFault(graph, kind, name)} onAdd={create} />
      )}
    </Group>
  );
}
