import { setImmediate } from "node:timers/promises";
import { runInWorker } from "../../core/workers.ts";
import { type EncodedRows, GROUP_ROWS } from "../../table/write/row-encoder.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import type { FlowProfile } from "../../traffic/meter/profiles.ts";
import { copyRecord, FLOW_FIELDS, FlowRecords } from "../../traffic/meter/record.ts";
import { FlowRows } from "./flow-rows.ts";
import type { Batch, Round } from "./flow-rows.worker.ts";

/** Few enough that their text stays in the processor's cache. A batch for Parquet is a row group. */
const TEXT_BATCH_FLOWS = 1024;
/** Room for a flow's row, in any format, as well as for its record. Pages that are never touched cost nothing. */
const BYTES_PER_FLOW = 4096;
/** A helper takes up to this many in a round, since it gets no more until the metering thread has a pause. */
const ROUND_FLOWS = GROUP_ROWS;
/** Another helper joins only when this many rounds wait, since each must first compile its code. */
const ROUNDS_BEHIND = 3;

/** Where the meter's records go to become rows, in the order that they came. */
export interface RowOutlet {
  add(records: FlowRecords, at: number, label?: string): void;
  /** Sends on what is worth sending, or with `everything`, all. */
  flush(everything: boolean): Promise<void> | undefined;
}

/** Encodes each record as it comes. */
export class DirectOutlet implements RowOutlet {
  private readonly rows: FlowRows;
  private unsent = 0;

  constructor(
    profile: FlowProfile,
    private readonly writer: RowWriter,
  ) {
    this.rows = new FlowRows(profile, writer.rows);
  }

  add(records: FlowRecords, at: number, label?: string): void {
    this.rows.write(records, at, label);
    this.unsent++;
  }

  flush(everything: boolean): Promise<void> | undefined {
    if (!everything && this.unsent < TEXT_BATCH_FLOWS) return undefined;
    this.unsent = 0;
    return this.writer.flush();
  }
}

interface Job {
  readonly batch: Batch;
  encoded?: EncodedRows;
}

/** Has helper threads turn records into rows while this one goes on metering. */
export class ThreadedOutlet implements RowOutlet {
  private readonly unsent: Job[] = [];
  private readonly waiting: Job[] = [];
  private readonly spare: Float64Array[] = [];
  private readonly batchFlows: number;
  private readonly roundBatches: number;
  private filling: FlowRecords;
  private readonly labels: string[] = [];
  private flows = 0;
  /** The helpers' present rounds. One that fails stays here, to be thrown by `flush`. */
  private readonly rounds = new Set<Promise<void>>();

  constructor(
    private readonly profile: FlowProfile,
    private readonly writer: RowWriter,
    private readonly mostHelpers: number,
  ) {
    this.batchFlows = writer.format === "parquet" ? GROUP_ROWS : TEXT_BATCH_FLOWS;
    this.roundBatches = ROUND_FLOWS / this.batchFlows;
    this.filling = this.emptyRecords();
    // An empty round, so that the thread starts while the first flows are still open.
    this.startRound();
  }

  add(records: FlowRecords, at: number, label?: string): void {
    copyRecord(records, at, this.filling, this.flows * FLOW_FIELDS);
    if (label !== undefined) this.labels.push(label);
    if (++this.flows === this.batchFlows) this.endBatch();
  }

  flush(everything: boolean): Promise<void> | undefined {
    if (everything && this.flows > 0) this.endBatch();
    const keep = everything ? 0 : (ROUNDS_BEHIND + this.mostHelpers + 1) * this.roundBatches;
    if (this.unsent[0]?.encoded || this.unsent.length > keep) return this.send(keep);
    // A helper may be idle, and only a turn of the event loop can tell.
    return this.waiting.length > 0 ? setImmediate() : undefined;
  }

  /** Sends the batches that are ready, and waits until at most `keep` are left. */
  private async send(keep: number): Promise<void> {
    while (this.unsent[0]?.encoded || this.unsent.length > keep) {
      const { batch, encoded } = this.unsent[0];
      if (encoded) this.unsent.shift();
      await (encoded ? this.writer.flush(encoded, () => this.spare.push(batch.fields)) : Promise.race(this.rounds));
    }
  }

  private emptyRecords(): FlowRecords {
    return new FlowRecords(
      this.spare.pop() ?? new Float64Array(new SharedArrayBuffer(this.batchFlows * BYTES_PER_FLOW)),
    );
  }

  private endBatch(): void {
    const job: Job = { batch: { fields: this.filling.fields, labels: this.labels.splice(0), flows: this.flows } };
    this.filling = this.emptyRecords();
    this.flows = 0;
    this.unsent.push(job);
    this.waiting.push(job);
    this.occupyHelpers();
  }

  private occupyHelpers(): void {
    const { rounds, waiting } = this;
    const behind = waiting.length >= ROUNDS_BEHIND * this.roundBatches;
    if (rounds.size === 0 ? waiting.length > 0 : behind && rounds.size < this.mostHelpers) this.startRound();
  }

  private startRound(): void {
    const jobs = this.waiting.splice(0, this.roundBatches);
    const round: Round = {
      profile: this.profile.name,
      format: this.writer.format,
      batches: jobs.map(({ batch }) => batch),
    };
    const done: Promise<void> = runInWorker<EncodedRows[]>("flow-rows", "encodeRound", round).then((results) => {
      for (const [at, job] of jobs.entries()) job.encoded = results[at];
      this.rounds.delete(done);
      this.occupyHelpers();
    });
    done.catch(() => {});
    this.rounds.add(done);
  }
}
