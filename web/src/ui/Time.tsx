import { useMe } from "@/api/me";

/** A moment in Unix seconds, in the user's time zone. */
export function Time({ at }: { at: number }) {
  const date = new Date(at * 1000);
  const timeZone = useMe().timezone;
  const day = (moment: Date) => moment.toLocaleDateString("en", { timeZone });
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  const dayShown =
    day(date) === day(new Date())
      ? "Today"
      : date.toLocaleDateString(undefined, { timeZone, year, month: "short", day: "numeric" });
  return (
    <time
      dateTime={date.toISOString()}
      title={date.toLocaleString(undefined, { timeZone, dateStyle: "full", timeStyle: "long" })}
      className="whitespace-nowrap"
    >
      {dayShown}, {date.toLocaleTimeString(undefined, { timeZone, timeStyle: "short" })}
    </time>
  );
}
