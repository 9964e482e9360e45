import clsx from "clsx";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { IconButton } from "./Button";

export function Menu({ label, trigger, children }: { label: string; trigger?: ReactNode; children: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild aria-label={label}>
        {trigger ?? <IconButton icon={Ellipsis} label={label} />}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className="z-50 min-w-44 rounded-lg border bg-raised p-1 shadow-float outline-none"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

type ItemProps = { icon?: LucideIcon; danger?: boolean; disabled?: boolean; onSelect(): void; children: ReactNode };

export function MenuItem({ icon: Icon, danger, children, ...rest }: ItemProps) {
  return (
    <DropdownMenu.Item
      className={clsx(
        "flex cursor-pointer items-center gap-2 rounded-md px-2 py-1.5 outline-none data-highlighted:bg-subtle data-disabled:opacity-50",
        danger && "text-bad",
      )}
      {...rest}
    >
      {Icon && <Icon size={15} className={clsx(!danger && "text-muted")} aria-hidden />}
      {children}
    </DropdownMenu.Item>
  );
}

export const MenuLine = () => <DropdownMenu.Separator className="my-1 border-t" />;
