import { Plus } from "lucide-react";
import { useState } from "react";
import { NameInput } from "@/forms/NameInput";
import { Button } from "@/ui/Button";

type Props = { noun: string; faultOf(name: string): string | undefined; onAdd(name: string): void };

/** A button that asks for a name in its own place. */
export function AddName({ noun, faultOf, onAdd }: Props) {
  const [isNaming, setNaming] = useState(false);
  if (!isNaming)
    return (
      <Button small icon={Plus} className="justify-self-start" onClick={() => setNaming(true)}>
        Add {noun}
      </Button>
    );
  return (
    <NameInput
      autoFocus
      aria-label={`Name of ${noun}`}
      placeholder="Its name, then Enter"
      value=""
      faultOf={faultOf}
      onBlurCapture={({ target }) => target.value || setNaming(false)}
      onRename={(name) => {
        setNaming(false);
        onAdd(name);
      }}
    />
  );
}
