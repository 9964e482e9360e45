import { useSearchParams } from "react-router";

/** A list's filters, kept in the address so that Back and a reload find them. An empty one is left out. */
export function useAddress<Name extends string>() {
  const [search, setSearch] = useSearchParams();
  return {
    get: (name: Name) => search.get(name) ?? "",
    set(changes: Partial<Record<Name, string>>) {
      // The address, not `search`, which lags behind two quick changes.
      const next = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries<string | undefined>(changes))
        value ? next.set(name, value) : next.delete(name);
      setSearch(next, { replace: true, flushSync: true });
    },
  };
}
