import { CircleAlert, type LucideIcon, SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { isMissing, messageOf } from "@/api/client";
import type { Pages } from "@/api/pages";
import { Button } from "./Button";
import { Notice } from "./tones";

export function Loading({ rows = 4 }: { rows?: number }) {
  return (
    <div role="status" aria-label="Loading" className="grid gap-2 py-2 motion-safe:animate-pulse">
      {[...Array(rows).keys()].map((row) => (
        <div key={row} className="h-11 rounded-lg bg-subtle" style={{ opacity: 1 - row / (rows + 1) }} />
      ))}
    </div>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; action?: ReactNode; children?: ReactNode };

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="grid justify-items-center gap-1 rounded-xl border border-line-strong border-dashed px-6 py-12 text-center">
      <span className="mb-2 grid size-10 place-items-center rounded-full bg-subtle text-muted">
        <Icon size={20} aria-hidden />
      </span>
      <p className="font-semibold text-base">{title}</p>
      {children && <p className="max-w-md text-muted wrap-anywhere">{children}</p>}
      {action && <div className="mt-3 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function Failed({ error, onRetry }: { error: unknown; onRetry?(): void }) {
  const isGone = isMissing(error);
  return (
    <div role="alert">
      <Empty
        icon={isGone ? SearchX : CircleAlert}
        title={isGone ? "Not found" : "This could not be loaded"}
        action={onRetry && !isGone && <Button onClick={() => onRetry()}>Try again</Button>}
      >
        {messageOf(error)}
      </Empty>
    </div>
  );
}

/** Under a form whose mutation has `meta: { showsError: true }`. */
export const FormError = ({ error }: { error: unknown }) =>
  error ? <Notice tone="bad">{messageOf(error)}</Notice> : null;

type Query<Data> = { data: Data | undefined; error: unknown; refetch(): unknown };

export function Loaded<Data>({ query, children }: { query: Query<Data>; children(data: Data): ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failed error={query.error} onRetry={query.refetch} /> : <Loading />;
}

export function Paged<Item>({
  pages,
  empty,
  children,
}: {
  pages: Pages<Item>;
  empty: ReactNode;
  children(items: Item[]): ReactNode;
}) {
  return (
    <Loaded query={pages}>
      {(items) => (
        <div className="grid min-w-0 grid-cols-1 gap-3">
          {pages.error && <Notice tone="warn">This may be out of date. {messageOf(pages.error)}</Notice>}
          {items.length ? children(items) : empty}
          {pages.hasNextPage && (
            <Button
              className="justify-self-center"
              busy={pages.isFetchingNextPage}
              onClick={() => pages.fetchNextPage()}
            >
              Show more
            </Button>
          )}
        </div>
      )}
    </Loaded>
  );
}
