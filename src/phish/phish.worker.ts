import type { Entry } from "./input/entry.ts";
import { PhishJudge } from "./judge.ts";
import type { PhishVerdict } from "./verdict.ts";

let opened: { readonly list: string; readonly judge: PhishJudge } | undefined;

/** The model is read anew for each `list`, since its file may have been replaced since the last. */
export async function judgeUrls({
  list,
  model,
  urls,
}: {
  list: string;
  model: string;
  urls: Entry[];
}): Promise<PhishVerdict[]> {
  if (opened?.list !== list) opened = { list, judge: await PhishJudge.open(model) };
  return opened.judge.judge(urls);
}
