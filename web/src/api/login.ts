/** A browser's tabs share one login, so another user may take it over while this page holds the last one's data. */

export const ME = "/api/v1/me";

/** Each login has its own. */
export const csrfToken = () => document.cookie.match(/(?:^|; )(?:__Host-)?treadle_csrf=(\w+)/)?.[1] ?? "";

let owner: { user: string; token: string } | undefined;

/** The first user whom this page shows is the only one that it ever shows. */
export function belongTo(user: string) {
  owner ??= { user, token: csrfToken() };
}

export async function isTakenOver(): Promise<boolean> {
  const token = csrfToken();
  if (!owner || !token || token === owner.token) return false;
  const response = await fetch(ME, { cache: "no-store" });
  if (response.status === 401) return false;
  if ((await response.json()).id !== owner.user) return true;
  owner.token = token;
  return false;
}
