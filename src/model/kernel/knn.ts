import { featureRange } from "../features.ts";
import type { Features, Predictor, Stored } from "../predictor.ts";
import { SEARCH_ROWS } from "./neighbour-kernel.ts";
import { NeighbourSearch } from "./neighbour-search.ts";
import { type KeptRows, storeKeptRows } from "./reference-rows.ts";

export const MOST_NEIGHBOURS = 1000;
export const VOTES = ["uniform", "distance"] as const;
/** Distances below this count as this, since rounding hides them. */
const SHORTEST_DISTANCE = 1e-3;

export interface KnnParts {
  readonly kept: KeptRows;
  readonly labels: Int32Array;
  /** How many equal training rows each kept row stands for, and their total weight. */
  readonly counts: Int32Array;
  readonly weights: Float32Array;
  readonly neighbours: number;
  readonly vote: (typeof VOTES)[number];
}

/** Exact nearest neighbours by Euclidean distance between scaled rows. */
export class Knn implements Predictor {
  readonly kind = "knn";
  private readonly parts: KnnParts;
  private readonly classCount: number;
  /** How many kept rows are listed for each new one. One point may be kept once for each class, and all of those must be seen. */
  private readonly listLength: number;
  private search?: NeighbourSearch;

  constructor(parts: KnnParts, classCount: number) {
    this.parts = parts;
    this.classCount = classCount;
    this.listLength = Math.min(parts.labels.length, parts.neighbours + classCount - 1);
  }

  predict(features: Features): Float32Array {
    const { parts, listLength, classCount } = this;
    this.search ??= new NeighbourSearch(parts.kept, Math.min(parts.neighbours, listLength), listLength);
    const probabilities = new Float32Array(features.rows * classCount);
    const votes = new Float64Array(classCount);
    for (let first = 0; first < features.rows; first += SEARCH_ROWS) {
      const block = featureRange(features, first, first + SEARCH_ROWS);
      this.search.search(block);
      for (let row = 0; row < block.rows; row++) {
        this.countVotes(this.search, 2 * row * listLength, votes);
        const total = votes.reduce((sum, vote) => sum + vote, 0);
        for (let label = 0; label < classCount; label++) {
          probabilities[(first + row) * classCount + label] = total > 0 ? votes[label] / total : 1 / classCount;
        }
      }
    }
    return probabilities;
  }

  store(): Stored {
    return { ...this.parts, kept: storeKeptRows(this.parts.kept) };
  }

  /** Rows at one distance share the places that remain. */
  private countVotes({ nearness, rowNumbers }: NeighbourSearch, start: number, votes: Float64Array): void {
    const { labels, counts, weights, neighbours, vote } = this.parts;
    const end = start + 2 * this.listLength;
    votes.fill(0);
    for (let at = start, places = neighbours; at < end && places > 0; ) {
      let tied = 0;
      let next = at;
      for (; next < end && nearness[next] === nearness[at]; next += 2) tied += counts[rowNumbers[next + 1]];
      const distance = Math.max(SHORTEST_DISTANCE, Math.sqrt(Math.max(0, -2 * nearness[at])));
      const share = Math.min(1, places / tied) / (vote === "distance" ? distance : 1);
      for (; at < next; at += 2) votes[labels[rowNumbers[at + 1]]] += share * weights[rowNumbers[at + 1]];
      places -= tied;
    }
  }
}
