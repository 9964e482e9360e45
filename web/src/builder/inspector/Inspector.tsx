import { Place } from "@/forms/draft";
import { useRowKeys } from "@/forms/NameInput";
import { editInPlace } from "../canvas/actions";
import { rename } from "../document/edits";
import type { Item } from "../document/graph";
import { useBuilder } from "../store";
import { AgentPanel } from "./AgentPanel";
import { InputPanel } from "./InputPanel";
import { NodePanel } from "./NodePanel";
import type { PanelProps } from "./parts";
import { SelectionPanel } from "./SelectionPanel";
import { LinkPanel, NotePanel, OutputPanel } from "./smallPanels";

const PANELS = { node: NodePanel, input: InputPanel, output: OutputPanel, note: NotePanel, link: LinkPanel };

/** Fills the right-hand panel, which is 22rem wide and scrolls. */
export function Inspector() {
  const selection = useBuilder((state) => state.selection);
  const where = useBuilder((state) => JSON.stringify([state.session, state.trail]));
  const { keyOf, renamed } = useRowKeys();
  const [item, other] = selection;
  if (!item) return <AgentPanel key={where} />;
  if (other) return <SelectionPanel selection={selection} />;

  const idOf = ({ kind, name }: Item) => `${where} ${kind} ${name}`;
  const onRename: PanelProps["onRename"] = (name) => {
    renamed(idOf(item), idOf({ ...item, name }));
    editInPlace((draft) => rename(draft, item, name));
  };
  const Panel = PANELS[item.kind];
  // A link's name changes with its ends, and its panel must keep the focus.
  return (
    <Place root name={idOf(item)}>
      <Panel key={item.kind === "link" ? "link" : keyOf(idOf(item))} item={item} onRename={onRename} />
    </Place>
  );
}
