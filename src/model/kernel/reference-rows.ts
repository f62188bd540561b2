import * as v from "valibot";
import { rowIndices } from "../../table/arrays.ts";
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
export const RESULT_FLOATS = BATCH_ROWS * CHUNK_ROWS;
/** Rows that differ from the pivots in more than this share of the columns are quicker to compare whole. */
const WHOLE_SHARE = 0.9;

export function distanceOf(nearness: number): number {
  return Math.sqrt(Math.max(0, -2 * nearness));
}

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
export function planChunks(segments: ArrayLike<number>, width: number, space: Allocator, most = CHUNK_ROWS): Chunk[] {
  const chunks: Chunk[] = [];
  for (let segment = 0, start = 0; segment < segments.length; start += segments[segment++]) {
    for (let done = 0; done < segments[segment]; done += most) {
      const rows = Math.min(most, segments[segment] - done);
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
  private readonly floats: Float32Array;
  private readonly at: Record<"list" | "rows" | "sublist" | "outs", number>;

  constructor(
    { scaler, features }: KeptRows,
    chunks: readonly Chunk[],
    space: Allocator,
    pivots = choosePivots(scaler, features),
  ) {
    const listBytes = CHUNK_ROWS * 4;
    this.width = scaler.width;
    this.writer = new RowWriter(scaler, pivots, space, Math.floor(WHOLE_SHARE * scaler.width));
    this.results = space.take(RESULT_FLOATS * 4);
    this.at = takeEach(space, {
      list: listBytes,
      sublist: listBytes,
      outs: listBytes,
      rows: rowBytes(CHUNK_ROWS, scaler.width),
    });
    this.memory = space.createMemory(`keeping ${features.rows} rows`);
    this.kernels = loadKernel("points", this.memory);
    this.words = new Uint32Array(this.memory.buffer);
    this.floats = new Float32Array(this.memory.buffer);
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
    const places = rowIndices(Math.min(CHUNK_ROWS, features.rows));
    for (let first = 0; first < features.rows; first += BATCH_ROWS) {
      if (first % CHUNK_ROWS === 0) this.write(featureRange(features, first, first + CHUNK_ROWS));
      const rows = Math.min(BATCH_ROWS, features.rows - first);
      const batch = places.subarray(first % CHUNK_ROWS, (first % CHUNK_ROWS) + rows);
      visit(first, rows, (chunk, gamma) => this.compare(batch, chunk, gamma));
    }
  }

  /** Takes the new rows for `compare`, of which there may be as many as in a chunk. */
  write(features: Features): void {
    this.writer.write(this.kernels, this.memory, features, this.at.list, this.at.rows);
  }

  /** A new row's distance from the pivots. */
  lengthOf(row: number): number {
    return distanceOf(this.floats[this.words[this.at.list / 4 + row] / 4 + 1]);
  }

  /** Writes a line of results for each of the given new rows. */
  compare(rows: Int32Array, { panel, stride }: Chunk, gamma: number): void {
    const { words } = this;
    const { list, sublist, outs } = this.at;
    for (let at = 0; at < rows.length; at++) {
      words[(sublist >>> 2) + at] = words[(list >>> 2) + rows[at]];
      words[(outs >>> 2) + at] = this.results + at * stride * 4;
    }
    this.kernels.compareRows(sublist, rows.length, panel, stride, this.width, gamma, outs);
  }
}
