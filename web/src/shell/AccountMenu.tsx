import { LogOut, Monitor, Moon, Sun, UserRound } from "lucide-react";
import { useState } from "react";
import { api } from "@/api/client";
import { useMe } from "@/api/me";
import { Confirm } from "@/ui/Dialog";
import { count } from "@/ui/format";
import { Menu, MenuItem, MenuLine } from "@/ui/Menu";
import { applyTheme } from "./theme";

/** What the browser keeps for a user is named `treadle.KIND.USER.REST`. */
const keptFor = (user: string) => Object.keys(localStorage).filter((key) => key.split(".")[2] === user);

export function AccountMenu() {
  const me = useMe();
  const [drafts, setDrafts] = useState(0);
  const logOut = api.useMutation("post", "/api/v1/logout", {
    onSuccess() {
      for (const key of keptFor(me.id)) localStorage.removeItem(key);
      // A new page load, so that nothing of this user's stays in memory.
      location.assign("/login");
    },
  });
  const leave = () => {
    const unsaved = keptFor(me.id).filter((key) => key.startsWith("treadle.draft.")).length;
    if (unsaved) setDrafts(unsaved);
    else logOut.mutate({});
  };
  const trigger = (
    <button
      type="button"
      className="mx-2 grid size-8 shrink-0 place-items-center rounded-full bg-subtle hover:bg-line md:mt-auto"
    >
      <UserRound size={16} aria-hidden />
    </button>
  );
  return (
    <>
      <Menu label="Account" trigger={trigger}>
        <p className="max-w-72 px-2 py-1.5 text-muted text-xs wrap-anywhere">{me.email}</p>
        <MenuItem icon={Sun} onSelect={() => applyTheme("light")}>
          Light
        </MenuItem>
        <MenuItem icon={Moon} onSelect={() => applyTheme("dark")}>
          Dark
        </MenuItem>
        <MenuItem icon={Monitor} onSelect={() => applyTheme("system")}>
          As the system
        </MenuItem>
        <MenuLine />
        <MenuItem icon={LogOut} onSelect={leave}>
          Log out
        </MenuItem>
      </Menu>
      {drafts > 0 && (
        <Confirm
          title="Log out without saving?"
          description={`You have unsaved changes to ${count(drafts, "agent")}. Logging out removes them from this browser.`}
          action="Discard and log out"
          onConfirm={() => logOut.mutateAsync({})}
          onClose={() => setDrafts(0)}
        />
      )}
    </>
  );
}
