import { CopyPlus, Layers } from "lucide-react";
import { Button } from "@/ui/Button";
import { duplicate } from "../canvas/clipboard";
import type { Item } from "../document/graph";
import { Group, Header, ItemList, useReadOnly } from "./parts";

export function SelectionPanel({ selection }: { selection: Item[] }) {
  const readOnly = useReadOnly();
  return (
    <>
      <Header icon={Layers} title={`${selection.length} selected`} removes={selection} />
      <Group>
        <ItemList rows={selection.map((item) => [item, item.kind])} />
        {!readOnly && selection.some(({ kind }) => kind !== "link") && (
          <Button icon={CopyPlus} onClick={duplicate}>
            Duplicate
          </Button>
        )}
      </Group>
    </>
  );
}
