// Parsers for flags that may be repeated. Commander gives each the text and its result so far.

/** For values that may hold commas and spaces, such as paths. */
export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** For values that may hold spaces, such as the names of columns. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((name) => name.trim())];
}

/** For values that commas or spaces separate, such as addresses. */
export function wordList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.trim().split(/[\s,]+/)];
}
