import clsx from "clsx";
import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Button, buttonClass } from "./Button";
import { FormError } from "./states";

type Props = { title: ReactNode; description?: ReactNode; wide?: boolean; onClose(): void; children: ReactNode };

/** Focus on an icon button would open its hint, which would then take the first Escape. */
function skipHints(event: Event) {
  const content = event.currentTarget as HTMLElement;
  if (!content.querySelector("button, a, input, select, textarea")?.matches("button[aria-label]")) return;
  event.preventDefault();
  content.focus();
}

/** A menu's item goes with its menu, so the menu's button stands for it. */
function focusedControl() {
  const menuButton = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButton ? document.getElementById(menuButton) : document.activeElement;
}

/** It is open while it is rendered. */
export function Dialog({ title, description, wide, onClose, children }: Props) {
  const [opener] = useState(focusedControl);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-40 grid items-start justify-items-center overflow-y-auto bg-scrim p-3 sm:py-[10vh]">
          <Radix.Content
            className={clsx(
              "relative w-full min-w-0 rounded-xl border bg-surface p-5 shadow-float outline-none",
              wide ? "max-w-3xl" : "max-w-md",
            )}
            onOpenAutoFocus={skipHints}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
            {...(description ? {} : { "aria-describedby": undefined })}
          >
            <Radix.Title className="pr-8 font-semibold text-base wrap-anywhere">{title}</Radix.Title>
            {description && <Radix.Description className="mt-1 text-muted">{description}</Radix.Description>}
            <div className="mt-4">{children}</div>
            <Radix.Close
              aria-label="Close"
              className={clsx(buttonClass({ look: "quiet", small: true }), "absolute top-4 right-3")}
            >
              <X size={16} aria-hidden />
            </Radix.Close>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Cancel, and then the given buttons. */
export function DialogActions({ children }: { children: ReactNode }) {
  return (
    <div className="mt-1 flex justify-end gap-2">
      <Radix.Close className={buttonClass()}>Cancel</Radix.Close>
      {children}
    </div>
  );
}

/** The end of a dialog's form, whose mutation has `meta: { showsError: true }`. */
export function DialogSubmit({ of, children }: { of: { error: unknown; isPending: boolean }; children: ReactNode }) {
  return (
    <>
      <FormError error={of.error} />
      <DialogActions>
        <Button type="submit" look="primary" busy={of.isPending}>
          {children}
        </Button>
      </DialogActions>
    </>
  );
}

type ConfirmProps = {
  title: string;
  description: ReactNode;
  action: string;
  onConfirm(): Promise<unknown>;
  onClose(): void;
};

/** Stays open if the work fails. */
export function Confirm({ title, description, action, onConfirm, onClose }: ConfirmProps) {
  const [busy, setBusy] = useState(false);
  const confirm = () => {
    setBusy(true);
    onConfirm().then(onClose, () => setBusy(false));
  };
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      <DialogActions>
        <Button look="danger" busy={busy} onClick={confirm}>
          {action}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
