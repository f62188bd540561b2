import { Allocator } from "../../kernels/allocator.ts";
import { type KernelGlobals, setGlobals, takeEach } from "../../kernels/globals.ts";
import { loadKernel } from "../../kernels/load.ts";
import { gatherBytes } from "./distinct-rows.ts";
import type { TreeLinks, Trees } from "./nodes.ts";

const GROUP_ROWS = 16;
const BLOCK_ROWS = 16_384;
/** Very wide rows go in shorter blocks. */
const BLOCK_BYTES = 2 ** 24;

/** What the kernel needs of an ensemble. */
interface Scorable {
  readonly parts: { readonly trees: Trees; readonly base: Float32Array; readonly bins: { readonly length: number } };
  readonly links: TreeLinks;
}

function place({ parts: { trees, base, bins }, links }: Scorable) {
  const { nodes, sets, classes, values } = trees;
  const arrays = { nodes, sets, classes, values, ...links };
  const groups = Math.ceil(Math.min(BLOCK_ROWS, BLOCK_BYTES / (bins.length + 4 * base.length)) / GROUP_ROWS);
  const blockRows = groups * GROUP_ROWS;
  const allocator = new Allocator();
  const addresses = takeEach(allocator, {
    nodes: nodes.byteLength,
    rights: links.rights.byteLength,
    starts: links.starts.byteLength,
    roots: links.roots.byteLength,
    sets: sets.byteLength,
    classes: classes.byteLength,
    values: values.byteLength,
    columns: bins.length * blockRows,
    scores: 4 * base.length * blockRows,
    current: 4 * (groups + 1),
    // Waiting branches share no row, so there are no more entries or frames than rows.
    waiting: 4 * (blockRows + 1),
    frames: 8 * (blockRows + 1),
  });
  return { arrays, blockRows, addresses, allocator };
}

type Addresses = ReturnType<typeof place>["addresses"];
type Kernel = KernelGlobals<keyof Addresses> & { scoreTree(tree: number, rows: number, stride: number): void };

interface Scorer {
  readonly buffer: ArrayBufferLike;
  readonly kernel: Kernel;
  readonly ensemble: Scorable;
  readonly addresses: Addresses;
  readonly blockRows: number;
}

/** Each memory reserves gigabytes of addresses, so a thread has one, which holds the ensemble that it used last. */
let latest: Scorer | undefined;

function instantiate(allocator: Allocator) {
  const memory = allocator.createMemory("running these trees");
  return { buffer: memory.buffer, kernel: loadKernel<Kernel>("score-trees", memory) };
}

function scorerOf(ensemble: Scorable): Scorer {
  if (latest?.ensemble === ensemble) return latest;
  const { arrays, addresses, blockRows, allocator } = place(ensemble);
  const end = allocator.take(0);
  const { buffer, kernel } = latest && latest.buffer.byteLength >= end ? latest : instantiate(allocator);
  for (const [name, array] of Object.entries(arrays)) {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    new Uint8Array(buffer, addresses[name as keyof Addresses]).set(bytes);
  }
  setGlobals(kernel, addresses);
  latest = { buffer, kernel, ensemble, addresses, blockRows };
  return latest;
}

function scatter(scores: Float32Array, rows: Int32Array, into: Float32Array, step: number): void {
  for (let at = 0; at < rows.length; at++) into[rows[at] * step] = scores[at];
}

/** Writes the class scores of the given rows to their places in `into`, which holds row after row. */
export function scoreRows(ensemble: Scorable, columns: readonly Uint8Array[], rows: Int32Array, into: Float32Array) {
  const { buffer, kernel, addresses, blockRows } = scorerOf(ensemble);
  const { base } = ensemble.parts;
  const { roots } = ensemble.links;
  for (let start = 0; start < rows.length; start += blockRows) {
    const block = rows.subarray(start, start + blockRows);
    const stride = Math.ceil(block.length / GROUP_ROWS) * GROUP_ROWS;
    const scoresOf = (label: number) => new Float32Array(buffer, addresses.scores + 4 * label * stride, stride);
    for (const [feature, column] of columns.entries()) {
      gatherBytes(column, block, new Uint8Array(buffer, addresses.columns + feature * stride, stride));
    }
    for (const [label, score] of base.entries()) scoresOf(label).fill(score);
    for (let tree = 0; tree < roots.length; tree++) kernel.scoreTree(tree, block.length, stride);
    for (const label of base.keys()) scatter(scoresOf(label), block, into.subarray(label), base.length);
  }
}
