import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { safeLink } from "./kinds";
import { OutLink } from "./parts";
import "./markdown.css";

/** A value's headings lie below the page's own. */
const heading =
  (size: string) =>
  ({ children }: { children?: ReactNode }) => <h4 className={size}>{children}</h4>;

const COMPONENTS: Components = {
  a: ({ href, children }) => (href ? <OutLink href={href}>{children}</OutLink> : <span>{children}</span>),
  // Loading it would tell its server that the value was seen, and whatever a model put into the address.
  img: ({ src, alt }) => {
    const label = `Image: ${alt || src || "no address"}`;
    return src ? <OutLink href={src}>{label}</OutLink> : <span>{label}</span>;
  },
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
  h1: heading("text-lg"),
  h2: heading("text-base"),
  h3: heading(""),
};

/** react-markdown shows raw HTML as the text that it is. */
export default memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS} urlTransform={safeLink}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
