import { EventEmitter, once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { type JetStreamClient, type JetStreamManager, jetstream, jetstreamManager } from "@nats-io/jetstream";
import { AuthorizationError, connect, type NatsConnection } from "@nats-io/transport-node";
import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { RecurringFault } from "../../respond/recurring-fault.ts";
import type { FleetConnection } from "../settings.ts";
import { type ConnectionOptions, connectionOptions } from "./connection-options.ts";

const RETRY_MS = 250;
const LEAST_PAYLOAD_BYTES = 1 << 20;
const BEHAVIOUR = {
  name: "weir",
  timeout: 10_000,
  pingInterval: 5000,
  noAsyncTraces: true,
  ignoreAuthErrorAbort: true,
  // Members must be back well within the detectors' timeout.
  maxReconnectAttempts: -1,
  reconnectTimeWait: 500,
  reconnectJitterTLS: 500,
};

/** Gives what `work` gives, unless `signal` aborts first. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

function newController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

function remedyFor({ message }: Error): string {
  if (/auth/i.test(message)) return "check the credentials";
  if (/support 'tls'/.test(message)) return "turn TLS on there; credentials cross no network without it";
  return /certificate|tls|ssl/i.test(message) ? "check --tls-ca, --tls-cert and --tls-key" : "check --server";
}

/** A connection to the fleet's server that outlasts the server's restarts. */
export class Link {
  readonly js: JetStreamClient;
  /** Aborted when the connection drops, and replaced when it is back. */
  private session = newController();
  private readonly closing = newController();
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly faultsByAction = new Map<string, RecurringFault>();

  private constructor(
    readonly connection: NatsConnection,
    readonly manager: JetStreamManager,
    private readonly options: ConnectionOptions,
    private readonly onNotice: RunOptions["onNotice"],
  ) {
    this.js = jetstream(connection);
    void this.watch();
  }

  static async open(settings: FleetConnection, { onNotice }: RunOptions): Promise<Link> {
    const options = await connectionOptions(settings);
    const connection = await connect({ ...BEHAVIOUR, ...options.place, ...options.identity }).catch((error) => {
      throw new InputError(`cannot connect to NATS at ${options.label}: ${error.message}; ${remedyFor(error)}`);
    });
    const link = new Link(connection, await jetstreamManager(connection, { checkAPI: false }), options, onNotice);
    if ((connection.info?.max_payload ?? 0) >= LEAST_PAYLOAD_BYTES) return link;
    await link.close();
    throw new InputError(`the server at ${options.label} takes too small messages; set its max_payload to 1MB or more`);
  }

  get label(): string {
    return this.options.label;
  }

  get closed(): AbortSignal {
    return this.closing.signal;
  }

  /** One try, which fails at once if the server is away or goes away. */
  async attempt<Result>(work: (dropped: AbortSignal) => Promise<Result>): Promise<Result> {
    const { signal } = this.session;
    signal.throwIfAborted();
    return unlessAborted(work(signal), signal);
  }

  /** Tries until `work` succeeds or the link is closed. `action` is like "send windows". */
  async persist<Result>(action: string, work: (dropped: AbortSignal) => Promise<Result>): Promise<Result> {
    const faults = this.faultsByAction.get(action) ?? new RecurringFault(action, this.onNotice);
    this.faultsByAction.set(action, faults);
    for (;;) {
      if (this.session.signal.aborted) await once(this.events, "back", { signal: this.closed });
      const { signal } = this.session;
      try {
        const result = await this.attempt(work);
        faults.succeeded();
        return result;
      } catch (error) {
        if (!signal.aborted) faults.failed(error);
        await sleep(RETRY_MS, undefined, { signal: this.closed });
      }
    }
  }

  /** A server that lets anyone in accepts any password too, so only its refusal of a stranger shows that it checks. */
  async requireAuthentication(): Promise<void> {
    const { identity, place, label } = this.options;
    if (!identity)
      throw new InputError("fleet blocks are enforced only over an authenticated connection; give credentials");
    if (identity.tls && this.connection.info?.tls_verify) return;
    try {
      await (await connect({ ...place, reconnect: false, timeout: BEHAVIOUR.timeout })).close();
    } catch (error) {
      if (error instanceof AuthorizationError) return;
      throw new InputError(`cannot tell whether ${label} checks credentials: ${(error as Error).message}`);
    }
    throw new InputError(`${label} lets anyone in, so its blocks are not enforced; set up authorization there`);
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.session.abort();
    await this.connection.close();
  }

  private async watch(): Promise<void> {
    for await (const { type } of this.connection.status()) {
      if (type === "disconnect" && !this.session.signal.aborted) {
        this.session.abort(new Error("the server is away"));
        this.onNotice?.(`Lost the server at ${this.label}; trying again.`);
      } else if (type === "reconnect" && !this.closed.aborted) {
        this.session = newController();
        this.onNotice?.(`The server at ${this.label} is back.`);
        this.events.emit("back");
      }
    }
    const error = await this.connection.closed();
    if (error) this.onNotice?.(`The connection to ${this.label} has ended: ${error.message}.`);
    await this.close();
  }
}

export async function withLink<Result>(
  settings: FleetConnection,
  options: RunOptions,
  work: (link: Link) => Promise<Result>,
): Promise<Result> {
  const link = await Link.open(settings, options);
  try {
    return await work(link);
  } finally {
    await link.close();
  }
}

/** Runs endless tasks until `signal` aborts, which is their normal end. */
export async function untilStopped(
  link: Link,
  tasks: (Promise<unknown> | undefined)[],
  { signal }: RunOptions,
): Promise<void> {
  const all = Promise.all(tasks);
  await (signal ? unlessAborted(all, signal) : all).catch((error) => {
    if (signal?.aborted) return;
    throw link.closed.aborted
      ? new InputError(`the server at ${link.label} closed the connection; see its log`)
      : error;
  });
}
