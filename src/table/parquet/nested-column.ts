import type { DecodedArray, SchemaTree } from "hyparquet";
import { joined } from "../arrays.ts";
import { type Cell, cellOf } from "../cells.ts";
import { decodePages, type Leaf } from "./decode.ts";
import { type AsyncPages, assembleColumn, DEFAULT_PARSERS } from "./internals.ts";
import type { ParquetKernel } from "./kernel.ts";
import { decodeAny } from "./values.ts";

function decodeLeaf(leaf: Leaf, rows: number, kernel: ParquetKernel): AsyncPages {
  const data: DecodedArray[] = [];
  const [definitions, repetitions]: Uint32Array[][] = [[], []];
  decodePages(leaf, kernel, decodeAny, ({ values, places, definitionLevels, repetitionLevels }) => {
    data.push(places ? Array.from(places, (place) => values[place]) : values);
    definitions.push(new Uint32Array(definitionLevels));
    repetitions.push(new Uint32Array(repetitionLevels));
  });
  const [definitionLevels, repetitionLevels] = [joined(Uint32Array, definitions), joined(Uint32Array, repetitions)];
  const entries = definitionLevels.length || data.reduce((sum, values) => sum + values.length, 0);
  const found = entries - repetitionLevels.filter(Boolean).length;
  if (found !== rows) throw new Error(`a nested column has ${found} of ${rows} rows`);
  return { data, skipped: 0, definitionLevels, repetitionLevels };
}

/** A column of lists, maps or records, as JSON. Each leaf is decoded before the next is read. */
export function decodeNested(column: SchemaTree, leaves: Iterable<Leaf>, rows: number, kernel: ParquetKernel): Cell[] {
  const decoded = new Map<string, AsyncPages>();
  for (const leaf of leaves)
    decoded.set(leaf.schemaPath[leaf.schemaPath.length - 1].path.join("."), decodeLeaf(leaf, rows, kernel));
  return Array.from(assembleColumn(column, decoded, DEFAULT_PARSERS, 0, rows), cellOf);
}
