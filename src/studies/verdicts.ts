import { InputError } from "../core/errors.ts";
import type { Comparison, ComparisonEntry } from "../evaluate/comparison.ts";
import type { FigureName } from "../evaluate/figures.ts";
import { formatFigure } from "../evaluate/report/parts.ts";
import type { Verdict } from "./study.ts";

export function entryOf({ entries, failures }: Comparison, name: string): ComparisonEntry {
  const entry = entries.find((one) => one.name === name || one.candidate === name);
  if (entry) return entry;
  const failure = failures.find((one) => one.name.startsWith(name));
  throw new InputError(`the study cannot do without ${name}: ${failure?.reason}`);
}

export function meanOf(comparison: Comparison, name: string, figure: FigureName): number {
  return entryOf(comparison, name).figures[figure].mean;
}

/** The ratio of two entries' median times, which a cold start or a busy moment does not move. */
export function timeRatio(comparison: Comparison, figure: FigureName, name: string, other: string): number {
  const [own, others] = [name, other].map((one) => {
    const times = entryOf(comparison, one).figures[figure].values.toSorted((a, b) => a - b);
    return times[times.length >> 1];
  });
  return own / others;
}

export function reaches(comparison: Comparison, name: string, figure: FigureName, least: number): Verdict {
  const mean = meanOf(comparison, name, figure);
  return { ours: formatFigure(figure, mean), held: mean >= least };
}

/** Whether `name` has a higher mean than each of `rivals`, and is ahead of each in most splits. */
export function beats(comparison: Comparison, name: string, figure: FigureName, ...rivals: string[]): Verdict {
  const [own, ...others] = [name, ...rivals].map((one) => entryOf(comparison, one).figures[figure]);
  const verdicts = others
    .sort((a, b) => b.mean - a.mean)
    .map((rival) => {
      const ahead = own.values.filter((value, split) => value > rival.values[split]).length;
      const means = [own, rival].map(({ mean }) => formatFigure(figure, mean)).join(" against ");
      const splits = own.values.length;
      return { ours: `${means}, ahead in ${ahead} of ${splits}`, held: own.mean > rival.mean && ahead > splits / 2 };
    });
  return verdicts.find(({ held }) => !held) ?? verdicts[0];
}
