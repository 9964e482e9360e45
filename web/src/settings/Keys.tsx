import { KeySquare, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, http, type Schemas } from "@/api/client";
import { useMe } from "@/api/me";
import { usePages } from "@/api/pages";
import { Button, IconButton } from "@/ui/Button";
import { Copyable } from "@/ui/Copy";
import { Confirm, Dialog, DialogSubmit } from "@/ui/Dialog";
import { Field, Form, Input, Select, Switch } from "@/ui/fields";
import { Section, Table } from "@/ui/layout";
import { Empty, Paged } from "@/ui/states";
import { Time } from "@/ui/Time";
import { Badge } from "@/ui/tones";

const DAY = 86_400;
const never = <span className="text-muted">Never</span>;

export function Keys() {
  const pages = usePages(["keys"], (cursor) => http.GET("/api/v1/keys", { params: { query: { cursor } } }));
  const revoke = api.useMutation("delete", "/api/v1/keys/{key_id}");
  const [isAdding, setAdding] = useState(false);
  const [revoking, setRevoking] = useState<Schemas["Key"]>();
  return (
    <Section
      title="API keys"
      description="For programs that call this server as you."
      actions={
        <Button look="primary" icon={Plus} onClick={() => setAdding(true)}>
          New key
        </Button>
      }
    >
      <Paged
        pages={pages}
        empty={
          <Empty icon={KeySquare} title="No API keys yet">
            With a key, a script can start runs, and treadle push can keep a git folder in step.
          </Empty>
        }
      >
        {(rows) => (
          <Table
            label="API keys"
            rows={rows}
            rowKey={(row) => row.id}
            columns={[
              { heading: "Name", cell: (row) => <span className="font-medium wrap-anywhere">{row.name}</span> },
              { heading: "Key", minor: true, cell: (row) => <code className="text-xs">{row.prefix}…</code> },
              { heading: "Scopes", minor: true, cell: (row) => row.scopes?.join(", ") ?? "All" },
              {
                heading: "Last used",
                minor: true,
                cell: (row) => (row.last_used_at ? <Time at={row.last_used_at} /> : never),
              },
              {
                heading: "Expires",
                cell: ({ expires_at: at }) =>
                  !at ? never : at * 1000 < Date.now() ? <Badge>Expired</Badge> : <Time at={at} />,
              },
              {
                heading: "Actions",
                kind: "actions",
                cell: (row) => (
                  <IconButton icon={Trash2} label={`Revoke ${row.name}`} onClick={() => setRevoking(row)} />
                ),
              },
            ]}
          />
        )}
      </Paged>
      {isAdding && <NewKey onClose={() => setAdding(false)} />}
      {revoking && (
        <Confirm
          title={`Revoke ${revoking.name}?`}
          description="It stops working at once, and so does every key that was made with it."
          action="Revoke"
          onConfirm={() => revoke.mutateAsync({ params: { path: { key_id: revoking.id } } })}
          onClose={() => setRevoking(undefined)}
        />
      )}
    </Section>
  );
}

function NewKey({ onClose }: { onClose(): void }) {
  const { scopes } = useMe();
  const [isLimited, setLimited] = useState(false);
  const create = api.useMutation("post", "/api/v1/keys", { meta: { showsError: true }, gcTime: 0 });
  if (create.data) {
    return (
      <Dialog title="Copy your key now" description="It is not shown again." onClose={onClose}>
        <div className="grid gap-4">
          <Copyable text={create.data.key} label="the key" />
          <Button look="primary" className="justify-self-end" onClick={onClose}>
            Done
          </Button>
        </div>
      </Dialog>
    );
  }
  const submit = ({ name = "", days, ...ticked }: Record<string, string>) =>
    create.mutate({
      body: {
        name,
        scopes: isLimited ? scopes.filter((scope) => scope in ticked) : undefined,
        expires_at: days ? Date.now() / 1000 + Number(days) * DAY : undefined,
      },
    });
  return (
    <Dialog title="New API key" onClose={onClose}>
      <Form onSubmit={submit}>
        <Field label="Name" help="What will use it.">
          <Input name="name" required />
        </Field>
        <Field label="Expires">
          <Select name="days" defaultValue="90">
            <option value="30">In 30 days</option>
            <option value="90">In 90 days</option>
            <option value="365">In a year</option>
            <option value="">Never</option>
          </Select>
        </Field>
        <Switch label="Limit what it can do" checked={isLimited} onChange={setLimited} />
        {isLimited && (
          <fieldset aria-label="Scopes" className="grid grid-cols-2 gap-2">
            {scopes.map((scope) => (
              <label key={scope} className="flex items-center gap-2 font-mono text-xs">
                <input
                  type="checkbox"
                  name={scope}
                  className="size-4 accent-accent"
                  defaultChecked={scope.startsWith("runs")}
                />
                {scope}
              </label>
            ))}
          </fieldset>
        )}
        <DialogSubmit of={create}>Create key</DialogSubmit>
      </Form>
    </Dialog>
  );
}
