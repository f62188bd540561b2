/** Groups thousands without `Intl`, whose first use costs more than reading a small capture. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Like "1,200 packets". `shown` is the number's text, if it is not to be the nearest whole number. */
export function countOf(count: number, noun: string, shown = formatCount(Math.round(count))): string {
  return `${shown} ${noun}${shown === "1" ? "" : "s"}`;
}
