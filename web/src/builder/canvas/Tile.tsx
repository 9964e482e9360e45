import type { LucideIcon } from "lucide-react";

export function Tile({ icon: Icon, colour }: { icon: LucideIcon; colour: string }) {
  return (
    <span className="grid size-7 shrink-0 place-items-center rounded-lg bg-current/12" style={{ color: colour }}>
      <Icon size={15} aria-hidden />
    </span>
  );
}
