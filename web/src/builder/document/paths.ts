/** Paths as graph/paths.py reads them: `news.entries.0.title`, `inputs["API Key"]`. */
export type Path = readonly (string | number)[];

const WORD = String.raw`[^\s.\[\]"'{}]+`;
const WHOLE_WORD = new RegExp(`^${WORD}$`);
const INDEX = /^(0|-?[1-9][0-9]{0,17})$/;
const SEGMENT = new RegExp(
  String.raw`\.(${WORD}(?: +${WORD})*)|\.?\[(?:("(?:[^"\\]|\\.)*")|'([^']*)'|(-?[0-9]{1,18}))\]`,
  "gy",
);

/** Null if the text is not a path. */
export function parsePath(text: string): Path | null {
  const dotted = `.${text.trim()}`;
  const matches = [...dotted.matchAll(SEGMENT)];
  if (matches.map(([whole]) => whole).join("") !== dotted) return null;
  try {
    return matches.map(([, bare, doubleQuoted, singleQuoted, index]) => {
      if (bare !== undefined) return INDEX.test(bare) ? Number(bare) : bare;
      return doubleQuoted ? (JSON.parse(doubleQuoted) as string) : (singleQuoted ?? Number(index));
    });
  } catch {
    return null;
  }
}

export function formatPath(path: Path): string {
  const spell = (segment: string | number) =>
    typeof segment === "number" || (WHOLE_WORD.test(segment) && !INDEX.test(segment))
      ? `.${segment}`
      : `[${JSON.stringify(segment)}]`;
  return path.map(spell).join("").replace(/^\./, "");
}
