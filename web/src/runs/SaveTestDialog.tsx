import { api } from "@/api/client";
import { Button, ButtonLink } from "@/ui/Button";
import { Dialog, DialogSubmit } from "@/ui/Dialog";
import { Field, Form, Input } from "@/ui/fields";
import type { Run } from "./useLiveRun";

export default function SaveTestDialog({ run, onClose }: { run: Run; onClose(): void }) {
  const save = api.useMutation("post", "/api/v1/agents/{agent_id}/runs/{run_id}/test", { meta: { showsError: true } });
  const path = { agent_id: run.agent, run_id: run.id };
  if (save.data) {
    return (
      <Dialog title="The test is saved" description={`It is named “${save.data.name}”.`} onClose={onClose}>
        <div className="flex justify-end gap-2">
          <ButtonLink to={`/agents/${run.agent}/tests`}>Open the tests</ButtonLink>
          <Button autoFocus look="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog
      title="Save as test"
      description="A test replays this run against any version, with no network, model or cost. All who may edit the agent can then read what the run read."
      onClose={onClose}
    >
      <Form onSubmit={({ name }) => save.mutate({ params: { path, query: { name: name?.trim() || undefined } } })}>
        <Field label="Name" help="Optional.">
          <Input name="name" maxLength={200} />
        </Field>
        <DialogSubmit of={save}>Save</DialogSubmit>
      </Form>
    </Dialog>
  );
}
