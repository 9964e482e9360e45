import { useEffect, useState } from "react";
import { ApiError, http, raw, type Schemas } from "@/api/client";
import { forCanvas } from "./problems";
import { useBuilder } from "./store";

const PAUSE_MILLISECONDS = 300;
const RETRY_MILLISECONDS = 5000;

/** Has the server check the text whenever editing pauses. Gives the reason if it could not. */
export function useChecking(): string | undefined {
  const text = useBuilder((state) => state.text);
  const agent = useBuilder((state) => state.base?.id);
  const mayEdit = useBuilder((state) => state.mayEdit);
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    // A reader would be told of nested agents that only the editors may see.
    if (!mayEdit) return;
    const stop = new AbortController();
    async function check() {
      try {
        const { data } = await http.POST("/api/v1/agents/validate", {
          params: { query: { agent } },
          signal: stop.signal,
          ...raw(text),
        });
        if (stop.signal.aborted) return;
        const { problems, gaps } = data as Schemas["Validation"];
        useBuilder.setState({
          problems: [...problems.map(forCanvas), ...gaps.map((gap) => ({ ...gap, isWarning: true }))],
          checkedText: text,
        });
        setFailure(undefined);
      } catch (error) {
        if (stop.signal.aborted) return;
        setFailure(error instanceof ApiError ? error.detail : "The answer was cut short.");
        timer = setTimeout(check, RETRY_MILLISECONDS);
      }
    }
    let timer = setTimeout(check, PAUSE_MILLISECONDS);
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [text, agent, mayEdit]);
  return failure;
}
