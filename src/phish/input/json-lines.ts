import type { RunOptions } from "../../core/run-options.ts";
import { urlsIn } from "./json-entry.ts";
import { isEntry, lineBatches } from "./lines.ts";

const MAX_LINE_CHARACTERS = 16 << 20;

/** Whether a list's first lines are mostly objects, each on a line of its own, and no array holds them. */
export function isJsonLines(sample: readonly string[]): boolean {
  // One line without an end may be the start of a long object that wraps the whole list.
  if (sample.length < 2) return false;
  const lines = sample.filter(isEntry).map((line) => line.trim());
  const objects = lines.filter((line) => line.startsWith("{") && line.endsWith("}"));
  const opensArray = /^\[|\[$/.test(lines[0] ?? "");
  return (
    !opensArray &&
    objects.length > 0 &&
    objects.length >= lines.length / 2 &&
    !lines.some((line) => line.endsWith("},"))
  );
}

/** Each line stands alone, so a broken one is judged as text in its place, and the rest go on. */
export async function* jsonLineUrls(
  text: AsyncIterable<string>,
  name: string,
  { column, onNotice }: RunOptions & { column?: string },
): AsyncGenerator<string[]> {
  let [count, broken] = [0, 0];
  const urlsOn = (line: string): string[] => {
    count++;
    try {
      return urlsIn(JSON.parse(line), column, count === 1);
    } catch {
      if (broken++ === 0)
        onNotice?.(`${name}: entry ${count} is not valid JSON; such entries are judged as plain text.`);
      return [line];
    }
  };
  for await (const lines of lineBatches(text, MAX_LINE_CHARACTERS)) yield lines.filter(isEntry).flatMap(urlsOn);
}
