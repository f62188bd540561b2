import { countCodes, rowIndices } from "../../table/arrays.ts";
import { Allocator } from "../../wasm/allocator.ts";
import { featureRows } from "../features.ts";
import type { Features } from "../predictor.ts";
import { type Chunk, distanceOf, type KeptRows, planChunks, ReferenceRows } from "./reference-rows.ts";

/** Fewer rows than this form one cell, since comparing with all of them is quick. */
const LEAST_ROWS = 8192;
const ROWS_PER_CELL = 128;
const MOST_CELLS = 512;

/** Parts a model's kept rows into cells, each of those nearest to one of a few centres. */
export class Cells {
  readonly count: number;
  /** The kept rows, cell by cell and from each centre outwards, and their distances from it. */
  readonly order: Int32Array;
  readonly radii: Float32Array;
  readonly sizes: Int32Array;
  private readonly centres?: { reference: ReferenceRows; chunk: Chunk };

  constructor({ scaler, features }: KeptRows, pivots: Float32Array) {
    const { rows } = features;
    this.count = rows < LEAST_ROWS ? 1 : Math.min(MOST_CELLS, Math.floor(rows / ROWS_PER_CELL));
    if (this.count > 1) {
      const chosen = featureRows(
        features,
        rowIndices(this.count).map((at) => (at * rows) / this.count),
      );
      const space = new Allocator();
      const [chunk] = planChunks([this.count], scaler.width, space);
      this.centres = { reference: new ReferenceRows({ scaler, features: chosen }, [chunk], space, pivots), chunk };
    }
    const [homes, radii] = [new Int32Array(rows), new Float32Array(rows)];
    this.measure(features, (row, nearness, home) => {
      homes[row] = home;
      radii[row] = distanceOf(nearness[home]);
    });
    this.order = rowIndices(rows).sort((a, b) => homes[a] - homes[b] || radii[a] - radii[b]);
    this.radii = Float32Array.from(this.order, (row) => radii[row]);
    this.sizes = countCodes(homes, this.count);
  }

  /** Gives `visit` each row's nearness to every centre, and the nearest one. A lone cell has no centre to measure. */
  measure(features: Features, visit: (row: number, nearness: Float32Array, home: number) => void): void {
    if (!this.centres) return;
    const { reference, chunk } = this.centres;
    reference.forEachBatch(features, (first, rows, compare) => {
      compare(chunk, 0);
      for (let row = 0; row < rows; row++) {
        const nearness = new Float32Array(
          reference.memory.buffer,
          reference.results + row * chunk.stride * 4,
          this.count,
        );
        let home = 0;
        for (let cell = 1; cell < nearness.length; cell++) if (nearness[cell] > nearness[home]) home = cell;
        visit(first + row, nearness, home);
      }
    });
  }
}
