import { FileUp } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";

/** Takes files dropped anywhere in the window, and says so while they are held over it. */
export function DropTarget({ label, onFiles }: { label: string; onFiles(files: File[]): void }) {
  const [depth, setDepth] = useState(0);
  const take = useEffectEvent(onFiles);
  useEffect(() => {
    const stop = new AbortController();
    const listen = (name: "dragenter" | "dragover" | "dragleave" | "drop", react: (files: FileList) => void) =>
      window.addEventListener(
        name,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          react(event.dataTransfer.files);
        },
        { signal: stop.signal },
      );
    // Each element on the way sends its own enter and leave.
    listen("dragenter", () => setDepth((now) => now + 1));
    listen("dragleave", () => setDepth((now) => Math.max(0, now - 1)));
    listen("dragover", () => {});
    listen("drop", (files) => {
      setDepth(0);
      if (files.length) take([...files]);
    });
    return () => stop.abort();
  }, []);
  if (!depth) return null;
  return (
    <div className="pointer-events-none fixed inset-0 z-50 grid place-items-center bg-scrim">
      <p className="grid justify-items-center gap-2 rounded-xl border-2 border-accent border-dashed bg-surface px-16 py-12 font-semibold text-base shadow-float">
        <FileUp size={24} className="text-accent" aria-hidden />
        {label}
      </p>
    </div>
  );
}
