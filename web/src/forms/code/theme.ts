import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const token = (name: string) => `var(--color-${name})`;
const underline = (colour: string) => ({
  textDecoration: `underline wavy ${token(colour)}`,
  textUnderlineOffset: "3px",
});

export const theme = [
  EditorView.theme({
    "&": { color: token("ink"), fontSize: "12.5px" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": {
      fontFamily: "var(--font-mono)",
      fontVariantLigatures: "none",
      lineHeight: "20px",
      overflow: "auto",
      borderRadius: "7px",
    },
    ".cm-content": { padding: "6px 0", caretColor: token("ink") },
    ".cm-line": { padding: "0 10px" },
    ".cm-placeholder": { color: token("muted") },
    ".cm-gutters": { background: token("canvas"), color: token("muted"), border: "none" },
    "&.cm-focused .cm-matchingBracket": { background: token("accent-soft") },
    "&.cm-focused .cm-nonmatchingBracket": { background: token("bad-soft") },
    ".cm-tooltip": {
      background: token("raised"),
      border: `1px solid ${token("line")}`,
      borderRadius: "8px",
      boxShadow: "var(--shadow-float)",
      overflow: "hidden",
    },
    ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--font-mono)", padding: "4px", maxHeight: "16em" },
    ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { padding: "5px 8px", borderRadius: "6px" },
    ".cm-tooltip-autocomplete ul li[aria-selected]": { background: token("accent-soft"), color: token("ink") },
    ".cm-completionMatchedText": { textDecoration: "none", fontWeight: "700" },
    ".cm-diagnostic-error": { borderLeftColor: token("bad"), fontFamily: "var(--font-sans)", maxWidth: "32em" },
    // CodeMirror draws these two with data: images, which the Content-Security-Policy refuses.
    ".cm-lintRange-error": { backgroundImage: "none", ...underline("bad") },
    ".cm-lint-marker-error": {
      content: "normal",
      background: token("bad"),
      borderRadius: "50%",
      transform: "translateY(1px) scale(0.6)",
    },
    ".cm-tag": { background: token("accent-soft"), color: token("ink"), borderRadius: "3px" },
    ".cm-variable": { color: token("accent"), fontWeight: "600" },
    ".cm-unknown": { color: token("warn"), ...underline("warn") },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: token("info") },
      { tag: tags.string, color: token("good") },
      { tag: [tags.number, tags.bool, tags.null], color: token("pink") },
      { tag: [tags.keyword, tags.labelName], color: token("violet") },
      { tag: [tags.comment, tags.punctuation], color: token("muted") },
    ]),
  ),
];
