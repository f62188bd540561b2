/** Groups thousands without `Intl`, whose first use costs more than reading a small capture. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Like "1,200 packets". `shown` is the number's text, if it is not to be the nearest whole number. */
export function countOf(count: number, noun: string, shown = formatCount(Math.round(count))): string {
  return `${shown} ${noun}${shown === "1" ? "" : "s"}`;
}

/** Two or three digits and a metric prefix, with `gap` between them. */
export function scaled(value: number, gap = ""): string {
  const step = value < 999.5 ? 0 : Math.min(4, Math.floor(Math.log10(value / 0.9995) / 3));
  const digits = value / 1000 ** step;
  return `${Number(digits.toPrecision(digits < 99.5 ? 2 : 3))}${gap}${["", "k", "M", "G", "T"][step]}`;
}
