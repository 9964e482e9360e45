import { X } from "lucide-react";
import { TestResults } from "@/agent/TestResults";
import { Button, IconButton } from "@/ui/Button";
import { count } from "@/ui/format";
import { Notice } from "@/ui/tones";
import { discard, useSaving } from "./saving";
import { useBuilder } from "./store";
import { useView } from "./view";

/** Above the canvas: what came of opening, importing or saving. */
export function Notices() {
  const { notice, mode } = useView();
  const tested = useSaving((saving) => saving.tested);
  const unreadable = useBuilder((state) => state.unreadable);
  const tests = tested?.tests ?? [];
  const failed = tests.filter((test) => test.status !== "passed");
  return (
    <div
      className="grid max-h-[40%] shrink-0 grid-cols-1 gap-2 overflow-y-auto border-b bg-surface p-2 empty:hidden"
      data-own-keys
    >
      {unreadable && mode === "canvas" && (
        <Notice
          tone="bad"
          action={
            <Button small onClick={() => useView.setState({ mode: "yaml" })}>
              Fix the YAML
            </Button>
          }
        >
          The canvas is out of date, because the YAML cannot be read. {unreadable}
        </Notice>
      )}
      {notice && (
        <Notice
          action={
            <div className="flex items-center gap-1">
              {notice.offersDiscard && (
                <Button small onClick={discard}>
                  Discard it
                </Button>
              )}
              <IconButton small icon={X} label="Dismiss" onClick={() => useView.setState({ notice: undefined })} />
            </div>
          }
        >
          {notice.text}
        </Notice>
      )}
      {tested && (
        <Notice
          tone={failed.length ? "warn" : "good"}
          action={
            <IconButton small icon={X} label="Dismiss" onClick={() => useSaving.setState({ tested: undefined })} />
          }
        >
          Version {tested.version} passed {tests.length - failed.length} of {count(tests.length, "test")}.
          {tested.held_back && " It is not the active version, because this agent requires its tests."}
        </Notice>
      )}
      {failed.length > 0 && (
        <div className="px-3 pb-1">
          <TestResults results={failed} />
        </div>
      )}
    </div>
  );
}
