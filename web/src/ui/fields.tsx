import clsx from "clsx";
import { Search } from "lucide-react";
import { Switch as RadixSwitch } from "radix-ui";
import { type ComponentProps, createContext, type ReactNode, useContext, useId } from "react";

type Labelling = { id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean };
const FieldContext = createContext<Labelling>({});

/** What a control inside a `Field` spreads on itself. */
export const useLabelling = () => useContext(FieldContext);

/** Keeps a `Field`'s label from the several controls inside it, which name themselves. */
export const Unlabelled = ({ children }: { children: ReactNode }) => <FieldContext value={{}}>{children}</FieldContext>;

type FieldProps = { label: ReactNode; help?: ReactNode; error?: ReactNode; aside?: ReactNode; children: ReactNode };

export function Field({ label, help, error, aside, children }: FieldProps) {
  const id = useId();
  const note = error || help;
  return (
    <div className="grid min-w-0 content-start gap-1">
      <div className="flex items-center justify-between gap-2">
        <label htmlFor={id} className="min-w-0 font-medium wrap-anywhere">
          {label}
        </label>
        {aside}
      </div>
      <FieldContext value={{ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": !!error }}>
        {children}
      </FieldContext>
      {note && (
        <p id={`${id}-note`} className={clsx("text-xs", error ? "text-bad" : "text-muted")}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input className={clsx("control", className)} {...useLabelling()} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">) {
  return (
    <textarea
      className={clsx("control field-sizing-content max-h-96 min-h-16", className)}
      {...useLabelling()}
      {...rest}
    />
  );
}

export function Select({ className, ...rest }: ComponentProps<"select">) {
  return <select className={clsx("control h-8.5 max-sm:h-10", className)} {...useLabelling()} {...rest} />;
}

export function SearchInput({ label, className, ...rest }: ComponentProps<"input"> & { label: string }) {
  return (
    <div className={clsx("relative", className)}>
      <Search
        size={15}
        className="pointer-events-none absolute top-1/2 left-2.5 -translate-y-1/2 text-muted"
        aria-hidden
      />
      <input type="search" aria-label={label} placeholder={label} className="control pl-8" {...rest} />
    </div>
  );
}

type SwitchProps = {
  label: ReactNode;
  help?: ReactNode;
  checked: boolean;
  disabled?: boolean;
  onChange(on: boolean): void;
};

export function Switch({ label, help, checked, disabled, onChange }: SwitchProps) {
  const id = useId();
  return (
    <div className="flex items-start gap-2.5">
      <RadixSwitch.Root
        id={id}
        checked={checked}
        disabled={disabled}
        onCheckedChange={onChange}
        aria-describedby={help ? `${id}-help` : undefined}
        className="h-5 w-8.5 shrink-0 rounded-full bg-line-strong p-0.5 transition-colors disabled:opacity-50 data-[state=checked]:bg-accent"
      >
        <RadixSwitch.Thumb className="block size-4 rounded-full bg-surface transition-transform data-[state=checked]:translate-x-3.5" />
      </RadixSwitch.Root>
      <div className="min-w-0">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {help && (
          <p id={`${id}-help`} className="text-muted text-xs">
            {help}
          </p>
        )}
      </div>
    </div>
  );
}

/** A form whose named controls arrive as text. */
export function Form({
  onSubmit,
  className,
  ...rest
}: Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit(values: Record<string, string>): void }) {
  return (
    <form
      className={clsx("grid gap-4", className)}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
      {...rest}
    />
  );
}
