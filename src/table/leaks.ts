import { Random } from "../core/random.ts";
import { gather } from "./arrays.ts";
import type { Column } from "./table.ts";

const SEED = 1;

export interface Predictability {
  readonly accuracy: number;
  /** The accuracy of always guessing the largest class. */
  readonly baseline: number;
}

/** The sampled rows' labels. */
interface Target {
  readonly known: Int32Array;
  readonly held: Int32Array;
  readonly majority: number;
  readonly baseline: number;
}

function valuesAt(column: Column, rows: Int32Array): Float64Array {
  const cells = column.type === "text" ? column.codes : column.values;
  const values = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) values[at] = Number.isNaN(cells[rows[at]]) ? -Infinity : cells[rows[at]];
  return values;
}

/** A binary search with arithmetic in place of a branch, which the processor would guess wrongly half of the time. */
function countBelow(sorted: Float64Array, value: number): number {
  let count = 0;
  for (let length = sorted.length; length > 0; length >>= 1) {
    count += Number(sorted[count + ((length - 1) >> 1)] < value) * ((length + 1) >> 1);
  }
  return count;
}

/** Each row's place among sorted values. An unlisted number takes its lower neighbour's, and an unlisted category -1. */
function placesOf(column: Column, rows: Int32Array, sorted: Float64Array): Int32Array {
  const values = valuesAt(column, rows);
  const places = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const below = countBelow(sorted, values[at]);
    const listed = below < sorted.length && sorted[below] === values[at];
    places[at] = listed ? below : column.type === "text" ? -1 : Math.max(0, below - 1);
  }
  return places;
}

/**
 * Tests how well one column predicts labels. Half of a sample gives each value its commonest label and the other half
 * is scored, so a column of unique ids earns nothing by rote.
 */
export class LeakTest {
  private readonly known: Int32Array;
  private readonly held: Int32Array;
  /** For each place and class. It is left cleared after each use. */
  private readonly votes: Int32Array;
  private readonly targets: readonly Target[];

  /** Each of `labellings` gives every row a class below `classCount`. The sample's `rows` are shuffled in place. */
  constructor(
    labellings: readonly Int32Array[],
    private readonly classCount: number,
    rows: Int32Array,
  ) {
    const sample = new Random(SEED).shuffle(rows);
    this.known = sample.subarray(0, sample.length >> 1);
    this.held = sample.subarray(sample.length >> 1);
    this.votes = new Int32Array(this.known.length * classCount);
    this.targets = labellings.map((labels) => {
      const [known, held] = [gather(labels, this.known), gather(labels, this.held)];
      const [majority] = this.commonest(new Int32Array(known.length), known);
      return { known, held, majority, baseline: held.filter((label) => label === majority).length / held.length };
    });
  }

  /** One result for each labelling. */
  score(column: Column): Predictability[] {
    const sorted = valuesAt(column, this.known).sort();
    const values = sorted.filter((value, at) => at === 0 || value !== sorted[at - 1]);
    const [knownPlaces, heldPlaces] = [placesOf(column, this.known, values), placesOf(column, this.held, values)];
    return this.targets.map(({ known, held, majority, baseline }) => {
      const guesses = this.commonest(knownPlaces, known);
      let right = 0;
      for (let at = 0; at < held.length; at++) {
        right += Number(held[at] === (heldPlaces[at] < 0 ? majority : guesses[heldPlaces[at]]));
      }
      return { accuracy: right / held.length, baseline };
    });
  }

  /** Each place's commonest label. Of equals, it is the first to reach that count. */
  private commonest(places: Int32Array, labels: Int32Array): Int32Array {
    const { votes, classCount } = this;
    const leaders = new Int32Array(places.length);
    for (let at = 0; at < places.length; at++) {
      const start = places[at] * classCount;
      const lead = votes[start + leaders[places[at]]];
      if (++votes[start + labels[at]] > lead) leaders[places[at]] = labels[at];
    }
    for (let at = 0; at < places.length; at++) votes[places[at] * classCount + labels[at]] = 0;
    return leaders;
  }
}
