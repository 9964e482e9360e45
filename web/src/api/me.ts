import { api, ME, type Schemas } from "./client";

export const useMeQuery = () => api.useQuery("get", ME, undefined, { staleTime: 60_000 });

/** Only inside the shell, which shows nothing until it knows who is there. */
export const useMe = () => useMeQuery().data as Schemas["Me"];
