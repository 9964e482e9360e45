const HOUR = 3600;

/** When a day such as 2026-03-29 begins in a time zone, in Unix seconds. `later` adds days. */
export function startOfDay(day: string, timeZone: string, later = 0): number | undefined {
  const inUtc = Date.parse(`${day}T00:00Z`) / 1000 + later * 24 * HOUR;
  if (!/^[1-9]\d{3}-\d\d-\d\d$/.test(day) || Number.isNaN(inUtc)) return undefined;
  const dayAt = (zone: string) => {
    const format = new Intl.DateTimeFormat("sv", { timeZone: zone, dateStyle: "short" });
    return (seconds: number) => format.format(seconds * 1000);
  };
  const [wanted, local] = [dayAt("UTC")(inUtc), dayAt(timeZone)];
  // Stepping finds it even where a change of clocks leaves midnight out. Zones differ by quarter hours.
  let moment = inUtc - 15 * HOUR;
  while (local(moment) < wanted && moment < inUtc + 15 * HOUR) moment += HOUR / 4;
  return moment;
}
