import { ScrollText } from "lucide-react";
import { http } from "@/api/client";
import { usePages } from "@/api/pages";
import { Section, Table } from "@/ui/layout";
import { Empty, Paged } from "@/ui/states";
import { Time } from "@/ui/Time";

const asWords = (details: Record<string, unknown>) =>
  Object.entries(details)
    .map(([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .join(", ");

export function AuditLog() {
  const pages = usePages(["audit"], (cursor) => http.GET("/api/v1/audit-log", { params: { query: { cursor } } }));
  return (
    <Section title="Audit log" description="Who changed what, newest first.">
      <Paged pages={pages} empty={<Empty icon={ScrollText} title="Nothing has been logged" />}>
        {(rows) => (
          <Table
            label="Audit log"
            rows={rows}
            rowKey={(row) => row.id}
            columns={[
              { heading: "When", cell: (row) => <Time at={row.at} /> },
              {
                heading: "Who",
                cell: (row) =>
                  row.actor_email ? (
                    <span className="wrap-anywhere">{row.actor_email}</span>
                  ) : (
                    <span className="text-muted">Not logged in</span>
                  ),
              },
              { heading: "Action", cell: (row) => <code className="text-xs">{row.action}</code> },
              {
                heading: "Subject",
                minor: true,
                cell: (row) => <code className="text-xs wrap-anywhere">{row.subject}</code>,
              },
              {
                heading: "Details",
                minor: true,
                cell: (row) => <span className="text-muted text-xs wrap-anywhere">{asWords(row.details)}</span>,
              },
            ]}
          />
        )}
      </Paged>
    </Section>
  );
}
