import { KeyRound, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, http } from "@/api/client";
import { usePages } from "@/api/pages";
import { CredentialDialog } from "@/forms/CredentialDialog";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Section, Table } from "@/ui/layout";
import { Empty, Paged } from "@/ui/states";
import { Time } from "@/ui/Time";

const KINDS: Record<string, string> = { api_key: "API key", password: "User and password", header: "Header" };

export function Credentials() {
  const pages = usePages(["settings", "credentials"], (cursor) =>
    http.GET("/api/v1/credentials", { params: { query: { cursor } } }),
  );
  const remove = api.useMutation("delete", "/api/v1/credentials/{credential_name}");
  const [editing, setEditing] = useState<{ name?: string }>();
  const [removing, setRemoving] = useState<string>();
  return (
    <Section
      title="Credentials"
      description="Secrets that nodes use by name. They are stored encrypted and never shown again."
      actions={
        <Button look="primary" icon={Plus} onClick={() => setEditing({})}>
          Add credential
        </Button>
      }
    >
      <Paged
        pages={pages}
        empty={
          <Empty icon={KeyRound} title="No credentials yet">
            An agent names a credential and never holds it, so you can share the agent safely.
          </Empty>
        }
      >
        {(rows) => (
          <Table
            label="Credentials"
            rows={rows}
            rowKey={(row) => row.name}
            columns={[
              { heading: "Name", cell: (row) => <code className="font-medium wrap-anywhere">{row.name}</code> },
              {
                heading: "Kind",
                cell: (row) => <span className="md:whitespace-nowrap">{KINDS[row.kind] ?? row.kind}</span>,
              },
              {
                heading: "Sent only to",
                minor: true,
                cell: (row) =>
                  row.hosts.length ? (
                    <span className="wrap-anywhere">{row.hosts.join(", ")}</span>
                  ) : (
                    <span className="text-muted">Any host</span>
                  ),
              },
              { heading: "Saved", minor: true, cell: (row) => <Time at={row.created_at} /> },
              {
                heading: "Actions",
                kind: "actions",
                cell: ({ name }) => (
                  <>
                    <IconButton icon={Pencil} label={`Replace ${name}`} onClick={() => setEditing({ name })} />
                    <IconButton icon={Trash2} label={`Remove ${name}`} onClick={() => setRemoving(name)} />
                  </>
                ),
              },
            ]}
          />
        )}
      </Paged>
      {editing && <CredentialDialog name={editing.name} onClose={() => setEditing(undefined)} />}
      {removing && (
        <Confirm
          title={`Remove ${removing}?`}
          description="Agents that use it will not start until you give them another."
          action="Remove"
          onConfirm={() => remove.mutateAsync({ params: { path: { credential_name: removing } } })}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </Section>
  );
}
