import { Plus } from "lucide-react";
import { useState } from "react";
import { NameInput } from "@/forms/NameInput";
import { Button } from "@/ui/Button";

type Props = { noun: string; faultOf(name: string): string | undefined; onAdd(name: string): void };

export function AskName({ noun, faultOf, onAdd, onClose }: Props & { onClose(): void }) {
  return (
    <NameInput
      autoFocus
      aria-label={`Name of ${noun}`}
      placeholder="Its name, then Enter"
      value=""
      faultOf={faultOf}
      onBlurCapture={({ target }) => target.value || onClose()}
      onRename={(name) => {
        onClose();
        onAdd(name);
      }}
    />
  );
}

/** A button that asks for a name in its own place. */
export function AddName(props: Props) {
  const [isNaming, setNaming] = useState(false);
  if (isNaming) return <AskName {...props} onClose={() => setNaming(false)} />;
  return (
    <Button small icon={Plus} className="justify-self-start" onClick={() => setNaming(true)}>
      Add {props.noun}
    </Button>
  );
}
