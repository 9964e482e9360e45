import { toast } from "@/ui/toast";
import { AgentFile, UnreadableFile } from "../document/file";
import { copyOut, pasteIn } from "../document/fragments";
import { type Point, topGraph } from "../document/graph";
import { fileOf, useBuilder } from "../store";
import { currentScene, editInPlace, selected } from "./actions";
import { boundsOf, freeSpot, sceneOf } from "./scene";

/** The selection as YAML, if there is one. */
export function copied(): string | undefined {
  const { text, graph, unreadable } = useBuilder.getState();
  const scene = selected();
  if (!scene.length || unreadable || graph.agent.isBorrowed) return undefined;
  return copyOut(
    fileOf(text),
    graph,
    scene.map(({ card, at }) => [card.item, at]),
  );
}

function fragmentIn(text: string): AgentFile | undefined {
  try {
    return new AgentFile(text);
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}

export function paste(text: string, near: Point) {
  const file = fragmentIn(text);
  const scene = file ? sceneOf(topGraph(file.data), useBuilder.getState().blocks) : [];
  if (!file || !scene.length) return toast("The clipboard holds no nodes.", "warn");
  const bounds = boundsOf(scene);
  const corner = freeSpot(currentScene(), near, bounds);
  const shifted = ({ x, y }: Point) => ({ x: x - bounds.x + corner.x, y: y - bounds.y + corner.y });
  editInPlace((draft) =>
    pasteIn(
      draft,
      file,
      scene.map(({ card, at }) => [card.item, shifted(at)]),
    ),
  );
}

export function duplicate() {
  const text = copied();
  if (text) paste(text, boundsOf(selected()));
}
