import { Objm } from "@nats-io/obj";
import { InputError } from "../../core/errors.ts";
import { pacer } from "../../core/pacer.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { CHECKPOINTS_BUCKET, type Log } from "../nats/layout.ts";
import { type Link, unlessAborted } from "../nats/link.ts";
import { Outlet } from "../nats/outlet.ts";
import { followLog, storedAt } from "../nats/read-log.ts";
import type { Stage } from "./stage.ts";

const IDLE_MS = 500;
const LOAD_MS = 30_000;
/** With more than this held, reading the log again costs less than saving it. */
const MOST_SAVED_BYTES = 1 << 24;

export interface StagePlan extends RunOptions {
  /** Names the checkpoint. */
  readonly name: string;
  readonly input: Log;
  /** A subject within the input, for messages that only tell the time. */
  readonly clockSubject: string;
  readonly output: Log;
  readonly checkpointMs: number;
}

/** Feeds a stage from its log. Checkpoints only shorten the replay after a restart; the outlet prevents repeats. */
export class StageRunner {
  /** How long the latest message had been on the server. */
  backlogSeconds = 0;
  private idleSince?: number = 0;
  private storedAt = performance.now();

  constructor(
    private readonly link: Link,
    private readonly stage: Stage,
    private readonly plan: StagePlan,
  ) {}

  async run(): Promise<void> {
    const { link, stage, plan } = this;
    await this.resume();
    const outlet = new Outlet(link, plan.output);
    const pause = pacer(link.closed);
    const timer = setInterval(() => this.tellTime(), IDLE_MS).unref();
    try {
      const onLoss = () =>
        plan.onNotice?.(`The server has lost what ${plan.name} was reading; judging goes on with what it has now.`);
      for await (const input of followLog(
        link,
        plan.input,
        { sequence: stage.sequence, time: stage.serverTime },
        onLoss,
      )) {
        const { seq, info, data } = input;
        const serverTime = storedAt(input);
        this.idleSince = undefined;
        for (const [index, message] of stage.take(seq, serverTime, data).entries())
          await outlet.append([seq, index, serverTime], message);
        if (performance.now() - this.storedAt >= plan.checkpointMs) await this.save();
        await pause();
        this.backlogSeconds = info.pending > 0 ? Math.max(0, Date.now() - serverTime) / 1000 : 0;
        if (info.pending === 0) this.idleSince = performance.now();
      }
    } finally {
      clearInterval(timer);
    }
  }

  /** When every sender is silent, only a message of our own can move the log's clock on. */
  private tellTime(): void {
    const { link, idleSince } = this;
    if (!this.stage.isWaiting || idleSince === undefined || performance.now() - idleSince < IDLE_MS) return;
    link.attempt(() => link.js.publish(this.plan.clockSubject)).catch(() => {});
  }

  private async resume(): Promise<void> {
    const { link, stage, plan } = this;
    const load = async () => (await new Objm(link.js).open(CHECKPOINTS_BUCKET)).getBlob(plan.name);
    // Another detector may replace the checkpoint while we read it, and then it never arrives.
    const checkpoint = await link.persist("load a checkpoint", () =>
      unlessAborted(load(), AbortSignal.timeout(LOAD_MS)),
    );
    if (!checkpoint) return;
    try {
      stage.restore(checkpoint);
    } catch (error) {
      throw new InputError(
        `cannot resume from "${plan.name}" in the bucket ${CHECKPOINTS_BUCKET}: ${(error as Error).message}; ` +
          "delete it to start from the oldest message",
      );
    }
    const { state } = await link.persist("load a checkpoint", () => link.manager.streams.info(plan.input.stream));
    if (state.first_seq > stage.sequence + 1) {
      plan.onNotice?.(
        `The server no longer has all that followed the checkpoint of ${plan.name}; some may be unjudged.`,
      );
    }
  }

  private async save(): Promise<void> {
    const { link, stage } = this;
    if (stage.heldBytes > MOST_SAVED_BYTES) return;
    const checkpoint = stage.store();
    this.storedAt = performance.now();
    const put = async () =>
      (await new Objm(link.js).open(CHECKPOINTS_BUCKET)).putBlob({ name: this.plan.name }, checkpoint);
    await link.attempt(put).catch((error) => {
      if (!link.closed.aborted) this.plan.onNotice?.(`Cannot save a checkpoint (${error.message}); detection goes on.`);
    });
  }
}
