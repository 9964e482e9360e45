import { useBuilder } from "../store";

/** Fills the right-hand panel, which is 22rem wide and scrolls. */
export function Inspector() {
  const selection = useBuilder((state) => state.selection);
  return <p className="p-4 text-muted">{selection.map((item) => item.name).join(", ")}</p>;
}
