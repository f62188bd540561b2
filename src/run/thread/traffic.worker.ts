import type { MessagePort } from "node:worker_threads";
import { Network } from "../../core/address.ts";
import type { Counters } from "../../core/counters.ts";
import { isInputError } from "../../core/errors.ts";
import type { Progress } from "../../core/run-options.ts";
import { type InputSettings, inputOptions } from "../../input/input-settings.ts";
import { openTraffic } from "../../input/open-traffic.ts";
import type { Observation } from "../../traffic/observation.ts";
import { Traffic, type TrafficCounters, type TrafficOptions } from "../../traffic/traffic.ts";
import { carryConversation, carryHello, carryLookup, carryRequest, carryWindow, Entry } from "./entries.ts";
import { RingWriter } from "./ring.ts";

/** The longest that an observation waits for its batch to fill. */
const FLUSH_MS = 25;

export interface TrafficJob extends Pick<TrafficOptions, "needs" | "sizes"> {
  readonly paths: readonly string[];
  readonly settings: InputSettings;
  readonly proxies: readonly string[];
  readonly wantsSeconds: boolean;
  readonly ring: SharedArrayBuffer;
  readonly port: MessagePort;
}

export interface ThreadStatus {
  readonly input: Counters;
  readonly traffic: TrafficCounters;
  readonly progress?: Progress;
}

function send(writer: RingWriter, observation: Observation): void {
  if (observation.type === "conversation") carryConversation(writer.begin(Entry.conversation), observation);
  else if (observation.type === "http") carryRequest(writer.begin(Entry.http), observation);
  else if (observation.type === "dns") carryLookup(writer.begin(Entry.dns), observation);
  else if (observation.type === "tls") carryHello(writer.begin(Entry.tls), observation);
  else if (observation.type === "windows") {
    for (const window of observation.windows) carryWindow(writer.begin(Entry.window), window);
    writer.begin(Entry.closed).number(observation.time);
  } else writer.begin(Entry.cloned).value(observation);
}

/** What was read before a failure is sent too. */
async function sendObservations(job: TrafficJob): Promise<void> {
  const writer = new RingWriter(job.ring, job.port);
  const input = openTraffic(job.paths, inputOptions(job.settings));
  const traffic = new Traffic({
    needs: job.needs,
    sizes: job.sizes,
    proxies: job.proxies.map(Network.parse),
    onObservation: (observation) => send(writer, observation),
    onTick: (time) => writer.begin(Entry.tick).number(time),
    onTraffic: job.wantsSeconds ? (second) => writer.begin(Entry.second).value(second) : undefined,
  });
  const stopped = new AbortController();
  let progress: Progress | undefined;
  const flush = (): void => {
    writer.begin(Entry.status).value<ThreadStatus>({ input: input.counters, traffic: traffic.counters, progress });
    writer.flush();
    if (writer.isStopped) stopped.abort();
  };
  const timer = setInterval(flush, FLUSH_MS);
  job.port.on("message", (proxies: string[]) => {
    traffic.refiner.proxies = proxies.map(Network.parse);
  });
  try {
    await input.feed(traffic, {
      signal: stopped.signal,
      onNotice: (notice) => writer.begin(Entry.notice).value(notice),
      onProgress: (latest) => {
        progress = latest;
      },
    });
  } finally {
    clearInterval(timer);
    traffic.finish();
    flush();
  }
}

/** Gives the message of any `InputError`, whose class would not reach the other thread. */
export async function observe(job: TrafficJob): Promise<string | undefined> {
  try {
    await sendObservations(job);
    return undefined;
  } catch (error) {
    if (isInputError(error)) return error.message;
    throw error;
  } finally {
    // A thread that waits for its next job does not get round to closing a port.
    job.port.postMessage(undefined);
  }
}
