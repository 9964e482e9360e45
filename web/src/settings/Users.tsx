import { UserPlus } from "lucide-react";
import { useState } from "react";
import { api, http, ME, queries, type Schemas } from "@/api/client";
import { usePages } from "@/api/pages";
import { Button } from "@/ui/Button";
import { Copyable } from "@/ui/Copy";
import { Dialog, DialogSubmit } from "@/ui/Dialog";
import { Field, Form, Input, Select } from "@/ui/fields";
import { Section, Table } from "@/ui/layout";
import { Menu, MenuItem } from "@/ui/Menu";
import { Paged } from "@/ui/states";
import { Time } from "@/ui/Time";
import { Badge } from "@/ui/tones";

type Ticket = Schemas["NewTicket"];
const role = (row: { is_admin: boolean }) =>
  row.is_admin ? <Badge tone="accent">Admin</Badge> : <Badge>Member</Badge>;

const EMAIL = {
  heading: "E-mail address",
  cell: (row: { email: string | null }) => <span className="font-medium wrap-anywhere">{row.email}</span>,
};

export const useUsers = () =>
  usePages(["users"], (cursor) => http.GET("/api/v1/users", { params: { query: { cursor, limit: 200 } } }));

export function Users() {
  const users = useUsers();
  const [isInviting, setInviting] = useState(false);
  const [ticket, setTicket] = useState<Ticket>();
  const change = api.useMutation("patch", "/api/v1/users/{user_id}", {
    onSuccess: () => queries.invalidateQueries({ queryKey: ["get", ME] }),
  });
  const reset = api.useMutation("post", "/api/v1/users/{user_id}/password-reset", { onSuccess: setTicket });
  const actions = (user: Schemas["User"]) => {
    const params = { path: { user_id: user.id } };
    return (
      <Menu label={`Actions for ${user.email}`}>
        <MenuItem onSelect={() => change.mutate({ params, body: { is_admin: !user.is_admin } })}>
          {user.is_admin ? "Make a member" : "Make an admin"}
        </MenuItem>
        <MenuItem onSelect={() => reset.mutate({ params })}>Reset password</MenuItem>
        <MenuItem
          danger={!user.is_disabled}
          onSelect={() => change.mutate({ params, body: { is_disabled: !user.is_disabled } })}
        >
          {user.is_disabled ? "Enable" : "Disable"}
        </MenuItem>
      </Menu>
    );
  };
  return (
    <>
      <Section
        title="Users"
        description="Each has their own agents, runs, files and credentials."
        actions={
          <Button look="primary" icon={UserPlus} onClick={() => setInviting(true)}>
            Invite
          </Button>
        }
      >
        <Paged pages={users} empty={null}>
          {(rows) => (
            <Table
              label="Users"
              rows={rows}
              rowKey={(row) => row.id}
              columns={[
                EMAIL,
                { heading: "Name", minor: true, cell: (row) => row.name },
                { heading: "Role", cell: (row) => (row.is_disabled ? <Badge tone="warn">Disabled</Badge> : role(row)) },
                { heading: "Joined", minor: true, cell: (row) => <Time at={row.created_at} /> },
                { heading: "Actions", kind: "actions", cell: actions },
              ]}
            />
          )}
        </Paged>
      </Section>
      <Invitations />
      {isInviting && <Invite onMade={setTicket} onClose={() => setInviting(false)} />}
      {ticket && (
        <Dialog
          title={`A link for ${ticket.email}`}
          description={
            <>
              Treadle sends no mail, so pass it on yourself. It works once, until <Time at={ticket.expires_at} />.
            </>
          }
          onClose={() => setTicket(undefined)}
        >
          <Copyable text={ticket.url} label="the link" />
        </Dialog>
      )}
    </>
  );
}

function Invitations() {
  const pages = usePages(["invitations"], (cursor) =>
    http.GET("/api/v1/invitations", { params: { query: { cursor } } }),
  );
  const withdraw = api.useMutation("delete", "/api/v1/invitations/{invitation_id}");
  if (!pages.data?.length) return null;
  return (
    <Section title="Open invitations">
      <Paged pages={pages} empty={null}>
        {(rows) => (
          <Table
            label="Open invitations"
            rows={rows}
            rowKey={(row) => row.id}
            columns={[
              EMAIL,
              { heading: "Role", cell: role },
              { heading: "Expires", minor: true, cell: (row) => <Time at={row.expires_at} /> },
              {
                heading: "Actions",
                kind: "actions",
                cell: (row) => (
                  <Button small onClick={() => withdraw.mutate({ params: { path: { invitation_id: row.id } } })}>
                    Withdraw
                  </Button>
                ),
              },
            ]}
          />
        )}
      </Paged>
    </Section>
  );
}

function Invite({ onMade, onClose }: { onMade(ticket: Ticket): void; onClose(): void }) {
  const invite = api.useMutation("post", "/api/v1/invitations", {
    meta: { showsError: true },
    onSuccess: (ticket) => {
      onClose();
      onMade(ticket);
    },
  });
  return (
    <Dialog title="Invite someone" onClose={onClose}>
      <Form onSubmit={({ email = "", role }) => invite.mutate({ body: { email, is_admin: role === "admin" } })}>
        <Field label="E-mail address">
          <Input name="email" type="email" required />
        </Field>
        <Field label="Role" help="An admin also manages users and flags, and reads the audit log.">
          <Select name="role">
            <option value="member">Member</option>
            <option value="admin">Admin</option>
          </Select>
        </Field>
        <DialogSubmit of={invite}>Make a link</DialogSubmit>
      </Form>
    </Dialog>
  );
}
