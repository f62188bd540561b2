import { JetStreamApiCodes, JetStreamApiError } from "@nats-io/jetstream";
import { headers } from "@nats-io/transport-node";
import type { Log } from "./layout.ts";
import type { Link } from "./link.ts";

const STEP_HEADER = "Weir-Step";

/** The input that led to a message, by its sequence number and time, and the message's place among those that it led to. */
type Step = readonly [input: number, index: number, time: number];

/** The numbers start again if the server loses the input, but its times go on. */
const isAfter = (step: Step, other: Step): boolean =>
  (step[0] - other[0] || step[1] - other[1]) > 0 || step[2] > other[2];

/**
 * Appends what is derived from one log to another, exactly once. Each message names its step, and the server takes it
 * only directly after the message that we last saw there. So a detector that starts again, a retry and a second
 * detector doing the same work all find what is written already, and skip it.
 */
export class Outlet {
  private last?: { sequence: number; step: Step };

  constructor(
    private readonly link: Link,
    private readonly log: Log,
  ) {}

  append(step: Step, message: Uint8Array): Promise<void> {
    return this.link.persist(`write ${this.log.subject}`, async () => {
      for (;;) {
        this.last ??= await this.readLast();
        if (!isAfter(step, this.last.step)) return;
        this.last = await this.write(step, message, this.last.sequence);
      }
    });
  }

  /** Undefined if the log has moved on. */
  private async write(step: Step, message: Uint8Array, lastSubjectSequence: number): Promise<Outlet["last"]> {
    const options = { headers: headers(), expect: { lastSubjectSequence } };
    options.headers.set(STEP_HEADER, step.join("."));
    try {
      return { step, sequence: (await this.link.js.publish(this.log.subject, message, options)).seq };
    } catch (error) {
      if (error instanceof JetStreamApiError && error.code === JetStreamApiCodes.StreamWrongLastSequence)
        return undefined;
      throw error;
    }
  }

  private async readLast(): Promise<NonNullable<Outlet["last"]>> {
    const stored = await this.link.manager.streams.getMessage(this.log.stream, { last_by_subj: this.log.subject });
    const [input, index, time] = (stored?.header?.get(STEP_HEADER) ?? "").split(".").map(Number);
    return { sequence: stored?.seq ?? 0, step: [input || 0, index || 0, time || (stored?.time.getTime() ?? 0)] };
  }
}
