import type { Schemas } from "@/api/client";
import { money } from "@/ui/format";

type Variant = Schemas["VariantResult"];

export const variantName = ({ version, model }: Variant) => `Version ${version}${model ? ` · ${model}` : ""}`;

/** Rounded down, so that only a clean sheet reads 100%. */
export const passRate = (variant: Variant) => `${Math.floor((100 * variant.passed) / casesOf(variant))}%`;

export const casesOf = (variant: Variant) => variant.passed + variant.failed + variant.errors + variant.unfinished;

export function costOf(...parts: { cost_usd: number; judge_cost_usd: number; priced: boolean }[]): string {
  const known = money(parts.reduce((sum, each) => sum + each.cost_usd + each.judge_cost_usd, 0));
  return parts.every((each) => each.priced) ? known : `${known} + unpriced`;
}
