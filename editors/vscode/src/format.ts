const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** 950, 6.2k, 200k, 1m. */
export function shortNumber(number: number): string {
  return COMPACT.format(number).toLowerCase();
}
