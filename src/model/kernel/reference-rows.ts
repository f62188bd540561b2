import * as v from "valibot";
import { Allocator } from "../../kernels/allocator.ts";
import { loadKernel } from "../../kernels/load.ts";
import { type PointKernels, panelBytes, wholeTiles } from "../../kernels/points.ts";
import { featureRange } from "../features.ts";
import type { Features, Stored } from "../predictor.ts";
import { restoreScaler, type Scaler } from "../scaler.ts";
import { choosePivots, RowWriter, rowBytes } from "./row-writer.ts";

/** New rows meet reference rows in blocks of these sizes, whose results stay in the cache. */
export const BATCH_ROWS = 64;
const CHUNK_ROWS = 1024;

/** The training rows that a model keeps, unscaled, and how to scale them. */
export interface KeptRows {
  readonly scaler: Scaler;
  readonly features: Features;
}

export function storeKeptRows({ scaler, features }: KeptRows): Stored {
  return { scaler: scaler.store(), columns: features.columns };
}

const StoredRows = v.object({ scaler: v.unknown(), columns: v.array(v.instance(Float32Array)) });

export function restoreKeptRows(stored: unknown, featureCount: number): KeptRows {
  const { scaler, columns } = v.parse(StoredRows, stored);
  const rows = columns[0]?.length ?? 0;
  if (columns.length !== featureCount || columns.some((column) => column.length !== rows)) {
    throw new Error("its kept rows do not match its columns");
  }
  const features = { rows, columns, categoryCounts: columns.map(() => 0) };
  return { scaler: restoreScaler(scaler, featureCount), features };
}

/** A run of reference rows within one segment. */
export interface Chunk {
  readonly segment: number;
  readonly first: number;
  readonly rows: number;
  /** `rows`, rounded up to whole tiles: the length of each row of results. */
  readonly stride: number;
  readonly panel: number;
}

/** Cuts segments of the given sizes into chunks, and takes room for their panels. */
export function planChunks(segments: ArrayLike<number>, width: number, space: Allocator): Chunk[] {
  const chunks: Chunk[] = [];
  for (let segment = 0, start = 0; segment < segments.length; start += segments[segment++]) {
    for (let done = 0; done < segments[segment]; done += CHUNK_ROWS) {
      const rows = Math.min(CHUNK_ROWS, segments[segment] - done);
      const panel = space.take(panelBytes(rows, width));
      chunks.push({ segment, first: start + done, rows, stride: wholeTiles(rows), panel });
    }
  }
  return chunks;
}

/** Compares new rows with a model's kept rows. It makes the memory, so take any other addresses from `space` first. */
export class ReferenceRows {
  readonly memory: WebAssembly.Memory;
  readonly kernels: PointKernels;
  /** Where `compare` writes. */
  readonly results: number;
  private readonly width: number;
  private readonly writer: RowWriter;
  private readonly list: number;
  private readonly rows: number;
  private readonly outs: Uint32Array;

  constructor({ scaler, features }: KeptRows, chunks: readonly Chunk[], space = new Allocator()) {
    this.width = scaler.width;
    this.writer = new RowWriter(scaler, choosePivots(scaler, features), space);
    this.results = space.take(BATCH_ROWS * CHUNK_ROWS * 4);
    this.list = space.take(CHUNK_ROWS * 4);
    this.rows = space.take(rowBytes(CHUNK_ROWS, scaler.width));
    const outs = space.take(BATCH_ROWS * 4);
    this.memory = space.createMemory(`keeping ${features.rows} rows`);
    this.kernels = loadKernel("points", this.memory);
    this.outs = new Uint32Array(this.memory.buffer, outs, BATCH_ROWS);
    for (const { first, rows, panel } of chunks) {
      this.write(featureRange(features, first, first + rows));
      this.kernels.packRows(this.list, rows, this.width, panel);
    }
  }

  /** Calls `visit` for each batch of rows. It passes a function that writes the batch's results for one chunk. */
  forEachBatch(
    features: Features,
    visit: (first: number, rows: number, compare: (chunk: Chunk, gamma: number) => void) => void,
  ): void {
    const { outs } = this;
    for (let first = 0; first < features.rows; first += BATCH_ROWS) {
      if (first % CHUNK_ROWS === 0) this.write(featureRange(features, first, first + CHUNK_ROWS));
      const rows = Math.min(BATCH_ROWS, features.rows - first);
      const list = this.list + (first % CHUNK_ROWS) * 4;
      visit(first, rows, ({ panel, stride }, gamma) => {
        for (let row = 0; row < rows; row++) outs[row] = this.results + row * stride * 4;
        this.kernels.compareRows(list, rows, panel, stride, this.width, gamma, outs.byteOffset);
      });
    }
  }

  private write(features: Features): void {
    this.writer.write(this.kernels, this.memory, features, this.list, this.rows);
  }
}
