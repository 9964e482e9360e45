import { type ComponentProps, useState } from "react";
import { Input } from "@/ui/fields";
import { Unfinished } from "./draft";

type Props = Omit<ComponentProps<"input">, "value"> & {
  value: string;
  faultOf(name: string): string | undefined;
  onRename(name: string): void;
};

/** Takes effect on Enter or on leaving, since the names on the way there may be taken. Escape takes it back. */
export function NameInput({ value, faultOf, onRename, ...rest }: Props) {
  const [draft, setDraft] = useState<{ text: string; of: string }>();
  const text = draft?.of === value ? draft.text : value;
  const fault = text === value ? undefined : faultOf(text);
  const commit = () => {
    if (fault) return;
    setDraft(undefined);
    if (text !== value) onRename(text);
  };
  return (
    <div className="grid min-w-0 content-start gap-1">
      <Input
        autoComplete="off"
        spellCheck={false}
        value={text}
        onChange={(event) => setDraft({ text: event.target.value, of: value })}
        onBlur={commit}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing) return;
          if (event.key === "Escape" && text !== value) setDraft(undefined);
          else if (event.key === "Enter") commit();
          else return;
          event.preventDefault();
        }}
        {...(fault && { "aria-invalid": true })}
        {...rest}
      />
      {fault && <Unfinished>{fault}</Unfinished>}
    </div>
  );
}

export const nameFault = (name: string, taken: string[]) =>
  !name.trim() ? "Give it a name." : taken.includes(name) ? "That name is taken." : undefined;

export function freeName(stem: string, taken: string[]): string {
  let name = stem;
  for (let number = 2; taken.includes(name); number++) name = `${stem}_${number}`;
  return name;
}

/** React keys that survive a rename, so that the focus does. */
export function useRowKeys() {
  const [keys] = useState(() => new Map<string, number>());
  const [last] = useState({ key: 0 });
  const keyOf = (name: string) => keys.get(name) ?? (keys.set(name, ++last.key).get(name) as number);
  const renamed = (old: string, name: string) => void keys.set(name, keyOf(old)).delete(old);
  return { keyOf, renamed };
}
