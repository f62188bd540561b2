import { setImmediate } from "node:timers/promises";
import { runInWorker } from "../../core/workers.ts";
import { type EncodedRows, GROUP_ROWS } from "../../table/write/row-encoder.ts";
import type { RowWriter } from "../../table/write/write-rows.ts";
import { type Batch, encodeBatch } from "./encode-batch.ts";
import { FlowRows } from "./flow-rows.ts";
import type { Round } from "./flow-rows.worker.ts";
import type { FlowProfile } from "./profiles.ts";
import { copyRecord, FLOW_FIELDS, FlowRecords } from "./record.ts";

/** Few enough that their text stays in the processor's cache. A batch for Parquet is a row group. */
const TEXT_BATCH_FLOWS = 1024;
/** Room for a flow's row, in any format, as well as for its record. Pages that are never touched cost nothing. */
const BYTES_PER_FLOW = 4096;
/** The helper takes this many in a round, since it gets no more until the metering thread has a pause. */
const ROUND_FLOWS = GROUP_ROWS;
/** When this many rounds wait for the helper, the metering thread encodes the next batch itself. */
const MOST_WAITING_ROUNDS = 3;
const MOST_UNSENT_ROUNDS = MOST_WAITING_ROUNDS + 2;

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

/** Has a helper thread turn records into rows while this one goes on metering. */
export class ThreadedOutlet implements RowOutlet {
  private readonly rows: FlowRows;
  private readonly unsent: Job[] = [];
  private readonly waiting: Job[] = [];
  private readonly spare: Float64Array[] = [];
  private readonly batchFlows: number;
  private readonly roundBatches: number;
  private filling: FlowRecords;
  private readonly labels: string[] = [];
  private flows = 0;
  /** The helper's present round. If it fails it stays here, to be thrown by `flush`. */
  private helping: Promise<void> | undefined;

  constructor(
    private readonly profile: FlowProfile,
    private readonly writer: RowWriter,
  ) {
    this.rows = new FlowRows(profile, writer.rows);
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
    const keep = everything ? 0 : MOST_UNSENT_ROUNDS * this.roundBatches;
    if (this.unsent[0]?.encoded || this.unsent.length > keep) return this.send(keep);
    // The helper may be idle, and only a turn of the event loop can tell.
    return this.waiting.length > 0 ? setImmediate() : undefined;
  }

  /** Sends the batches that are ready, and waits until at most `keep` are left. */
  private async send(keep: number): Promise<void> {
    while (this.unsent[0]?.encoded || this.unsent.length > keep) {
      const { batch, encoded } = this.unsent[0];
      if (encoded) this.unsent.shift();
      await (encoded ? this.writer.flush(encoded, () => this.spare.push(batch.fields)) : this.helping);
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
    if (this.waiting.length < MOST_WAITING_ROUNDS * this.roundBatches) this.waiting.push(job);
    else job.encoded = encodeBatch(job.batch, this.rows);
    if (!this.helping) this.startRound();
  }

  private startRound(): void {
    const jobs = this.waiting.splice(0, this.roundBatches);
    const round: Round = {
      profile: this.profile.name,
      format: this.writer.format,
      batches: jobs.map(({ batch }) => batch),
    };
    this.helping = runInWorker<EncodedRows[]>("flow-rows", "encodeBatches", round).then((results) => {
      for (const [at, job] of jobs.entries()) job.encoded = results[at];
      this.helping = undefined;
      if (this.waiting.length > 0) this.startRound();
    });
    this.helping.catch(() => {});
  }
}
