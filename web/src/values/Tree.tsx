import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { useMemo, useState } from "react";
import { count } from "@/ui/format";
import { fileName, PLACEHOLDER, safeLink } from "./kinds";
import { FileValue, OutLink, Placeholder, useMore } from "./parts";

const OPEN_AT_FIRST = 8;

/** Any JSON value. Only what is open is in the page. */
export function Tree({ value, openLevels = 1 }: { value: unknown; openLevels?: number }) {
  return (
    <div className="font-mono text-xs leading-6 wrap-anywhere">
      {isBranch(value) ? <Members value={value} openLevels={openLevels} /> : <Leaf value={value} />}
    </div>
  );
}

export const isBranch = (value: unknown): value is object =>
  typeof value === "object" && value !== null && sizeOf(value) > 0;

const sizeOf = (value: object) => (Array.isArray(value) ? value : Object.keys(value)).length;

function Members({ value, openLevels }: { value: object; openLevels: number }) {
  const keys = useMemo(() => (Array.isArray(value) ? null : Object.keys(value)), [value]);
  const total = (keys ?? (value as unknown[])).length;
  const [shown, more] = useMore(total, 25, keys ? "keys" : "items");
  const names = keys?.slice(0, shown) ?? Array.from({ length: Math.min(shown, total) }, (_, index) => `${index}`);
  return (
    <>
      <ul>
        {names.map((name) => {
          const member = (value as Record<string, unknown>)[name];
          return (
            <li key={name}>
              {isBranch(member) ? (
                <Branch name={name} value={member} openLevels={total > OPEN_AT_FIRST ? 0 : openLevels} />
              ) : (
                <div className="pl-4">
                  <span className="text-muted">{name}: </span>
                  <Leaf value={member} />
                </div>
              )}
            </li>
          );
        })}
      </ul>
      {more}
    </>
  );
}

export function Branch({ name, value, openLevels }: { name?: string; value: object; openLevels: number }) {
  const [isOpen, setOpen] = useState(openLevels > 0);
  return (
    <>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
        className="flex items-start rounded pr-1 text-left text-muted hover:bg-subtle"
      >
        <ChevronRight size={14} className={clsx("mt-1.25 mr-0.5 shrink-0", isOpen && "rotate-90")} aria-hidden />
        <span>
          {name !== undefined && `${name}: `}
          <span className="whitespace-nowrap">
            {Array.isArray(value) ? `[${count(value.length, "item")}]` : `{${count(sizeOf(value), "key")}}`}
          </span>
        </span>
      </button>
      {isOpen && (
        <div className="ml-1.5 border-l pl-2">
          <Members value={value} openLevels={openLevels - 1} />
        </div>
      )}
    </>
  );
}

/** `bare` leaves a text's quotes out, where nothing could be taken for a number. */
export function Leaf({ value, bare }: { value: unknown; bare?: boolean }) {
  const [shown, more] = useMore(typeof value === "string" ? value.length : 0, 400, "characters");
  if (typeof value !== "string") {
    return <span className={typeof value === "number" ? "text-info" : "text-violet"}>{JSON.stringify(value)}</span>;
  }
  if (value === PLACEHOLDER) return <Placeholder />;
  const name = fileName(value);
  if (name) return <FileValue handle={value} name={name} />;
  if (!more && safeLink(value)) return <OutLink href={value}>{value}</OutLink>;
  const text = more ? `${value.slice(0, shown)}…` : value;
  return (
    <>
      <span className="whitespace-pre-wrap">{bare ? text : `"${text}"`}</span> {more}
    </>
  );
}
