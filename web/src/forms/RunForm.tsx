import { Braces, ChevronRight, Play, RotateCcw } from "lucide-react";
import { type MouseEvent, type ReactNode, useRef, useState } from "react";
import { Button, IconButton } from "@/ui/Button";
import { Field, Form, Switch } from "@/ui/fields";
import { money } from "@/ui/format";
import { FormError } from "@/ui/states";
import { ModelPicker } from "./ModelPicker";
import { SchemaControl } from "./SchemaControl";
import { asObject, asText, kindOf, own, plain, type Schema, type Values, withValue } from "./schema";

type Options = { model: string | null; budget_usd: number | null; review_writes: boolean; dry_run: boolean };
export type RunRequest = Options & { inputs: Values };

type Props = {
  /** JSON Schemas by name. */
  inputs: Values;
  /** Read once. Give the form another `key` to start again. */
  initial?: Values;
  /** Whether it starts as a dry run. */
  dryRun?: boolean;
  busy?: boolean;
  error?: unknown;
  onSubmit(request: RunRequest): void;
  /** Secret inputs for which the server already has a value. */
  kept?: string[];
  /** Beside the Run button. `read` gives the inputs, or nothing while one is half typed. */
  actions?(read: () => Values | undefined): ReactNode;
  /** Below the inputs. */
  children?: ReactNode;
};

export function RunForm({ inputs, initial = {}, dryRun, busy, error, onSubmit, kept = [], actions, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const [values, setValues] = useState(initial);
  const [options, setOptions] = useState<Options>({
    model: null,
    budget_usd: null,
    review_writes: false,
    dry_run: !!dryRun,
  });
  const [wasTried, setTried] = useState(false);
  const fields = Object.entries(inputs).map(([name, declared]) => {
    const [schema, value] = [asObject(declared), own(values, name)];
    const isKept = kept.includes(name);
    return { name, schema, value, isKept, isMissing: value === undefined && !isKept && !("default" in schema) };
  });

  const read = () => {
    const unfinished = form.current?.querySelector("[data-unfinished]");
    if (!unfinished) return Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(inputs, name)));
    unfinished.closest("details")?.setAttribute("open", "");
    focusWithin(unfinished.parentElement);
  };
  const submit = () => {
    const given = read();
    if (!given || busy) return;
    setTried(true);
    if (fields.some((field) => field.isMissing)) focusWithin(form.current?.querySelector("[data-missing]"));
    else onSubmit({ ...options, model: options.model?.trim() || null, inputs: given });
  };

  return (
    <Form
      ref={form}
      aria-label="Run"
      className="grid-cols-1"
      onSubmit={submit}
      onKeyDown={(event) => {
        const isOurs = event.currentTarget.contains(event.target as Node);
        if (isOurs && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
          event.preventDefault();
          submit();
        }
      }}
    >
      {!fields.length && <p className="text-muted">This agent takes no inputs.</p>}
      {fields.map(({ name, isMissing, ...field }) => (
        <div key={name} data-input data-missing={isMissing || undefined}>
          <InputField
            {...field}
            name={name}
            error={wasTried && isMissing ? "This is required." : undefined}
            onChange={(value) => setValues((before) => withValue(before, name, value))}
          />
        </div>
      ))}
      {children}
      <RunOptions options={options} onChange={(change) => setOptions({ ...options, ...change })} />
      <FormError error={error} />
      <div className="flex flex-wrap items-center gap-2">
        <Button type="submit" look="primary" icon={Play} busy={busy}>
          {options.dry_run ? "Dry run" : "Run"}
        </Button>
        {actions?.(read)}
      </div>
    </Form>
  );
}

function focusWithin(part: Element | null | undefined) {
  const find = (selector: string) => part?.querySelector<HTMLElement>(selector);
  (find("input:not([hidden]), textarea, [contenteditable], select") ?? find("button"))?.focus();
}

type FieldProps = {
  name: string;
  schema: Schema;
  value: unknown;
  isKept: boolean;
  error?: string;
  onChange(value: unknown): void;
};

function InputField({ name, schema, value, isKept, error, onChange }: FieldProps) {
  const [asJson, setAsJson] = useState(false);
  const label = asText(schema.title) || name;
  const kind = kindOf(plain(schema));
  const isOptional = "default" in schema;
  const switchView = ({ currentTarget }: MouseEvent) => {
    const unfinished = currentTarget.closest("[data-input]")?.querySelector("[data-unfinished]");
    if (unfinished) focusWithin(unfinished.parentElement);
    else setAsJson(!asJson);
  };
  const aside = (
    <span className="flex h-5 items-center gap-1 text-muted text-xs">
      {isOptional && value !== undefined && (
        <IconButton small icon={RotateCcw} label={`Reset ${label}`} onClick={() => onChange(undefined)} />
      )}
      {(kind === "list" || kind === "object") && (
        <IconButton
          small
          icon={Braces}
          label={`Edit ${label} as JSON`}
          aria-pressed={asJson}
          className="aria-pressed:bg-accent-soft aria-pressed:text-accent"
          onClick={switchView}
        />
      )}
      {!isOptional && !isKept && "Required"}
    </span>
  );
  const help = isKept ? "Saved in the preset. Type here to use another." : asText(schema.description);
  return (
    <Field {...{ label, help, error, aside }}>
      <SchemaControl {...{ label, schema, value, onChange, asJson }} />
    </Field>
  );
}

function RunOptions({ options, onChange }: { options: Options; onChange(change: Partial<Options>): void }) {
  const { model, budget_usd: budget, dry_run, review_writes } = options;
  const chosen = [model, budget !== null && money(budget), dry_run && "dry run", review_writes && "review writes"];
  return (
    <details className="group border-t pt-3">
      <summary className="flex list-none items-center gap-1 rounded font-medium">
        <ChevronRight size={15} className="shrink-0 text-muted group-open:rotate-90" aria-hidden />
        Options
        <span className="ml-1 truncate font-normal text-muted">{chosen.filter(Boolean).join(" · ")}</span>
      </summary>
      <div className="mt-3 grid grid-cols-[repeat(auto-fit,minmax(14rem,1fr))] gap-4">
        <Field label="Model" help="Overrides the model of every node.">
          <ModelPicker placeholder="As the agent says" value={model} onChange={(name) => onChange({ model: name })} />
        </Field>
        <Field label="Budget in US dollars" help="The run never spends more.">
          <SchemaControl
            label="Budget in US dollars"
            schema={{ type: "number", minimum: 0 }}
            value={budget ?? undefined}
            onChange={(dollars) => onChange({ budget_usd: (dollars as number | undefined) ?? null })}
          />
        </Field>
        <Switch
          label="Dry run"
          help="List the writes, and make none."
          checked={dry_run}
          onChange={(on) => onChange({ dry_run: on })}
        />
        <Switch
          label="Review writes"
          help="Ask me before each write."
          checked={review_writes}
          onChange={(on) => onChange({ review_writes: on })}
        />
      </div>
    </details>
  );
}
