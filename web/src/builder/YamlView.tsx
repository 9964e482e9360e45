import { useMemo } from "react";
import { CodeEditor } from "@/forms/CodeEditor";
import { isJsonText } from "./document/print";
import { setText, useBuilder } from "./store";

export default function YamlView() {
  const { text, mayEdit, problems } = useBuilder();
  const onLines = useMemo(() => problems.map(({ line, message }) => ({ line: line ?? 1, message })), [problems]);
  // The editor knows one kind of line end, and the file keeps its own.
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  return (
    <div className="min-h-0 flex-1 bg-surface">
      <CodeEditor
        label="Agent file"
        language={isJsonText(text) ? "json" : "yaml"}
        value={text.replaceAll("\r\n", "\n")}
        onChange={(typed) => setText(typed.replaceAll("\n", newline), { merge: "yaml" })}
        readOnly={!mayEdit}
        problems={onLines}
        fill
      />
    </div>
  );
}
