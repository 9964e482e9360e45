import { api } from "@/api/client";
import { Combobox } from "./Combobox";

type Props = {
  /** Empty or null means the default. */
  value: string | null | undefined;
  onChange(name: string): void;
  /** Needed only outside a `Field`. */
  label?: string;
  placeholder?: string;
  readOnly?: boolean;
};

export function ModelPicker({ value, onChange, label, placeholder, readOnly }: Props) {
  const { data } = api.useQuery("get", "/api/v1/models", undefined, { staleTime: 30_000 });
  const models = (data?.items ?? []).toSorted((one, other) => Number(other.ready) - Number(one.ready));
  const problem = models.find(({ name }) => name === value)?.problem;
  return (
    <div className="grid min-w-0 gap-1">
      <Combobox
        aria-label={label}
        className="text-ellipsis"
        readOnly={readOnly}
        placeholder={placeholder ?? (data ? `Default: ${data.default}` : "provider:name")}
        value={value ?? ""}
        suggestions={models.map(({ name, ready }) => ({ value: name, detail: ready ? "Ready" : "Not set up" }))}
        onChange={onChange}
        onChoose={onChange}
      />
      {problem && <p className="text-warn text-xs wrap-anywhere">{problem}</p>}
    </div>
  );
}
