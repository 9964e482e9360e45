import { Copy } from "lucide-react";
import { IconButton } from "./Button";
import { toast } from "./toast";

export function CopyButton({ text, label = "Copy", small }: { text: string; label?: string; small?: boolean }) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied.");
    } catch {
      toast("The browser does not allow copying here. Select the text instead.", "warn");
    }
  };
  return <IconButton icon={Copy} label={label} small={small} onClick={copy} />;
}

/** A key, a link or a command. */
export function Copyable({ text, label }: { text: string; label: string }) {
  return (
    <div className="flex items-center gap-2 rounded-lg border bg-canvas py-1 pr-1 pl-3">
      <code className="min-w-0 flex-1 select-all break-all text-xs">{text}</code>
      <CopyButton text={text} label={`Copy ${label}`} />
    </div>
  );
}
