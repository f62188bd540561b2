/** Groups thousands without `Intl`, whose first use costs more than reading a small capture. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
