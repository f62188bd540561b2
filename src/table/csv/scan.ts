import { isAscii } from "node:buffer";
import { Allocator } from "../../wasm/allocator.ts";
import { type KernelGlobals, setGlobals, takeEach } from "../../wasm/globals.ts";
import { scratchMemory } from "../../wasm/scratch.ts";
import { copyToShared } from "../arrays.ts";
import { type Dialect, withLineFeeds } from "./split.ts";

export const CellKind = { skipped: 0, number: 1, text: 2 } as const;

/** What a column holds that is not a plain number. A scan lists each once, however often it occurs. */
export interface Word {
  readonly text: string;
  readonly column: number;
  readonly firstRow: number;
}

/** Valid until this thread runs another kernel. */
export interface Scan {
  readonly rows: number;
  /** Row after row: writing straight to many columns at once would thrash the cache. */
  readonly cells: Float64Array;
  /** In order of appearance. */
  readonly words: readonly Word[];
  /** False if no row is blank. */
  readonly mayHaveBlanks: boolean;
  /** Puts a value for each word in the cells that hold it. */
  placeWords(values: readonly number[]): void;
}

interface CsvKernel extends KernelGlobals<keyof ReturnType<typeof place>["at"] | "wordCount" | "mayHaveBlanks"> {
  /** `syntax` has a byte each for the delimiter, quote, line end and decimal mark. Returns the rows, or -1. */
  scan(length: number, width: number, syntax: number): number;
  placeWords(): void;
}

/** A word is four integers (its start, its end, its column and its first row) and then its value. */
const WORD_BYTES = 24;
/** Decoding one word takes as long as copying this many bytes. */
const BYTES_PER_DECODING = 400;
/** The kernel looks this far past the text, and has this many bytes of slots at the least. */
const [OVERHANG, LEAST_SLOT_BYTES] = [32, 4096];

function place(bytes: number, mostCells: number, width: number) {
  const space = new Allocator();
  const at = takeEach(space, {
    kinds: width,
    text: bytes + OVERHANG,
    cells: 8 * mostCells,
    words: WORD_BYTES * mostCells,
    uses: 8 * mostCells,
    slots: 16 * mostCells + LEAST_SLOT_BYTES,
  });
  return { at, size: space.take(0) };
}

/**
 * Splits up to `lines` whole rows, each with a cell for each of `kinds`. Undefined if a row has another width or a stray
 * quote. Empty lines and spaces around a cell are dropped.
 */
export function scanRows(
  text: Buffer,
  lines: number,
  kinds: Uint8Array,
  dialect: Dialect,
  mark: string,
): Scan | undefined {
  const { delimiter, quote, newline } = dialect;
  // Every cell takes at least its delimiter's byte.
  const { at, size } = place(text.length, Math.min(text.length, lines * kinds.length), kinds.length);
  const scratch = scratchMemory(size);
  const { bytes, words: integers, doubles } = scratch;
  const kernel = scratch.kernel<CsvKernel>("csv");
  setGlobals(kernel, at);
  copyToShared(kinds, bytes, at.kinds);
  copyToShared(text, bytes, at.text);
  const rows = kernel.scan(text.length, kinds.length, Buffer.from(delimiter + quote + newline + mark).readInt32LE());
  if (rows < 0) return undefined;
  // Cutting many words from one string is quicker than decoding each, and in ASCII its places are those of the bytes.
  const whole = kernel.wordCount.value > text.length / BYTES_PER_DECODING && isAscii(text) && text.toString("latin1");
  const words = Array.from({ length: kernel.wordCount.value }, (_, index): Word => {
    const word = (at.words + index * WORD_BYTES) / 4;
    const start = integers[word] - at.text;
    const end = integers[word + 1] - at.text;
    const written = withLineFeeds(whole ? whole.slice(start, end) : text.toString("utf8", start, end), newline);
    // The column's lowest bit marks doubled quotes.
    const unquoted = integers[word + 2] & 1 ? written.replaceAll(quote + quote, quote) : written;
    return { text: unquoted, column: integers[word + 2] >> 1, firstRow: integers[word + 3] };
  });
  return {
    rows,
    cells: doubles.subarray(at.cells / 8, at.cells / 8 + rows * kinds.length),
    words,
    mayHaveBlanks: kernel.mayHaveBlanks.value !== 0,
    placeWords(values) {
      for (let index = 0; index < values.length; index++)
        doubles[(at.words + (index + 1) * WORD_BYTES) / 8 - 1] = values[index];
      kernel.placeWords();
    },
  };
}
