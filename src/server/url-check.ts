import { setImmediate } from "node:timers/promises";
import { InputError } from "../core/errors.ts";
import { formatCount } from "../core/format-count.ts";
import { openPhishJudge, type PhishJudge } from "../phish/index.ts";
import { isEntry, splitLines } from "../phish/input/lines.ts";
import { LIMITS, type LineVerdict } from "./api.ts";
import { Refusal } from "./refusal.ts";

/** Other requests get a turn between batches. */
const BATCH_URLS = 250;

let bundledJudge: Promise<PhishJudge> | undefined;

/** Judges each line, passing over blank lines and comments. */
export async function checkUrls(text: string): Promise<LineVerdict[]> {
  const lines = splitLines(text);
  const entries = [...lines.keys()].filter((at) => isEntry(lines[at]));
  if (entries.length === 0) throw new InputError("there is no URL to check; give one on each line");
  if (entries.length > LIMITS.urls) {
    throw new Refusal(413, `that is over ${formatCount(LIMITS.urls)} URLs; use weir phish --file for a longer list`);
  }
  bundledJudge ??= openPhishJudge();
  const judge = await bundledJudge;
  const verdicts: LineVerdict[] = [];
  for (let start = 0; start < entries.length; start += BATCH_URLS) {
    const batch = entries.slice(start, start + BATCH_URLS);
    const judged = judge.judge(batch.map((at) => lines[at].trim()));
    verdicts.push(...judged.map((verdict, row) => ({ line: batch[row] + 1, ...verdict })));
    await setImmediate();
  }
  return verdicts;
}
