import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { NeighbourSearch } from "../../../src/model/kernel/neighbour-search.ts";
import { fitScaler } from "../../../src/model/scaler.ts";
import { featuresOf } from "../boosting/support.ts";

const QUERIES = 31;

// Whole numbers this small have exact squared distances in 32 bits, but are finer than 16-bit products can tell apart.
test.each([
  ["dense rows", 1500, 301, 5, (random) => random.below(9)],
  ["sparse rows in many cells", 9000, 20, 5, (random) => (random.below(4) === 0 ? random.below(50) : 0)],
  ["close rows far from the others", 9000, 5, 3, (random, row) => 900 * (row % 2) + random.below(9)],
  ["nearly all rows as neighbours", 210, 1, 200, (random) => random.below(1000)],
])("the nearest are found among %s", (_, rows, width, wanted, draw) => {
  const random = new Random(1);
  const drawRows = (length) =>
    Array.from({ length }, (_, row) => Array.from({ length: width }, () => draw(random, row)));
  const [kept, queries] = [drawRows(rows), drawRows(QUERIES)];
  const features = featuresOf(kept);
  const search = new NeighbourSearch({ scaler: fitScaler(features, { scaling: "none" }), features }, wanted, wanted);
  search.search(featuresOf(queries));
  for (const [at, query] of queries.entries()) {
    const squares = kept.map((row) => row.reduce((sum, value, column) => sum + (value - query[column]) ** 2, 0));
    const nearest = [...squares.keys()].sort((a, b) => squares[a] - squares[b]).slice(0, wanted);
    expect(nearest.map((_, place) => search.rowNumbers[2 * (at * wanted + place) + 1])).toEqual(nearest);
  }
});
