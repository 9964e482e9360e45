import { useMemo } from "react";
import { Button } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Notice } from "@/ui/tones";
import { combine } from "./document/combine";
import { UnreadableFile } from "./document/file";
import { formatPath } from "./document/paths";
import { save, useSaving } from "./saving";
import { type Base, setText, useBuilder } from "./store";
import { useView } from "./view";

const close = () => useSaving.setState({ conflict: undefined });

export function ConflictDialog({ theirs, message }: { theirs: Base; message: string }) {
  const { base, text } = useBuilder();
  const combined = useMemo(() => {
    try {
      return base && combine(base.text, text, theirs.text);
    } catch (error) {
      if (error instanceof UnreadableFile) return undefined;
      throw error;
    }
  }, [base, text, theirs]);
  const continueFromTheirs = (next: string, notice?: string) => {
    useBuilder.setState({ base: theirs });
    setText(next);
    useView.setState({ notice: notice ? { text: notice } : undefined });
    close();
  };
  const replace = () => {
    continueFromTheirs(text);
    void save(message);
  };
  const fork = () => {
    close();
    void save(message, { asNew: true });
  };
  return (
    <Dialog
      title={`Version ${theirs.version} was saved while you were editing`}
      description={`You started from version ${base?.version}. Whichever you choose, theirs stays in the history.`}
      onClose={close}
    >
      <div className="grid gap-2">
        {!!combined?.clashes.length && (
          <Notice tone="warn">
            You both changed {combined.clashes.map(formatPath).join(", ")}. Combining keeps yours there.
          </Notice>
        )}
        {combined && (
          <Button
            look="primary"
            onClick={() =>
              continueFromTheirs(
                combined.text,
                `Your changes are combined with version ${theirs.version}. Look them over, and save.`,
              )
            }
          >
            Combine both
          </Button>
        )}
        <Button onClick={replace}>Save mine as version {theirs.version + 1}</Button>
        <Button onClick={fork}>Save mine as a new agent</Button>
        <Button
          onClick={() => continueFromTheirs(theirs.text, `This is version ${theirs.version}. Undo brings yours back.`)}
        >
          Open theirs
        </Button>
      </div>
    </Dialog>
  );
}
