import { setImmediate } from "node:timers/promises";
import { InputError } from "../core/errors.ts";
import { formatCount } from "../core/format-count.ts";
import { openPhishJudge, type PhishJudge, type PhishVerdict } from "../phish/index.ts";
import { isEntry, LINE_END } from "../phish/lines.ts";
import { LIMITS } from "./api.ts";
import { Refusal } from "./refusal.ts";

/** Other requests get a turn between batches. */
const BATCH_URLS = 250;

let bundledJudge: Promise<PhishJudge> | undefined;

/** Judges one URL a line, passing over blank lines and comments. */
export async function checkUrls(text: string): Promise<PhishVerdict[]> {
  const urls = text
    .split(LINE_END)
    .filter(isEntry)
    .map((line) => line.trim());
  if (urls.length === 0) throw new InputError("there is no URL to check; give one on each line");
  if (urls.length > LIMITS.urls) {
    throw new Refusal(413, `that is over ${formatCount(LIMITS.urls)} URLs; use weir phish --file for a longer list`);
  }
  bundledJudge ??= openPhishJudge();
  const judge = await bundledJudge;
  const verdicts: PhishVerdict[] = [];
  for (let start = 0; start < urls.length; start += BATCH_URLS) {
    verdicts.push(...judge.judge(urls.slice(start, start + BATCH_URLS)));
    await setImmediate();
  }
  return verdicts;
}
