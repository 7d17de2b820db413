import type { AuditFilters } from "../navigation/route";

/** The instant at which a day starts in the browser's own zone. Anything else is left for the server to judge. */
function startOf(day: string, daysLater: number): string {
  // Without an offset, a date with a time is local, though a date alone would be UTC.
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return Number.isNaN(start.getTime()) ? day : start.toISOString();
}

/** The filters as the API takes them, without those that are not set. */
export function queryOf(filters: AuditFilters): Partial<AuditFilters> {
  const all = { ...filters, since: startOf(filters.since, 0), until: startOf(filters.until, 1) };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value.trim()));
}

export function exportAddress(filters: AuditFilters, format: "csv" | "json"): string {
  return `/api/audit/export?${new URLSearchParams({ format, ...queryOf(filters) })}`;
}
