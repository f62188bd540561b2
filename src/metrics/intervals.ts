import { Random } from "../core/random.ts";
import { type ConfusionMatrix, scoreCounts } from "./scores.ts";

/** At 95% confidence. Both ends are NaN where the rows cannot give one. */
export interface Interval {
  readonly low: number;
  readonly high: number;
}

export const NO_INTERVAL: Interval = { low: NaN, high: NaN };
const Z = 1.959964;
const [RESAMPLES, FEWEST_RESAMPLES, MOST_DRAWS] = [1000, 200, 5e6];

/** The rule of three: with fewer rows, even none in error would not show that the true rate is under `rate`. */
export function rowsToShow(rate: number): number {
  return Math.ceil(3 / rate - 1e-9);
}

/** Wilson's interval for a share of `rows`. */
export function shareInterval(share: number, rows: number): Interval {
  const pull = Z ** 2 / rows;
  const reach = Z * Math.sqrt((share * (1 - share) + pull / 4) / rows);
  const [low, high] = [-reach, reach].map((step) => (share + pull / 2 + step) / (1 + pull));
  return { low: Math.max(0, low), high: Math.min(1, high) };
}

/** For a figure between 0 and 1 with a standard error. It is taken in log-odds, so that it stays within them. */
export function areaInterval(area: number, error: number): Interval {
  if (!(error > 0 && area > 0 && area < 1)) return NO_INTERVAL;
  const [logit, reach] = [Math.log(area / (1 - area)), (Z * error) / (area * (1 - area))];
  return { low: 1 / (1 + Math.exp(reach - logit)), high: 1 / (1 + Math.exp(-reach - logit)) };
}

function poisson(mean: number, random: Random): number {
  if (mean > 30) return Math.max(0, Math.round(mean + Math.sqrt(mean) * random.normal()));
  let count = 0;
  const floor = Math.exp(-mean);
  for (let product = random.float(); product > floor; product *= random.float()) count++;
  return count;
}

/** The percentile bootstrap over rows. With no row in error there is nothing to resample, and no interval. */
export function bootstrapIntervals(confusion: ConfusionMatrix): { macroF1: Interval; mcc: Interval } {
  const cells = confusion.flatMap((counts, truth) =>
    counts.flatMap((count, predicted) => (count > 0 ? [{ truth, predicted, count }] : [])),
  );
  if (cells.every(({ truth, predicted }) => truth === predicted)) return { macroF1: NO_INTERVAL, mcc: NO_INTERVAL };
  const random = new Random(1);
  const length = Math.max(FEWEST_RESAMPLES, Math.min(RESAMPLES, Math.floor(MOST_DRAWS / cells.length)));
  const resamples = Array.from({ length }, () => {
    const counts = confusion.map(() => ({ rows: 0, predicted: 0, right: 0 }));
    for (const { truth, predicted, count } of cells) {
      const drawn = poisson(count, random);
      counts[truth].rows += drawn;
      counts[predicted].predicted += drawn;
      if (truth === predicted) counts[truth].right += drawn;
    }
    return scoreCounts(counts);
  });
  const intervalOf = (figure: "macroF1" | "mcc"): Interval => {
    const sorted = Float64Array.from(resamples, (scores) => scores[figure]).sort();
    const cut = Math.floor(0.025 * length);
    return { low: sorted[cut], high: sorted[length - 1 - cut] };
  };
  return { macroF1: intervalOf("macroF1"), mcc: intervalOf("mcc") };
}
