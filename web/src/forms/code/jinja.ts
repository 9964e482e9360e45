import { autocompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { codeSpans, namesUsed, type Syntax } from "../templates";

const FILTERS =
  `abs batch capitalize default escape first float format groupby indent int join last length lower map max
  min reject rejectattr replace reverse round select selectattr sort string sum title tojson trim truncate unique upper`
    .split(/\s+/)
    .map((label) => ({ label }));

/** Also closes a tag that the name is the start of. */
const closing = (label: string): Completion => ({
  label,
  apply(view, _completion, from, to) {
    const before = view.state.sliceDoc(Math.max(from - 20, 0), from);
    const isOpen = /\{\{\s*$/.test(before) && !/^[^{]*\}\}/.test(view.state.sliceDoc(to));
    const insert = isOpen ? `${before.endsWith("{") ? " " : ""}${label} }}` : label;
    view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input.complete",
    });
  },
});

function complete(context: CompletionContext, syntax: Syntax, variables: string[]) {
  const before = context.state.sliceDoc(0, context.pos);
  const isInCode = codeSpans(`${before} `, syntax).some(({ to }) => to > context.pos);
  const word = context.matchBefore(/[\p{L}\p{N}_.]*/u);
  if (!isInCode || !word) return null;
  if (context.matchBefore(/\|\s*\w*/)) return { from: word.from, options: FILTERS };
  if (!word.text && !context.explicit && !context.matchBefore(/\{\{\s*/)) return null;
  return { from: word.from, options: variables.map(closing) };
}

export function jinja(syntax: Syntax, variables: string[]): Extension {
  const mark = (name: string, { from, to }: { from: number; to: number }) =>
    Decoration.mark({ class: name }).range(from, to);
  return [
    autocompletion({
      override: [(context) => complete(context, syntax, variables)],
      icons: false,
      interactionDelay: 0,
    }),
    EditorView.decorations.compute(["doc"], ({ doc }) => {
      const text = doc.toString();
      const tags = syntax === "template" ? codeSpans(text, syntax).map((span) => mark("cm-tag", span)) : [];
      const names = namesUsed(text, syntax).map((use) =>
        mark(variables.includes(use.name) ? "cm-variable" : "cm-unknown", use),
      );
      return Decoration.set([...tags, ...names], true);
    }),
  ];
}
