import { Download, FlaskConical } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, buttonClass } from "@/ui/Button";
import { Badge } from "@/ui/tones";
import { isRaster } from "./kinds";

export const OutLink = ({ href, children }: { href: string; children: ReactNode }) => (
  <a href={href} target="_blank" rel="noopener noreferrer" className="link">
    {children}
  </a>
);

export const DownloadLink = ({ href, children }: { href: string; children: ReactNode }) => (
  <a href={href} download className={buttonClass({ small: true })}>
    <Download size={13} aria-hidden />
    {children}
  </a>
);

export const Placeholder = () => (
  <Badge tone="info">
    <FlaskConical size={12} aria-hidden />
    Dry run: not sent
  </Badge>
);

/** The server gives every file as bytes to download, so not even an SVG that is named .png can render. */
export function FileValue({ handle, name, preview }: { handle: string; name: string; preview?: boolean }) {
  const [broken, setBroken] = useState<string>();
  const address = `/api/v1/files/content?${new URLSearchParams({ handle })}`;
  return (
    <span className="inline-grid max-w-full justify-items-start gap-2 font-sans">
      {preview && isRaster(name) && broken !== handle && (
        <img
          src={address}
          alt={name}
          loading="lazy"
          onError={() => setBroken(handle)}
          className="max-h-80 max-w-full rounded-lg border"
        />
      )}
      <a href={address} download className="link inline-flex items-center gap-1.5 wrap-anywhere">
        <Download size={14} className="shrink-0" aria-hidden />
        {name}
      </a>
    </span>
  );
}

/** How many of a long list to show, and the button that shows more. */
export function useMore(total: number, first: number, noun: string): [number, ReactNode] {
  const [shown, setShown] = useState(first);
  const button = shown < total && (
    <Button small look="quiet" className="font-sans" onClick={() => setShown(shown + Math.min(shown * 4, first * 20))}>
      Show more ({(total - shown).toLocaleString("en")} {noun} left)
    </Button>
  );
  return [shown, button];
}
