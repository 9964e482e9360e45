/** The `agent` of a run whose agent has never been saved. */
export const UNSAVED = "draft";

type Origin = { agent: string; version: number | null };

/** A run of unsaved edits to an agent of the library has its id, and no version. */
export const hasLibraryAgent = ({ agent }: Origin) => agent.startsWith("agt_");
export const isDraft = (run: Origin) => run.version === null && (run.agent === UNSAVED || hasLibraryAgent(run));
