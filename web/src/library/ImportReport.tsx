import { Workflow } from "lucide-react";
import type { Schemas } from "@/api/client";
import { ButtonLink } from "@/ui/Button";
import { Dialog } from "@/ui/Dialog";
import { Badge } from "@/ui/tones";
import { Refusal } from "./Refusal";

export type Imported = { file: string; saved?: Schemas["Saved"]; error?: unknown };

/** A warning that keeps the agent from running starts with its place in the file. The rest are the importer's notes. */
const PLACE = /^agent(:\d+)?: /;

export function ImportReport({ outcomes, onClose }: { outcomes: Imported[]; onClose(): void }) {
  const added = outcomes.filter((each) => each.saved).length;
  const title =
    added === outcomes.length ? "Imported" : added ? `Imported ${added} of ${outcomes.length} files` : "Not imported";
  return (
    <Dialog title={title} wide onClose={onClose}>
      <div className="grid grid-cols-1 gap-6">
        {outcomes.map((outcome, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two files may have one name
          <Outcome key={index} {...outcome} />
        ))}
      </div>
    </Dialog>
  );
}

function Outcome({ file, saved, error }: Imported) {
  const gaps = saved?.warnings?.filter((each) => PLACE.test(each)).map((each) => each.replace(PLACE, "")) ?? [];
  const notes = saved?.warnings?.filter((each) => !PLACE.test(each)) ?? [];
  return (
    <section className="grid grid-cols-1 gap-3">
      <div className="flex flex-wrap items-center gap-2">
        <div className="flex min-w-0 flex-1 basis-56 flex-wrap items-center gap-x-2">
          <h3 className="min-w-0 font-semibold wrap-anywhere">{saved?.name ?? file}</h3>
          {!saved && <Badge tone="bad">Refused</Badge>}
          {gaps.length > 0 && <Badge tone="warn">Cannot run yet</Badge>}
        </div>
        {saved && (
          <div className="flex gap-2">
            <ButtonLink to={`/agents/${saved.id}`} look={gaps.length ? "plain" : "primary"}>
              Open
            </ButtonLink>
            <ButtonLink to={`/build/${saved.id}`} look={gaps.length ? "primary" : "plain"} icon={Workflow}>
              Open in the builder
            </ButtonLink>
          </div>
        )}
      </div>
      {!saved && <Refusal error={error} />}
      <Remarks title="To mend before it can run" remarks={gaps} />
      <Remarks title="Notes from the import" remarks={notes} />
    </section>
  );
}

function Remarks({ title, remarks }: { title: string; remarks: string[] }) {
  if (!remarks.length) return null;
  return (
    <div className="grid gap-1">
      <h4 className="font-medium text-muted text-xs">{title}</h4>
      <ul aria-label={title} className="divide-y rounded-lg border">
        {[...new Set(remarks)].map((remark) => (
          <li key={remark} className="px-3 py-2 wrap-anywhere first-letter:uppercase">
            {remark}
          </li>
        ))}
      </ul>
    </div>
  );
}
