import { InputError } from "../core/errors.ts";
import { listNames } from "./column-names.ts";

/** What decoding leaves in place of bytes that are not UTF-8. */
const LOST = "\uFFFD";
/** CICIDS2017 was published with a dash lost here, and nothing else can have stood in its place. */
const KNOWN_LOSS = /^web attack \uFFFD /i;

/** Refuses labels or categories that lost a character in decoding, since two that differed there would have merged. */
export function refuseUnreadable(values: readonly string[], source: string, column: string): void {
  const unreadable = values.filter((value) => value.replace(KNOWN_LOSS, "").includes(LOST));
  if (unreadable.length === 0) return;
  throw new InputError(
    `${source}: column "${column}" has text that is not UTF-8, so its values cannot be told apart ` +
      `(${listNames(unreadable, 3)}); save the file as "CSV UTF-8", or convert it with iconv -f windows-1252 -t utf-8`,
  );
}
