import { Random } from "weir-ids";
import type { Example } from "./fit.ts";
import { madeUpValues } from "./made-up-values.ts";
import { blazeHttp, httpParams, linkedPages, postedDocuments, type Sample, toolPayloads } from "./public-sets.ts";
import { rowsByRequest } from "./requests.ts";

export interface ReadSample extends Sample {
  /** One for each value that has a signature. */
  readonly rows: readonly Example["features"][];
}

/** Attack lists also hold harmless controls and fragments, such as a lone quote. */
const LEAST_WEIGHT = 2;
/** Of one origin's values with the same signatures, so that one tool's habits do not outvote the rest. */
const MOST_ALIKE = { attacks: 25, ordinary: 60 };

export async function readSamples(samples: readonly Sample[]): Promise<ReadSample[]> {
  const rows = await rowsByRequest(
    "web-attack",
    samples.map(({ asked }) => asked),
  );
  return samples.map((sample, at) => ({ ...sample, rows: rows[at] }));
}

export async function allSamples(): Promise<ReadSample[]> {
  const sets = [
    blazeHttp(),
    await httpParams(),
    await linkedPages(),
    toolPayloads(),
    postedDocuments(),
    madeUpValues(1),
  ];
  return readSamples(sets.flat());
}

/** BlazeHTTP's attacks are never trained on, so that all of them can test. */
export function attackExamples(samples: readonly ReadSample[]): Example[] {
  const taken = new Map<string, number>();
  const usable = samples.filter(
    ({ origin, isAttack, rows }) => rows.length > 0 && !(isAttack && origin === "BlazeHTTP"),
  );
  return new Random(1).shuffle(usable).flatMap(({ origin, group, isAttack, rows }) =>
    (isAttack ? rows.slice(0, 1).filter(({ weight }) => weight >= LEAST_WEIGHT) : rows).flatMap((features) => {
      const signatures = Object.keys(features).filter((name) => features[name] === 1 && name.includes("_"));
      const key = `${origin} ${isAttack} ${signatures}`;
      taken.set(key, (taken.get(key) ?? 0) + 1);
      return (taken.get(key) ?? 0) <= MOST_ALIKE[isAttack ? "attacks" : "ordinary"]
        ? { features, isAttack, group }
        : [];
    }),
  );
}
