import { useMutation } from "@tanstack/react-query";
import { Check, Pencil, Send, X } from "lucide-react";
import { useId, useRef, useState } from "react";
import { Link } from "react-router";
import { ApiError, http, type Schemas } from "@/api/client";
import { unread } from "@/runs/unread";
import { Button } from "@/ui/Button";
import { Field, Textarea } from "@/ui/fields";
import { FormError } from "@/ui/states";
import { Time } from "@/ui/Time";
import { toast } from "@/ui/toast";
import { Badge } from "@/ui/tones";
import { type Edit, Editor, ResultEditor } from "./Editor";
import { Subject } from "./Subject";

export type Review = Schemas["Review"] & Partial<Schemas["ReviewOverview"]>;
type Answer = { approved: boolean; value?: unknown; said: string };

const KINDS = {
  value: { label: "Value", question: "Is this right?", ifRejected: "The run goes on along the node's rejected pin." },
  node: { label: "Step", question: "May this step run?", ifRejected: "The step does not run, and fails." },
  write: { label: "Write", question: "May this be sent?", ifRejected: "Nothing is sent, and the step fails." },
  unknown_outcome: { label: "Unknown outcome", question: "Did this go through?", ifRejected: "" },
};

const isTooLate = (error: unknown) => error instanceof ApiError && error.status === 409;

/** One review, with all that it takes to answer it. `inRun` leaves out the agent's name and the link to the run. */
export function ReviewCard({ review, inRun }: { review: Review; inRun?: boolean }) {
  const id = useId();
  const card = useRef<HTMLElement>(null);
  const [mode, setMode] = useState<"editing" | "rejecting">();
  const [edit, setEdit] = useState<Edit>({});
  const [note, setNote] = useState("");
  const answer = useMutation({
    meta: { showsError: true },
    mutationFn: ({ approved, value }: Answer) =>
      unread(
        http.POST(approved ? "/api/v1/reviews/{review_id}/approve" : "/api/v1/reviews/{review_id}/reject", {
          params: { path: { review_id: review.id } },
          body: { value, note: mode ? note : "" },
          parseAs: "stream",
        }),
      ),
    onSuccess: (_, { said }) => toast(said),
    // One that was answered elsewhere is about to leave the page, and would take the reason with it.
    onError: (error) => isTooLate(error) && toast(error.message, "bad"),
  });
  const enter = (next: typeof mode) => {
    // The button that was pressed is about to go.
    card.current?.focus();
    setMode(next);
    setEdit({});
    answer.reset();
  };
  const sends = (given: Answer) => ({
    busy: answer.isPending && answer.variables.said === given.said,
    disabled: answer.isPending || answer.isSuccess || edit.isUnfinished,
    onClick: () => answer.mutate(given),
  });
  const kind = KINDS[review.kind];
  const isUnknown = review.kind === "unknown_outcome";

  return (
    <article
      ref={card}
      tabIndex={-1}
      aria-labelledby={id}
      className="card grid min-w-0 grid-cols-1 gap-3 p-4 outline-none"
    >
      <header className="grid grid-cols-1 gap-1.5">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted text-xs wrap-anywhere">
          <Badge tone={isUnknown ? "bad" : "warn"}>{kind.label}</Badge>
          {!inRun && (
            <Link to={`/runs/${encodeURIComponent(review.run)}`} className="link py-1 font-medium wrap-anywhere">
              {review.name || "Open the run"}
            </Link>
          )}
          <span className="font-mono">{review.step ?? review.node}</span>
          {review.asked_at && (
            <span className="sm:ml-auto">
              <Time at={review.asked_at} />
            </span>
          )}
        </div>
        <h2 id={id} className="whitespace-pre-line font-semibold text-base wrap-anywhere">
          {(!isUnknown && review.message) || kind.question}
        </h2>
        {isUnknown && <Explanation isChanged={review.message.includes("different request")} />}
        {review.deadline && (
          <p className="font-medium text-warn text-xs">
            Deadline: <Time at={review.deadline} />
          </p>
        )}
      </header>

      {mode === "editing" ? <Editor review={review} onChange={setEdit} /> : <Subject review={review} />}
      {mode === "rejecting" && isUnknown && <ResultEditor onChange={setEdit} />}
      {mode && (
        <Field label="Note" help={`Optional. ${mode === "rejecting" ? kind.ifRejected : ""}`}>
          <Textarea
            autoFocus={mode === "rejecting" && !isUnknown}
            maxLength={10_000}
            value={note}
            onChange={(event) => setNote(event.target.value)}
          />
        </Field>
      )}
      {!isTooLate(answer.error) && <FormError error={answer.error} />}

      <div className="flex flex-wrap gap-2 max-sm:*:grow">
        {mode === "editing" ? (
          <Button look="primary" icon={Check} {...sends({ approved: true, value: edit.value, said: "Approved." })}>
            {edit.value === undefined ? "Approve" : "Approve with my edit"}
          </Button>
        ) : mode === "rejecting" ? (
          <Button
            look={isUnknown ? "primary" : "danger"}
            {...sends({ approved: false, value: edit.value, said: isUnknown ? "Treated as done." : "Rejected." })}
          >
            {isUnknown ? "Go on without sending" : "Reject"}
          </Button>
        ) : isUnknown ? (
          <>
            <Button icon={Check} onClick={() => enter("rejecting")}>
              It went through: don't send it
            </Button>
            <Button icon={Send} {...sends({ approved: true, said: "It is being sent again." })}>
              Send it again
            </Button>
          </>
        ) : (
          <>
            <Button look="primary" icon={Check} {...sends({ approved: true, said: "Approved." })}>
              {review.kind === "write" ? "Approve and send" : "Approve"}
            </Button>
            {review.kind !== "write" && (
              <Button icon={Pencil} onClick={() => enter("editing")}>
                Edit
              </Button>
            )}
            <Button icon={X} onClick={() => enter("rejecting")}>
              Reject…
            </Button>
          </>
        )}
        {mode && <Button onClick={() => enter(undefined)}>Back</Button>}
      </div>
    </article>
  );
}

function Explanation({ isChanged }: { isChanged: boolean }) {
  return (
    <p className="max-w-prose text-muted">
      {isChanged
        ? "This step has sent a request before, and now wants to send the different one below. "
        : "Treadle began to send the request below, but no answer came, so it may or may not have arrived. "}
      Check with the service that it was for. If it did arrive, sending it again could do the same thing twice.
    </p>
  );
}
