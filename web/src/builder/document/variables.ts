/** The names that a Jinja template or expression reads. It only suggests pins: the server has the last word. */
const KEYWORDS = new Set(
  `and or not in is if elif else endif for endfor set endset with endwith without context true false none True False None
  loop recursive macro endmacro call endcall filter endfilter raw endraw break continue range dict namespace`.split(
    /\s+/,
  ),
);
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g;
const NAME = /(\. ?|\| ?|\bis(?: not)? )?(?<![\p{L}\p{N}_])([\p{L}_][\p{L}\p{N}_]*)(\s*(?:\(|=(?!=)))?/gu;
const BINDING = /^[-+\s]*(?:for\s([^|]*?)\sin\s|set\s([^=]*)|with\s([^=]*)|macro\s(.*))/s;

function namesIn(code: string): string[] {
  const found = [...code.replace(STRING, '""').replace(/\s+/g, " ").matchAll(NAME)];
  return found.flatMap(([, before, name = "", after]) => (before || after || KEYWORDS.has(name) ? [] : [name]));
}

export function variablesOf(source: string, format: unknown): string[] {
  if (format === "expression") return [...new Set(namesIn(source))];
  if (format !== "template" && format !== "prompt") return [];
  const live = source.replace(/\{#.*?(#\}|$)|\{%[-+\s]*raw\b.*?(endraw[-+\s]*%\}|$)/gs, "");
  const parts = [...live.matchAll(/\{[{%](.*?)([}%]\}|$)/gs)].flatMap(([, code = "", end]) => (end ? [code] : []));
  const bound = new Set(
    parts.flatMap(
      (code) =>
        BINDING.exec(code)
          ?.slice(1)
          .join(" ")
          .split(/[^\p{L}\p{N}_]+/u) ?? [],
    ),
  );
  return [...new Set(parts.flatMap(namesIn))].filter((name) => !bound.has(name));
}
