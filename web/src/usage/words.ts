import type { Schemas } from "../api/types";
import { compactNumber, grouped } from "../format/numbers";
import { duration } from "../format/time";

type Cost = Schemas["Cost"];
type Context = Schemas["ContextUse"];

export function totalTokens(tokens: Schemas["Tokens"]): number {
  return tokens.input + tokens.output + tokens.cache_write + tokens.cache_read;
}

export function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${grouped(usd, 2)}`;
}

/** A plus marks a sum that leaves out unpriced tokens. */
export function costText({ usd, unpriced_models: unpriced }: Pick<Cost, "usd" | "unpriced_models">): string {
  return usd === null ? "unpriced" : `${dollars(usd)}${unpriced.length > 0 ? "+" : ""}`;
}

export function unpricedText({ unpriced_tokens: tokens, unpriced_models: models }: Cost): string | undefined {
  return models.length > 0 ? `${compactNumber(tokens)} tokens are unpriced: ${models.join(", ")}` : undefined;
}

export function percentFull({ tokens, window }: Context): number | null {
  return window ? Math.min(100, Math.floor((tokens * 100) / window)) : null;
}

export function contextText(context: Context): string {
  const { tokens, window, compacted } = context;
  const share = window ? ` of ${compactNumber(window)} (${percentFull(context)}%)` : " tokens";
  return `${compactNumber(tokens)}${share}${compacted ? ", just compacted" : ""}`;
}

export function length(seconds: number): string {
  const hours = Math.floor(seconds / 3600);
  return hours < 48 ? duration(seconds * 1000) : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}
