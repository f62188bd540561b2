import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { rereadableSize } from "../core/input.ts";
import { runInWorker, threadCount } from "../core/workers.ts";
import type { Entry } from "./input/entry.ts";
import { entryBatches, type ListOptions } from "./input/list-reader.ts";
import type { PhishVerdict } from "./verdict.ts";

/** A thread takes most of a second to warm up, which only a list this long repays. A pipe shows its length late. */
const LONG_LIST = { bytes: 5 << 20, urls: 100_000 };
/** More would only wait for the one thread that reads and prints. */
const MOST_THREADS = 6;
/** Few enough that the verdicts are printed, and so die, before the garbage collector has to move them. */
const BATCH_URLS = 1024;

async function* inSmallBatches(batches: AsyncIterable<Entry[]>): AsyncGenerator<Entry[]> {
  for await (const entries of batches)
    for (let start = 0; start < entries.length; start += BATCH_URLS) yield entries.slice(start, start + BATCH_URLS);
}

/** Reads a list and judges it. Threads share the work if they can open `source`, the file that `judge` came from. */
export async function* verdictBatches(
  judge: { judge(urls: readonly Entry[]): PhishVerdict[] },
  source: string | undefined,
  path: string,
  options: ListOptions,
): AsyncGenerator<PhishVerdict[]> {
  const shareable = source !== undefined && (await rereadableSize(source)) !== undefined;
  const threads = shareable ? Math.min(threadCount(options), MOST_THREADS) : 1;
  const large = ((await rereadableSize(path)) ?? 0) >= LONG_LIST.bytes;
  const list = randomUUID();
  let count = 0;
  const judgeBatch = (urls: Entry[]): PhishVerdict[] | Promise<PhishVerdict[]> => {
    count += urls.length;
    const alone = threads === 1 || (!large && count <= LONG_LIST.urls);
    return alone ? judge.judge(urls) : runInWorker("phish", "judgeUrls", { list, model: source, urls });
  };
  const batches = Readable.from(inSmallBatches(entryBatches(path, options)), { highWaterMark: 1 });
  // A second batch for each thread keeps it busy while this one prints.
  yield* batches.map(judgeBatch, { concurrency: large ? 2 * threads : threads });
}
