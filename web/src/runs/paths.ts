/** A scope is empty for the top graph, and gains `/node:firing:index` for each loop or nested agent. */

export type StepId = { scope: string; node: string; firing: number };

export const isOver = (status: string) => ["succeeded", "failed", "cancelled"].includes(status);

/** The steps that a scope lies in, outermost first, each with the index of the scope that it leads to. */
export function stepsAround(scope: string): (StepId & { index: number })[] {
  const segments = scope.split("/");
  return segments.slice(1).map((segment, depth) => {
    const [name = "", firing, index] = segment.split(":");
    const outer = segments.slice(0, depth + 1).join("/");
    return { scope: outer, node: decodeURIComponent(name), firing: Number(firing), index: Number(index) };
  });
}

/** The step's `path`, spelt as the server spells it. */
export function stepPath({ scope, node, firing }: StepId): string {
  const quoted = encodeURIComponent(node)
    .replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll("%20", " ");
  return `${scope}/${quoted}:${firing}:`;
}

/** `digest[2].summary` */
export const stepLabel = ({ scope, node }: StepId) =>
  stepsAround(scope)
    .map((step) => `${step.node}[${step.index}].`)
    .join("") + node;
