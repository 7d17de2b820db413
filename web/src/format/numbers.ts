// What a card shows is written without `Intl`, whose first use loads the list of locales and holds up the first paint.

const COMPACT_UNITS = ["", "K", "M", "B", "T"];

/** "950", "1.2K", "3M". */
export function compactNumber(value: number): string {
  const tenths = (power: number) => Math.round((value * 10) / 1000 ** power);
  let power = 0;
  while (tenths(power) >= 10_000 && power < COMPACT_UNITS.length - 1) power++;
  return `${tenths(power) / 10}${COMPACT_UNITS[power]}`;
}

/** "1,234", or "1,234.50" with two decimals. It takes at most three. */
export function grouped(value: number, decimals = 0): string {
  return value.toFixed(decimals).replace(/\B(?=(\d{3})+(?!\d))/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];

export function byteSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), BYTE_UNITS.length - 1);
  return `${(bytes / 1000 ** power).toLocaleString("en", { maximumFractionDigits: 1 })} ${BYTE_UNITS[power]}`;
}
