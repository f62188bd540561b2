import { joined } from "../../table/arrays.ts";
import { type FeatureUse, MISSING_BIN, SET_WORDS } from "./bins.ts";

/** The low two bits of a node. The next eight hold a split's bin, and the rest its feature or a leaf's term count. */
export const NodeKind = { leaf: 0, missingRight: 1, missingLeft: 2, categories: 3 } as const;

/** Trees one after another, each in preorder, so they need no pointers and cannot hold a cycle. */
export type Trees = {
  readonly nodes: Uint32Array;
  /** `SET_WORDS` for each category split, in order, with a bit for each bin that goes left. */
  readonly sets: Uint32Array;
  /** The training weight that reached each leaf, in order. */
  readonly covers: Float32Array;
  /** The terms of each leaf, in order. A term adds its value to its class's score. */
  readonly classes: Uint16Array;
  readonly values: Float32Array;
};

export const kindOf = (node: number): number => node & 3;
export const binOf = (node: number): number => (node >>> 2) & 255;
export const featureOf = (node: number): number => node >>> 10;
export const termCountOf = featureOf;

function hasBin(sets: Uint32Array, start: number, bin: number): boolean {
  return ((sets[start + (bin >> 5)] >>> bin) & 1) === 1;
}

/** `setStart` matters only for a category split. */
export function goesLeft(node: number, bin: number, sets: Uint32Array, setStart: number): boolean {
  if (kindOf(node) === NodeKind.categories) return hasBin(sets, setStart, bin);
  return bin === MISSING_BIN ? kindOf(node) === NodeKind.missingLeft : bin <= binOf(node);
}

/** Takes trees in preorder: a split, then all of its left branch, then all of its right. */
export class TreeWriter {
  private readonly nodes: number[] = [];
  private readonly sets: number[] = [];
  private readonly covers: number[] = [];
  private readonly classes: number[] = [];
  private readonly values: number[] = [];

  /** Bins up to and including `bin` go left. */
  split(feature: number, bin: number, missingLeft: boolean): void {
    this.nodes.push((feature << 10) | (bin << 2) | (missingLeft ? NodeKind.missingLeft : NodeKind.missingRight));
  }

  /** `leftBins` may include `MISSING_BIN`. */
  categorySplit(feature: number, leftBins: Iterable<number>): void {
    const set = new Uint32Array(SET_WORDS);
    for (const bin of leftBins) set[bin >> 5] |= 1 << bin;
    this.nodes.push((feature << 10) | NodeKind.categories);
    this.sets.push(...set);
  }

  /** Adds `value` to one class's score. `cover` is the training weight that reached the leaf. */
  leaf(classIndex: number, value: number, cover: number): void {
    this.nodes.push((1 << 10) | NodeKind.leaf);
    this.classes.push(classIndex);
    this.values.push(value);
    this.covers.push(cover);
  }

  finish(): Trees {
    return {
      nodes: Uint32Array.from(this.nodes),
      sets: Uint32Array.from(this.sets),
      covers: Float32Array.from(this.covers),
      classes: Uint16Array.from(this.classes),
      values: Float32Array.from(this.values),
    };
  }
}

export function joinTrees(parts: readonly Trees[]): Trees {
  const each = <Name extends keyof Trees>(name: Name) => parts.map((part) => part[name]);
  return {
    nodes: joined(Uint32Array, each("nodes")),
    sets: joined(Uint32Array, each("sets")),
    covers: joined(Float32Array, each("covers")),
    classes: joined(Uint16Array, each("classes")),
    values: joined(Float32Array, each("values")),
  };
}

/** What preorder leaves unsaid. */
export interface TreeLinks extends FeatureUse {
  readonly roots: Int32Array;
  /** A split's right child (its left one is the next node), or a leaf's number. */
  readonly rights: Int32Array;
  /** Where a category split's set, or a leaf's terms, start. */
  readonly starts: Int32Array;
}
