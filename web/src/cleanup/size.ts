const UNITS = ["byte", "kilobyte", "megabyte", "gigabyte", "terabyte"];

export function sizeInWords(bytes: number): string {
  const power = Math.min(Math.max(Math.floor(Math.log10(bytes) / 3), 1), UNITS.length - 1);
  const format = new Intl.NumberFormat("en", { style: "unit", unit: UNITS[power], maximumSignificantDigits: 3 });
  return format.format(bytes / 1000 ** power);
}
