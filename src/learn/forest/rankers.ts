import type { Random } from "../../core/random.ts";
import type { Grower } from "./grower.ts";
import { type Ranking, squareRootOf } from "./plan.ts";

/** A ranking needs less precision than a tree that will predict. */
const RANKER_SPLIT_ROWS = 128;
const USUAL_DEPTH = { forest: 8, boosting: 3 };

/** Scores each feature on the grower's present sample. */
export type Ranker = (grower: Grower, random: Random) => ArrayLike<number>;

/** Each pair of trees shares out all the features, so none goes unranked or is hidden behind a stronger twin. */
function forestRanker(ranking: Ranking): Ranker {
  return (grower, random) => {
    const { featureCount } = grower.workspace;
    const all = Array.from({ length: featureCount }, (_, feature) => feature);
    const sums = new Float64Array(featureCount);
    const offers = new Int32Array(featureCount);
    for (let tree = 0; tree < ranking["ranker-size"]; tree++) {
      const features = (tree % 2 === 0 ? random.shuffle(all) : all.reverse()).slice(0, Math.ceil(featureCount / 2));
      const gains = grower.grow({
        seed: random.int32(),
        features,
        featuresPerNode: squareRootOf(featureCount),
        depth: ranking["ranker-depth"] || USUAL_DEPTH.forest,
        minLeaf: 1,
        splitRows: RANKER_SPLIT_ROWS,
        halfSample: true,
      });
      for (const feature of features) {
        sums[feature] += gains[feature];
        offers[feature]++;
      }
    }
    return sums.map((sum, feature) => sum / offers[feature]);
  };
}

export async function loadRanker(ranking: Ranking): Promise<Ranker> {
  if (ranking.ranker === "forest") return forestRanker(ranking);
  const { boostingGains } = await import("../boosting/gains.ts");
  const size = { rounds: ranking["ranker-size"], depth: ranking["ranker-depth"] || USUAL_DEPTH.boosting };
  return (grower, random) => boostingGains(grower.sample(), { ...size, seed: random.int32() >>> 0 });
}
