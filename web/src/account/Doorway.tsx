import type { ReactNode } from "react";
import { api } from "@/api/client";
import { buttonClass } from "@/ui/Button";

/** The frame of the pages that come before a login. */
export function Doorway({
  title,
  description,
  children,
}: {
  title: string;
  description?: string;
  children: ReactNode;
}) {
  return (
    <main className="mx-auto grid max-w-sm gap-6 px-4 pt-[14vh] pb-10">
      <title>{`${title} · Treadle`}</title>
      <header className="grid justify-items-center gap-1 text-center">
        <img src="/assets/icon.svg" alt="Treadle" className="mb-3 size-11" />
        <h1 className="font-semibold text-xl tracking-tight">{title}</h1>
        {description && <p className="text-muted">{description}</p>}
      </header>
      <div className="card grid gap-4 p-5">{children}</div>
    </main>
  );
}

export function SingleSignOn() {
  const { data } = api.useQuery("get", "/api/v1/login/methods");
  if (!data?.sso) return null;
  return (
    <a href="/sso/start" className={buttonClass()}>
      Continue with single sign-on
    </a>
  );
}
