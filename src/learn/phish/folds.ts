import { foldSplits, type Split } from "../../metrics/splits.ts";
import { sharedArray } from "../../table/arrays.ts";
import { Levels } from "../../table/columns.ts";
import type { Example } from "./examples.ts";

export const FOLDS = 5;
const PERIOD_MS = 60 * 86_400_000;

/**
 * A number for each example, shared by those that must not teach one another: one site's URLs, and, given enough dates,
 * all the sites that were first seen in one period, since a campaign's sites resemble each other far more than later ones.
 */
export function exampleGroups(examples: readonly Example[]): Int32Array {
  const periods = new Map<string, number>();
  for (const { facts, firstSeen } of examples) {
    const period = Math.floor(Number(firstSeen) / PERIOD_MS);
    if (period < (periods.get(facts.url.domain) ?? Infinity)) periods.set(facts.url.domain, period);
  }
  if (new Set(periods.values()).size < 2 * FOLDS) periods.clear();
  const [groups, levels] = [sharedArray(Int32Array, examples.length), new Levels()];
  groups.set(examples.map(({ facts: { url } }) => levels.code(`${periods.get(url.domain) ?? url.domain}`)));
  return groups;
}

export function groupFolds(labels: Int32Array, groups: Int32Array, seed: number): Split[] {
  const features = { rows: labels.length, columns: [Float32Array.from(labels.keys())], categoryCounts: [0] };
  return foldSplits({ features, labels, classCount: 2 }, FOLDS, { mode: "grouped", keys: groups, seed });
}
