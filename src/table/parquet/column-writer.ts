import { copyValues } from "../arrays.ts";
import type { TableBuilder } from "../builder.ts";
import type { Cell } from "../cells.ts";
import type { GrowingColumn, Sample } from "../growing-column.ts";
import { textAt } from "../texts.ts";
import type { DecodedPage } from "./decode.ts";
import type { ArrayType, ParquetKernel } from "./kernel.ts";
import type { FlatValues } from "./values.ts";

type Cells = GrowingColumn["cells"];

const SAMPLE_ROWS = 100;

function cellAt(values: FlatValues, place: number): Cell {
  if (place < 0) return Number.NaN;
  return "joined" in values ? textAt(values, place) : values[place];
}

/** Adds the pages of one row group to one column of a table, which is made to suit the first of them. */
export class ColumnWriter {
  private row: number;
  private column?: GrowingColumn;
  /** Many pages may share a dictionary. */
  private held?: { readonly source: FlatValues; readonly cells: Cells };

  constructor(
    private readonly table: TableBuilder,
    private readonly name: string,
    private readonly kernel: ParquetKernel,
  ) {
    this.row = table.rows;
  }

  putPage({ values, stored, places, definitionLevels: levels }: DecodedPage<FlatValues>): void {
    if (stored < levels.length) {
      this.kernel.functions.placeAmongGaps(levels.byteOffset, levels.length, places?.byteOffset ?? 0);
      this.put(values, levels.length, levels);
    } else this.put(values, stored, places);
  }

  /** `places` has each row's place among `values`, or -1 if it has none. Without it, `values` are the rows. */
  put(values: FlatValues, rows: number, places?: Int32Array): void {
    this.column ??= this.table.column(this.name, this.sample(values, Math.min(rows, SAMPLE_ROWS), places));
    const { column, row } = this;
    if (!column) return;
    const held = this.asHeld(column, values);
    if (held) copyValues(places ? this.gather(held, column.missing, places, rows) : held, column.cells, row);
    else for (let at = 0; at < rows; at++) column.put(row + at, cellAt(values, places ? places[at] : at));
    this.row += rows;
  }

  private sample(values: FlatValues, rows: number, places?: Int32Array): Sample {
    if (!(values instanceof Float64Array))
      return Array.from({ length: rows }, (_, at) => cellAt(values, places?.[at] ?? at));
    return places ? this.gather(values, Number.NaN, places, rows) : values.subarray(0, rows);
  }

  /** Undefined where a number column is given text, which may turn it into a text column on the way. */
  private asHeld(column: GrowingColumn, values: FlatValues): Cells | undefined {
    const { kernel } = this;
    if (this.held?.source === values) return this.held.cells;
    let cells: Cells;
    if (column.cells instanceof Int32Array) {
      const codes = column.codesOf(values);
      cells = kernel.room("held", Int32Array, codes.length);
      cells.set(codes);
    } else if (!(values instanceof Float64Array)) return undefined;
    else if (column.cells instanceof Float64Array) return values;
    else {
      cells = kernel.room("held", Float32Array, values.length);
      kernel.functions.narrow(values.byteOffset, values.length, cells.byteOffset);
    }
    this.held = { source: values, cells };
    return cells;
  }

  private gather<Values extends Cells>(values: Values, missing: number, places: Int32Array, rows: number): Values {
    const { kernel } = this;
    const Type = values.constructor as ArrayType<Values>;
    const { byteOffset, BYTES_PER_ELEMENT: size } = values;
    new Type(kernel.buffer, byteOffset - size, 1)[0] = missing;
    const picked = kernel.room("rows", Type, rows);
    const { gatherWords, gatherDoubles } = kernel.functions;
    (values instanceof Float64Array ? gatherDoubles : gatherWords)(
      byteOffset,
      places.byteOffset,
      rows,
      picked.byteOffset,
    );
    return picked;
  }
}
