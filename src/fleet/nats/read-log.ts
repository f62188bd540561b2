import { AckPolicy, type Consumer, type JsMsg } from "@nats-io/jetstream";
import { nanos } from "@nats-io/transport-node";
import type { Log } from "./layout.ts";
import type { Link } from "./link.ts";

const PULL = { max_messages: 200, expires: 10_000, abort_on_missing_resource: true };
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

/** Each message after sequence number `after`, once and in order, until the link is closed. */
export async function* followLog(link: Link, log: Log, after: number): AsyncGenerator<JsMsg> {
  for (let last = after; ; ) {
    for await (const message of await link.persist(`read ${log.subject}`, (dropped) =>
      openLog(link, log, last, dropped),
    )) {
      last = message.seq;
      yield message;
    }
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
