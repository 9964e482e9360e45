/** Places where a part that is not about editing, such as running, adds to the builder. */
import type { ComponentType } from "react";
import type { Item } from "./document/graph";
import type { Path } from "./document/paths";
import { NodeMarks, PinValue } from "./running/CardMarks";
import { RunButton } from "./running/RunButton";
import { RunPanel } from "./running/RunPanel";

/** The item is in the graph on screen: the store's `graph`, reached through its `trail`. */
export type NodeSlotProps = { item: Item };
export type PinSlotProps = { item: Item; side: "in" | "out"; path: Path };

type Slots = {
  /** Beside Save. `save()` in saving.ts can be awaited. */
  Toolbar?: ComponentType;
  /** Under the canvas. It chooses its own height. */
  Panel?: ComponentType;
  /** Inside a card's frame, which is `relative`. To keep the layout true, position it absolutely. */
  Node?: ComponentType<NodeSlotProps>;
  /** Beside a pin's label. */
  Pin?: ComponentType<PinSlotProps>;
};

export const slots: Slots = { Toolbar: RunButton, Panel: RunPanel, Node: NodeMarks, Pin: PinValue };
