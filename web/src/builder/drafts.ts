/** Unsaved text, kept in this browser for each user and agent. */
import { toast } from "@/ui/toast";
import { isUnsaved, useBuilder } from "./store";

type Kept = { text: string; version?: number };

const keyOf = (user: string, agentId = "new") => `treadle.draft.${user}.${agentId}`;

export const keptDraft = (user: string, agentId?: string): Kept | null =>
  JSON.parse(localStorage.getItem(keyOf(user, agentId)) ?? "null");

let stopKeeping = () => {};

/** It outlasts the page, since a save may finish after the user has left. */
export function keepDrafts(user: string) {
  stopKeeping();
  stopKeeping = useBuilder.subscribe((now, before) => {
    const isUnchanged = now.text === before.text && now.base === before.base;
    if (!now.mayEdit || isUnchanged || now.session !== before.session) return;
    const key = keyOf(user, now.base?.id);
    if (now.base?.id !== before.base?.id) localStorage.removeItem(keyOf(user, before.base?.id));
    try {
      if (isUnsaved(now)) localStorage.setItem(key, JSON.stringify({ text: now.text, version: now.base?.version }));
      else localStorage.removeItem(key);
    } catch {
      toast("The browser has no room for a draft. Save before you leave this page.", "warn");
    }
  });
}
