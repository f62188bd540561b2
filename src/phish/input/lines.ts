export const LINE_END = /[\r\n]+/;

/** The lines of a text, a batch at a time. Of a line longer than `longest`, the end may be left off. */
export async function* lineBatches(text: AsyncIterable<string>, longest: number): AsyncGenerator<string[]> {
  let rest = "";
  for await (const piece of text) {
    const lines = piece.split(LINE_END);
    lines[0] = rest.length > longest ? rest : rest + lines[0];
    rest = lines.pop() ?? "";
    yield lines;
  }
  yield [rest];
}

/** Every line, blank ones too, so that each keeps the number that an editor gives it. */
export function splitLines(text: string): string[] {
  return text.replace(/\r?\n$/, "").split(/\r\n|\r|\n/);
}

/** Neither blank nor a comment. */
export function isEntry(line: string): boolean {
  return !/^\s*(?:#|$)/.test(line);
}
