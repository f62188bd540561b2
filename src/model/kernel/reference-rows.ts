import * as v from "valibot";
import type { Allocator } from "../../wasm/allocator.ts";
import { takeEach } from "../../wasm/globals.ts";
import { loadKernel } from "../../wasm/load.ts";
import { type PointKernels, panelBytes, wholeTiles } from "../../wasm/points.ts";
import { featureRange } from "../features.ts";
import type { Features, Stored } from "../predictor.ts";
import { restoreScaler, type Scaler } from "../scaler.ts";
import { choosePivots, RowWriter, rowBytes } from "./row-writer.ts";

/** New rows meet reference rows in blocks of these sizes, whose results stay in the cache. */
export const BATCH_ROWS = 64;
const CHUNK_ROWS = 1024;
const RESULT_FLOATS = BATCH_ROWS * CHUNK_ROWS;
/** Rows that differ from the pivots in more than this share of the columns are quicker to compare whole. */
const WHOLE_SHARE = 0.9;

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
  private readonly words: Uint32Array;
  private readonly at: Record<"list" | "rows" | "outs", number>;

  constructor({ scaler, features }: KeptRows, chunks: readonly Chunk[], space: Allocator) {
    const listBytes = CHUNK_ROWS * 4;
    this.width = scaler.width;
    this.writer = new RowWriter(scaler, choosePivots(scaler, features), space, Math.floor(WHOLE_SHARE * scaler.width));
    this.results = space.take(RESULT_FLOATS * 4);
    this.at = takeEach(space, {
      list: listBytes,
      outs: listBytes,
      rows: rowBytes(CHUNK_ROWS, scaler.width),
    });
    this.memory = space.createMemory(`keeping ${features.rows} rows`);
    this.kernels = loadKernel("points", this.memory);
    this.words = new Uint32Array(this.memory.buffer);
    for (const { first, rows, panel } of chunks) {
      this.write(featureRange(features, first, first + rows));
      this.kernels.packRows(this.at.list, rows, this.width, panel);
    }
  }

  /** Calls `visit` for each batch of rows. It passes a function that writes the batch's results for one chunk. */
  forEachBatch(
    features: Features,
    visit: (first: number, rows: number, compare: (chunk: Chunk, gamma: number) => void) => void,
  ): void {
    for (let first = 0; first < features.rows; first += BATCH_ROWS) {
      if (first % CHUNK_ROWS === 0) this.write(featureRange(features, first, first + CHUNK_ROWS));
      const rows = Math.min(BATCH_ROWS, features.rows - first);
      const list = this.at.list + 4 * (first % CHUNK_ROWS);
      visit(first, rows, (chunk, gamma) => this.compare(list, rows, chunk, gamma));
    }
  }

  /** Takes the new rows for `compare`, of which there may be as many as in a chunk. */
  private write(features: Features): void {
    this.writer.write(this.kernels, this.memory, features, this.at.list, this.at.rows);
  }

  /** Writes a line of results for each of the listed new rows. */
  private compare(list: number, rows: number, { panel, stride }: Chunk, gamma: number): void {
    const { outs } = this.at;
    for (let at = 0; at < rows; at++) this.words[(outs >>> 2) + at] = this.results + at * stride * 4;
    this.kernels.compareRows(list, rows, panel, stride, this.width, gamma, outs);
  }
}
