import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { AnyControl } from "./controls/AnyControl";
import { FaultContext } from "./draft";

type Props = {
  label: string;
  value: unknown;
  /** Only ever a whole value. Emptied text is "", and anything else that is emptied is null. */
  onChange(value: unknown): void;
  /** True while what is typed is no value yet, and `value` is therefore behind. Send nothing meanwhile. */
  onUnfinished?(isUnfinished: boolean): void;
  readOnly?: boolean;
};

/** Any JSON value: as text, a number or JSON. */
export function ValueEditor({ label, value, onChange, onUnfinished, readOnly }: Props) {
  const [faults, setFaults] = useState(0);
  const [isEmptied, setEmptied] = useState(false);
  const count = useCallback((change: number) => setFaults((before) => before + change), []);
  const report = useEffectEvent((isUnfinished: boolean) => onUnfinished?.(isUnfinished));
  useEffect(() => void report(faults > 0), [faults]);
  const change = (next: unknown) => {
    setEmptied(next === undefined);
    onChange(next ?? null);
  };
  return (
    <FaultContext value={count}>
      <AnyControl
        {...{ label, readOnly }}
        keepsEmpty
        schema={{}}
        value={isEmptied && value === null ? undefined : value}
        onChange={change}
      />
    </FaultContext>
  );
}
