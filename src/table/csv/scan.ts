import { Allocator } from "../../wasm/allocator.ts";
import { type KernelGlobals, setGlobals, takeEach } from "../../wasm/globals.ts";
import { scratchMemory } from "../../wasm/scratch.ts";
import { copyToShared } from "../arrays.ts";
import { changeTexts, decodeTexts, type Texts } from "../texts.ts";
import { type Dialect, withLineFeeds } from "./split.ts";

export const CellKind = { skipped: 0, number: 1, text: 2 } as const;

/** What a column holds that is not a plain number. A scan lists each once, in order of appearance. */
export interface Words {
  readonly texts: Texts;
  readonly firstRows: Int32Array;
  /** What `placeWords` puts for each. At first it is the word's place among `texts`. */
  readonly values: Float64Array;
}

/** Valid until this thread runs another kernel. */
export interface Scan {
  readonly rows: number;
  /** Row after row: writing straight to many columns at once would thrash the cache. */
  readonly cells: Float64Array;
  /** By column, for those that have any. */
  readonly words: ReadonlyMap<number, Words>;
  /** False if no row is blank. */
  readonly mayHaveBlanks: boolean;
  /** Puts each word's value in the cells that hold it. */
  placeWords(): void;
}

interface CsvKernel extends KernelGlobals<keyof ReturnType<typeof place>["at"] | "mayHaveBlanks"> {
  /** `syntax` has a byte each for the delimiter, quote, line end and decimal mark. Returns the rows, or -1. */
  scan(length: number, width: number, syntax: number): number;
  /** Lists the columns that have words, and returns how many. */
  packWords(width: number, quote: number): number;
  placeWords(): void;
}

const WORD_BYTES = 20;
/** The kernel looks this far past the text, and has this many bytes of slots at the least. */
const [OVERHANG, LEAST_SLOT_BYTES] = [32, 4096];

function place(bytes: number, mostCells: number, width: number) {
  const space = new Allocator();
  const places = mostCells + width + 1;
  const at = takeEach(space, {
    kinds: width,
    text: bytes + OVERHANG,
    cells: 8 * mostCells,
    words: WORD_BYTES * mostCells,
    uses: 8 * mostCells,
    slots: 16 * mostCells + LEAST_SLOT_BYTES,
    wordColumns: 4 * width,
    // For each column, the place of its first word in the next three arrays, and the address of its words' bytes.
    firstWords: 4 * (width + 1),
    wordBytes: 4 * (width + 1),
    bounds: 4 * places,
    firstRows: 4 * places,
    wordValues: 8 * places,
    packed: bytes + OVERHANG * width,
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
  const listed = kernel.packWords(kinds.length, quote.charCodeAt(0));
  const words = new Map<number, Words>();
  for (const column of integers.subarray(at.wordColumns / 4, at.wordColumns / 4 + listed)) {
    const first = integers[at.firstWords / 4 + column];
    const end = integers[at.firstWords / 4 + column + 1] - 1;
    const start = integers[at.wordBytes / 4 + column];
    const bounds = integers.subarray(at.bounds / 4 + first, at.bounds / 4 + end + 1);
    const written = decodeTexts(bytes.subarray(start, start + bounds[end - first]), bounds);
    words.set(column, {
      texts: changeTexts(written, "\r", (cell) => withLineFeeds(cell, newline)),
      firstRows: integers.subarray(at.firstRows / 4 + first, at.firstRows / 4 + end),
      values: doubles.subarray(at.wordValues / 8 + first, at.wordValues / 8 + end),
    });
  }
  return {
    rows,
    cells: doubles.subarray(at.cells / 8, at.cells / 8 + rows * kinds.length),
    words,
    mayHaveBlanks: kernel.mayHaveBlanks.value !== 0,
    placeWords: kernel.placeWords,
  };
}
