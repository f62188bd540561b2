import * as v from "valibot";
import { Finite, Whole } from "../../incidents/fields.ts";
import { decodeBatch, type Lane } from "../wire/batch.ts";
import { pack, RefusedMessage, refusing, unpack } from "../wire/envelope.ts";
import type { Refusals } from "../wire/refusals.ts";
import { Gate, type Release, StoredGate } from "./gate.ts";

const MOST_LANES = 256;
const MOST_HELD_BYTES = 1 << 28;
const MOST_CHECKPOINT_BYTES = 1 << 30;
/** A longer gap between messages is the server's absence, which must not count against any sender. */
const LONGEST_GAP_MS = 1000;

/** What a stage does with each release. Given the same releases, it must give the same messages. */
export interface StageWork {
  patienceMs(lane: Lane): number;
  take(release: Release): Uint8Array[];
  /** For work that remembers something between releases; the state is JSON. */
  store?(): unknown;
  restore?(state: unknown): void;
}

const Checkpoint = v.object({
  sequence: Whole,
  serverTime: Finite,
  clock: Finite,
  gates: v.array(StoredGate),
  work: v.optional(v.unknown()),
});

/** Turns one log of batches into the messages of the next log. It depends on nothing but what it is given. */
export class Stage {
  /** Of the last message taken. */
  sequence = 0;
  serverTime = 0;
  lateBatches = 0;
  private clock = 0;
  private readonly gates = new Map<string, Gate>();

  constructor(
    private readonly work: StageWork,
    private readonly refusals: Refusals,
    private readonly mostHeldBytes = MOST_HELD_BYTES,
  ) {}

  /** Whether the passing of time alone could lead to a release. */
  get isWaiting(): boolean {
    return this.gates.size > 0;
  }

  get heldBytes(): number {
    return [...this.gates.values()].reduce((sum, gate) => sum + gate.heldBytes, 0);
  }

  /** An empty message only tells the time. */
  take(sequence: number, serverTime: number, message: Uint8Array): Uint8Array[] {
    this.clock += Math.min(Math.max(serverTime - this.serverTime, 0), LONGEST_GAP_MS);
    [this.sequence, this.serverTime] = [sequence, serverTime];
    const grown = message.length > 0 ? this.refusals.attempt(() => this.admit(message)) : undefined;
    const excess = this.heldBytes - this.mostHeldBytes;
    if (excess > 0) this.lateBatches++;
    return [...this.gates].flatMap(([key, gate]) => {
      const release = gate.release(this.clock, gate === grown ? excess : 0);
      if (release?.over) this.gates.delete(key);
      return release ? this.work.take(release) : [];
    });
  }

  store(): Uint8Array {
    const { sequence, serverTime, clock } = this;
    const parts: Uint8Array[] = [];
    const gates = [...this.gates.values()].map((gate) => gate.store(parts));
    return pack({ sequence, serverTime, clock, gates, work: this.work.store?.() }, parts);
  }

  restore(checkpoint: Uint8Array): void {
    const { header, parts } = unpack(Checkpoint, checkpoint, MOST_CHECKPOINT_BYTES);
    refusing(() => this.work.restore?.(header.work));
    for (const stored of header.gates) this.gateFor(stored.lane).restore(stored, parts);
    [this.sequence, this.serverTime, this.clock] = [header.sequence, header.serverTime, header.clock];
  }

  private admit(message: Uint8Array): Gate {
    const batch = decodeBatch(message);
    const gate = this.gateFor(batch.lane);
    if (gate.add(batch, { serverTime: this.serverTime, clock: this.clock })) this.lateBatches++;
    return gate;
  }

  private gateFor(lane: Lane): Gate {
    const key = laneKey(lane);
    const known = this.gates.get(key);
    if (known) return known;
    if (!lane.live && this.gates.size >= MOST_LANES) throw new RefusedMessage(`over ${MOST_LANES} replays run at once`);
    const gate = new Gate(lane, this.work.patienceMs(lane));
    this.gates.set(key, gate);
    return gate;
  }
}

export function laneKey({ id, live }: Lane): string {
  return live ? "live" : `replay ${id}`;
}
