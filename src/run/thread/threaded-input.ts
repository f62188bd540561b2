import { on } from "node:events";
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { MessageChannel } from "node:worker_threads";
import type { Counters } from "../../core/counters.ts";
import { InputError } from "../../core/errors.ts";
import { systemPath } from "../../core/file-name.ts";
import { STANDARD_INPUT } from "../../core/input.ts";
import { runInWorker, threadCount } from "../../core/workers.ts";
import type { InputSettings } from "../../input/input-settings.ts";
import type { TrafficInput } from "../../input/open-traffic.ts";
import type { ReadOptions } from "../../input/read-options.ts";
import type { TrafficSink } from "../../input/traffic-sink.ts";
import { Pipeline } from "../pipeline.ts";
import { Replay } from "./replay.ts";
import { createRing } from "./ring.ts";
import type { TrafficJob } from "./traffic.worker.ts";

/** Less is read in the time that a thread takes to start. */
const LEAST_BYTES = 16 << 20;
/** A pipe may keep its thread for ever. Further inputs must not wait for that, and nor must the pool's other jobs. */
const MOST_READING_THREADS = Math.max(1, availableParallelism() - 1);

let readingThreads = 0;

/** Folders and pipes are taken to be large. */
function areLarge(paths: readonly string[]): boolean {
  try {
    const found = paths.map((path) => statSync(systemPath(path)));
    return found.reduce((sum, stats) => sum + (stats.isFile() ? stats.size : LEAST_BYTES), 0) >= LEAST_BYTES;
  } catch {
    // The reader explains what is wrong with the path.
    return false;
  }
}

/** Files, folders or a pipe. Large ones are turned into observations on a second thread, while this one judges them. */
export class ThreadedInput implements TrafficInput {
  readonly name: string;
  readonly files?: readonly string[];
  readonly live: boolean;
  readonly mayBeRecording?: boolean;
  private replay?: Replay;

  constructor(
    private readonly input: TrafficInput,
    private readonly choice: { readonly paths: readonly string[]; readonly settings: InputSettings },
  ) {
    this.name = input.name;
    this.files = input.files;
    this.live = input.live;
    this.mayBeRecording = input.mayBeRecording;
  }

  get counters(): Counters {
    return this.replay?.inputCounters ?? this.input.counters;
  }

  feed(sink: TrafficSink, options: ReadOptions): Promise<unknown> {
    const { paths } = this.choice;
    this.replay = undefined;
    // Evidence and models of flows need the packets themselves.
    const splits =
      sink instanceof Pipeline && !sink.trafficOptions.flows && !options.onFrame && threadCount(options) > 1;
    const isWorthIt = this.live || (!paths.includes(STANDARD_INPUT) && areLarge(paths));
    if (!splits || !isWorthIt || readingThreads >= MOST_READING_THREADS) return this.input.feed(sink, options);
    readingThreads++;
    return this.feedFromThread(sink, options).finally(() => readingThreads--);
  }

  private async feedFromThread(pipeline: Pipeline, options: ReadOptions): Promise<void> {
    const { signal } = options;
    const { needs, sizes, proxies = [], onTraffic } = pipeline.trafficOptions;
    const [ring, { port1: inbox, port2: port }] = [createRing(), new MessageChannel()];
    const trafficOptions = { needs, sizes, proxies: proxies.map(String), wantsSeconds: onTraffic !== undefined };
    const job: TrafficJob = { ...this.choice, ...trafficOptions, ring, port };
    const replay = new Replay(ring, pipeline, options);
    const stop = (): void => replay.reader.stop();
    const batches = on(inbox, "message", { close: ["close"] });
    const reading = runInWorker<string | undefined>("traffic", "observe", job, { transferList: [port] });
    // The port closes by itself if its thread dies, but not if that never starts.
    const ended = reading.catch(() => {}).finally(() => port.close());
    this.replay = replay;
    pipeline.onProxies = (networks) => inbox.postMessage(networks.map(String));
    signal?.addEventListener("abort", stop);
    if (signal?.aborted) stop();
    try {
      for await (const [batch] of batches) {
        if (!batch) break;
        replay.take(batch);
        await options.afterChunk?.();
      }
    } finally {
      signal?.removeEventListener("abort", stop);
      replay.reader.abandon();
      inbox.close();
      await ended;
    }
    if (!this.live) signal?.throwIfAborted();
    const refusal = await reading;
    if (refusal !== undefined) throw new InputError(refusal);
  }
}
