import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import { Tooltip } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";
import { Link, type LinkProps } from "react-router";

const LOOKS = {
  primary: "bg-accent text-on-accent hover:brightness-90",
  plain: "border border-line-strong bg-surface hover:bg-subtle",
  quiet: "text-muted hover:bg-subtle hover:text-ink",
  danger: "bg-bad text-surface hover:brightness-90",
};
const BASE =
  "inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-lg font-medium transition-colors disabled:pointer-events-none disabled:opacity-50 aria-disabled:cursor-default aria-disabled:opacity-50";

type Look = { look?: keyof typeof LOOKS; small?: boolean; icon?: LucideIcon };

export const buttonClass = ({ look = "plain", small }: Look = {}) =>
  clsx(BASE, LOOKS[look], small ? "h-7 px-2 text-xs" : "h-8 px-3 max-sm:h-10");

export function Button(props: ComponentProps<"button"> & Look & { busy?: boolean }) {
  const { look, small, icon, busy, className, children, disabled, onClick, ...rest } = props;
  const Icon = busy ? LoaderCircle : icon;
  // A busy button is not `disabled`, which would drop the keyboard's focus.
  return (
    <button
      type="button"
      className={clsx(buttonClass(props), className)}
      disabled={disabled && !busy}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon size={small ? 13 : 15} className={clsx(busy && "motion-safe:animate-spin")} aria-hidden />}
      {children}
    </button>
  );
}

export function ButtonLink({ look, small, icon: Icon, className, children, ...rest }: LinkProps & Look) {
  return (
    <Link className={clsx(buttonClass({ look, small }), className)} {...rest}>
      {Icon && <Icon size={small ? 13 : 15} aria-hidden />}
      {children}
    </Link>
  );
}

export function IconButton(props: ComponentProps<"button"> & Look & { icon: LucideIcon; label: string }) {
  const { look = "quiet", small, icon: Icon, label, className, ...rest } = props;
  return (
    <Hint text={label}>
      <button
        type="button"
        aria-label={label}
        className={clsx(BASE, LOOKS[look], small ? "size-6" : "size-8", className)}
        {...rest}
      >
        <Icon size={small ? 14 : 16} aria-hidden />
      </button>
    </Hint>
  );
}

export function Hint({ text, side, children }: { text: ReactNode; side?: "right" | "bottom"; children: ReactNode }) {
  return (
    <Tooltip.Root disableHoverableContent>
      <Tooltip.Trigger asChild>{children}</Tooltip.Trigger>
      <Tooltip.Portal>
        <Tooltip.Content
          side={side}
          sideOffset={6}
          className="z-60 max-w-72 rounded-md bg-ink px-2 py-1 text-surface text-xs"
        >
          {text}
        </Tooltip.Content>
      </Tooltip.Portal>
    </Tooltip.Root>
  );
}
