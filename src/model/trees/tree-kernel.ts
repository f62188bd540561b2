import { Allocator } from "../../wasm/allocator.ts";
import { type KernelGlobals, setGlobals, takeEach } from "../../wasm/globals.ts";
import { loadKernel } from "../../wasm/load.ts";
import { type BinKernel, placeBinning, SET_WORDS } from "./bins.ts";
import type { TreeLinks, Trees } from "./nodes.ts";

export const GROUP_ROWS = 16;
const BLOCK_ROWS = 16_384;
/** Very wide rows go in shorter blocks. */
const BLOCK_BYTES = 2 ** 24;
/** Kept beside the largest ensemble, for the others that detection asks in turn. Pages that are never written cost nothing. */
const SPARE_BYTES = 2 ** 24;

/** What the kernel needs of an ensemble. */
export interface KernelParts {
  readonly trees: Trees;
  readonly base: Float32Array;
  readonly bins: { readonly length: number };
}

function place({ trees, base, bins }: KernelParts, from: number) {
  const { nodes, sets, classes, values, covers } = trees;
  const groups = Math.ceil(Math.min(BLOCK_ROWS, BLOCK_BYTES / (bins.length + 4 * base.length)) / GROUP_ROWS);
  const blockRows = groups * GROUP_ROWS;
  // Every tree but the first follows a leaf.
  const perTree = 4 * (covers.length + 1);
  const allocator = new Allocator();
  allocator.take(from);
  const addresses = takeEach(allocator, {
    nodes: nodes.byteLength,
    rights: nodes.byteLength,
    starts: nodes.byteLength,
    means: nodes.byteLength,
    weights: nodes.byteLength,
    roots: perTree,
    reached: perTree,
    descending: perTree,
    splits: 4 * SET_WORDS * bins.length,
    features: 4 * bins.length,
    sets: sets.byteLength,
    classes: classes.byteLength,
    values: values.byteLength,
    covers: covers.byteLength,
    columns: bins.length * blockRows,
    scores: 4 * base.length * blockRows,
    current: 4 * (groups + 1),
    // Waiting branches share no row, so there are no more entries or frames than rows.
    waiting: 4 * (blockRows + 1),
    frames: 8 * (blockRows + 1),
  });
  return { blockRows, addresses, binning: placeBinning(allocator, blockRows), end: allocator.take(0) };
}

type Addresses = ReturnType<typeof place>["addresses"];
type Kernel = KernelGlobals<keyof Addresses> &
  BinKernel & {
    link(nodes: number, features: number, leaves: number, terms: number, setWords: number): number;
    listFeatures(features: number): number;
    floatsWithin(start: number, count: number, low: number, high: number): number;
    classesBelow(terms: number, classCount: number): number;
    averageScores(nodes: number, classIndex: number, othersShare: number): void;
    scoreTree(tree: number, rows: number, stride: number): void;
    walkRow(trees: number): void;
  };

interface Placed {
  readonly buffer: ArrayBufferLike;
  readonly kernel: Kernel;
  readonly addresses: Addresses;
}

interface Mounted extends Placed {
  readonly parts: KernelParts;
  readonly links: TreeLinks;
  readonly blockRows: number;
  readonly binning: ReturnType<typeof placeBinning>;
  /** What `walkRow` reads and writes. */
  readonly oneRow: { readonly binned: Uint8Array; readonly scores: Float32Array };
}

/** Each memory reserves gigabytes of addresses, so a thread has one. It holds ensembles until it is full, and starts afresh. */
class TreeMemory {
  readonly buffer: ArrayBufferLike;
  readonly kernel: Kernel;
  /** Where each ensemble is. */
  mounted = new WeakMap<KernelParts, Mounted>();
  private used = 0;

  constructor(bytes: number) {
    const allocator = new Allocator();
    allocator.take(bytes);
    const memory = allocator.createMemory("running these trees");
    this.buffer = memory.buffer;
    this.kernel = loadKernel<Kernel>("score-trees", memory);
  }

  makeRoom(parts: KernelParts): ReturnType<typeof place> {
    if (place(parts, this.used).end > this.buffer.byteLength) {
      this.mounted = new WeakMap();
      this.used = 0;
    }
    const room = place(parts, this.used);
    this.used = room.end;
    return room;
  }
}

let memory: TreeMemory | undefined;
let latest: Mounted | undefined;
const knownLinks = new WeakMap<KernelParts, TreeLinks>();

function link({ trees, bins }: KernelParts, { buffer, kernel, addresses }: Placed): TreeLinks {
  const { nodes, sets, covers, classes, values } = trees;
  const count = kernel.link(nodes.length, bins.length, covers.length, values.length, sets.length);
  if (count < 0 || classes.length !== values.length) throw new Error("a tree is cut short or out of range");
  const copy = (address: number, length: number) => new Int32Array(buffer, address, length).slice();
  const [rights, starts] = [copy(addresses.rights, nodes.length), copy(addresses.starts, nodes.length)];
  return {
    roots: copy(addresses.roots, count),
    rights,
    starts,
    features: copy(addresses.features, kernel.listFeatures(bins.length)),
    splits: copy(addresses.splits, SET_WORDS * bins.length),
  };
}

function copyIn(parts: KernelParts): Mounted {
  const bytes = place(parts, 0).end;
  // Twice the room, so that a slightly larger ensemble needs no new memory.
  if (!memory || memory.buffer.byteLength < bytes + SPARE_BYTES) memory = new TreeMemory(bytes + 2 * SPARE_BYTES);
  const { addresses, blockRows, binning } = memory.makeRoom(parts);
  const placed = { buffer: memory.buffer, kernel: memory.kernel, addresses };
  const { nodes, sets, classes, values, covers } = parts.trees;
  for (const [name, array] of Object.entries({ nodes, sets, classes, values, covers, ...knownLinks.get(parts) })) {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    new Uint8Array(placed.buffer, addresses[name as keyof Addresses]).set(bytes);
  }
  setGlobals(placed.kernel, addresses);
  const links = knownLinks.get(parts) ?? link(parts, placed);
  knownLinks.set(parts, links);
  const oneRow = {
    binned: new Uint8Array(placed.buffer, addresses.columns, parts.bins.length),
    scores: new Float32Array(placed.buffer, addresses.scores, parts.base.length),
  };
  const mounted = { ...placed, parts, links, blockRows, binning, oneRow };
  memory.mounted.set(parts, mounted);
  return mounted;
}

/** Points this thread's kernel at an ensemble, until the next one. Throws unless its arrays describe whole trees. */
export function mountTrees(parts: KernelParts): Mounted {
  if (latest?.parts === parts) return latest;
  latest = undefined;
  const known = memory?.mounted.get(parts);
  if (known) setGlobals(known.kernel, known.addresses);
  latest = known ?? copyIn(parts);
  return latest;
}

export function linksOf(parts: KernelParts): TreeLinks {
  return knownLinks.get(parts) ?? mountTrees(parts).links;
}
