import { EditorSelection } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

/**
 * Left to replace coloured text itself, Chromium carries the colour over in a style attribute,
 * which the Content-Security-Policy refuses. So the editor replaces it first.
 */
export const replacing = EditorView.domEventHandlers({
  compositionstart(_event, view) {
    const { state } = view;
    if (!state.selection.main.empty && !state.readOnly)
      view.dispatch(state.replaceSelection(""), { userEvent: "input.type" });
  },
  beforeinput(event, view) {
    const text = event.data;
    if (event.inputType !== "insertText" || text === null || view.state.readOnly) return false;
    const chosen = document.getSelection();
    const target = chosen?.rangeCount ? chosen.getRangeAt(0) : undefined;
    // The editor hears of a new selection a moment after the browser has it.
    if (view.state.selection.main.empty && target && !target.collapsed) {
      const from = view.posAtDOM(target.startContainer, target.startOffset);
      view.dispatch({ selection: EditorSelection.range(from, view.posAtDOM(target.endContainer, target.endOffset)) });
    }
    const { state } = view;
    const { from, to, empty } = state.selection.main;
    if (empty) return false;
    const typing = () => state.update(state.replaceSelection(text), { userEvent: "input.type", scrollIntoView: true });
    if (!state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, text, typing)))
      view.dispatch(typing());
    return true;
  },
});
