import type { Subject } from "../../phish/features/extractor.ts";
import type { UrlFacts } from "../../phish/url/url-facts.ts";

export interface Example extends Subject {
  readonly facts: UrlFacts;
  readonly phishing: boolean;
  /** Made to teach something, and so no evidence of how often real URLs are flagged. Its site's popularity is hidden. */
  readonly madeUp?: boolean;
  /** When it was reported. With dates, the trees learn how far n-grams carry from one period to another. */
  readonly firstSeen?: Date;
}

/** More URLs than this from one site share the weight of this many, since they say much the same. */
const FULL_WEIGHTS_PER_SITE = 3;
const MOST_BALANCING = 4;

function totals(keys: readonly string[], weights: ArrayLike<number>): (key: string) => number {
  const sums = new Map<string, number>();
  for (const [row, key] of keys.entries()) sums.set(key, (sums.get(key) ?? 0) + weights[row]);
  return (key) => sums.get(key) ?? 0;
}

const isHomePage = ({ facts }: Example): boolean => facts.path.text === "" && facts.query.text === "";

/**
 * Gives the two classes equal weight among bare home pages, and again among other URLs. Lists often hold home pages
 * on one side only, and a model would otherwise learn that.
 */
export function exampleWeights(examples: readonly Example[]): Float32Array {
  const sites = examples.map(({ facts, phishing }) => `${phishing} ${facts.url.domain}`);
  const urlsOf = totals(
    sites,
    sites.map(() => 1),
  );
  const weights = Float32Array.from(sites, (site) => Math.min(1, FULL_WEIGHTS_PER_SITE / urlsOf(site)));
  const weightOf = totals(
    examples.map((example) => `${isHomePage(example)} ${example.phishing}`),
    weights,
  );
  return weights.map((weight, row) => {
    const [home, { phishing }] = [isHomePage(examples[row]), examples[row]];
    const [own, other] = [weightOf(`${home} ${phishing}`), weightOf(`${home} ${!phishing}`)];
    return weight * Math.min(MOST_BALANCING, (own + other) / (2 * own));
  });
}
