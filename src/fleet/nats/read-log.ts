import { AckPolicy, type Consumer, type JsMsg } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import type { Log } from "./layout.ts";
import type { Link } from "./link.ts";

const PULL = { max_messages: 200, expires: 10_000, abort_on_missing_resource: true };
const LOOK_MS = 2000;
const ACK_WAIT_MS = 5000;
const ABANDONED_MS = 60_000;

/** Ends when the connection drops or the consumer is lost. */
async function* pull(consumer: Consumer, dropped: AbortSignal): AsyncGenerator<JsMsg> {
  const messages = await consumer.consume({ ...PULL });
  const stop = (): void => messages.stop();
  dropped.addEventListener("abort", stop);
  try {
    if (!dropped.aborted) yield* messages;
  } catch {
    // The caller opens the consumer again, and that tells the user of any lasting fault.
  } finally {
    dropped.removeEventListener("abort", stop);
    stop();
  }
}

/** The messages after sequence number `after`, in order, until the connection drops. */
export async function openLog(
  link: Link,
  log: Log,
  after: number,
  dropped: AbortSignal,
): Promise<AsyncGenerator<JsMsg>> {
  const start = { filter_subjects: log.subject, opt_start_seq: after + 1, inactive_threshold: ABANDONED_MS };
  return pull(await link.js.consumers.get(log.stream, start), dropped);
}

/** A message's sequence number, and when the server stored it, in milliseconds. */
export interface Place {
  readonly sequence: number;
  readonly time: number;
}

export const storedAt = ({ info }: JsMsg): number => Math.floor(info.timestampNanos / 1e6);

/** Whether the log still numbers its messages as it did. It does not once the server has lost it, or its end. */
async function holdsPlace(link: Link, { stream }: Log, { sequence, time }: Place): Promise<boolean> {
  if (sequence === 0) return true;
  const { state, created } = await link.manager.streams.info(stream);
  if (sequence > state.last_seq) return false;
  if (sequence < state.first_seq) return Date.parse(created) <= time;
  const message = await link.manager.streams.getMessage(stream, { seq: sequence });
  return !message || Math.abs(message.time.getTime() - time) <= 1;
}

/**
 * Each message after `place`, once and in order, until the link is closed. If the server loses the log and it is made
 * again, `onLoss` is called, and the messages that it has stored since follow.
 */
export async function* followLog(link: Link, log: Log, place: Place, onLoss: () => void): AsyncGenerator<JsMsg> {
  let last = place;
  let lostAt = 0;
  let heard = false;
  let reading = new AbortController();
  // A stream can be deleted and made again under a reader that notices nothing.
  const look = async (): Promise<void> => {
    if (!(await link.attempt(() => holdsPlace(link, log, last)))) reading.abort();
  };
  const timer = setInterval(() => {
    if (!heard) look().catch(() => reading.abort());
    heard = false;
  }, LOOK_MS).unref();
  const open = async (dropped: AbortSignal): Promise<AsyncGenerator<JsMsg>> => {
    if (!(await holdsPlace(link, log, last))) {
      onLoss();
      [lostAt, last] = [last.time, { sequence: 0, time: 0 }];
    }
    reading = new AbortController();
    return openLog(link, log, last.sequence, AbortSignal.any([dropped, reading.signal]));
  };
  try {
    for (;;) {
      for await (const message of await link.persist(`read ${log.subject}`, open)) {
        if (message.seq <= last.sequence) break;
        heard = true;
        last = { sequence: message.seq, time: storedAt(message) };
        // A log that lost only its end still has what was read before.
        if (last.time <= lostAt) continue;
        lostAt = 0;
        yield message;
      }
    }
  } finally {
    clearInterval(timer);
  }
}

/**
 * The messages that the durable consumer `name` has not acknowledged, at most `unacknowledged` at a time. Each is
 * acknowledged when the caller asks for the next.
 */
export async function* consumeLog(link: Link, log: Log, name: string, unacknowledged: number): AsyncGenerator<JsMsg> {
  const open = async (dropped: AbortSignal): Promise<AsyncGenerator<JsMsg>> => {
    const config = { ack_policy: AckPolicy.Explicit, ack_wait: nanos(ACK_WAIT_MS), max_ack_pending: unacknowledged };
    await link.manager.consumers.add(log.stream, { durable_name: name, ...config });
    return pull(await link.js.consumers.get(log.stream, name), dropped);
  };
  for (;;) {
    for await (const message of await link.persist(`read ${log.subject}`, open)) {
      link.closed.throwIfAborted();
      yield message;
      message.ack();
    }
  }
}
