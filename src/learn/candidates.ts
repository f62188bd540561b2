import { InputError } from "../core/errors.ts";
import { BALANCES } from "./balance.ts";
import type { Learner } from "./learner.ts";
import { chosenLearner, type FitOptions } from "./pipeline.ts";
import { type GivenSettings, resolveSettings, type SettingValue } from "./settings.ts";

/** The values to try for each setting. */
export type Grid = { readonly [name: string]: readonly SettingValue[] };

/** One way to fit: a learner with its settings and the steps before it. A grid makes it stand for several. */
export interface Candidate
  extends Pick<FitOptions, "learner" | "settings" | "balance" | "select" | "selectSettings" | "kernelPca"> {
  /** What tables and plots call it; by default, the learner's name. */
  readonly name?: string;
  readonly grid?: Grid;
}

export interface GridPoint {
  /** The grid's values at this point, like `trees=50 depth=8`; empty without a grid. */
  readonly label: string;
  readonly values: GivenSettings;
  readonly candidate: Candidate;
}

const MAX_GRID_POINTS = 1000;
const EXAMPLE = '"forest(trees=50 depth=12),boosting(leaves=31|63)"';

/** Steps that may be written among a learner's settings. */
const STEPS = {
  name: "a learner",
  parameters: {
    balance: { type: "choice", default: "none", choices: BALANCES, help: "" },
    select: { type: "text", default: "none", help: "" },
    "kernel-pca": { type: "integer", default: 0, min: 0, max: 1000, help: "" },
  },
} as const;

function isStep(name: string): boolean {
  return Object.hasOwn(STEPS.parameters, name);
}

function withSetting(candidate: Candidate, name: string, value: SettingValue): Candidate {
  if (!isStep(name)) return { ...candidate, settings: { ...candidate.settings, [name]: value } };
  const steps = resolveSettings(STEPS, { [name]: value });
  if (name === "balance") return { ...candidate, balance: steps.balance };
  if (name === "select") return { ...candidate, select: steps.select === "none" ? undefined : steps.select };
  return { ...candidate, kernelPca: steps["kernel-pca"] || undefined };
}

/** Splits where `separator` matches outside all parentheses. */
function splitOutside(text: string, separator: RegExp): string[] {
  let depth = 0;
  const masked = text.replace(/./gs, (character) => {
    if (character === "(") depth++;
    if (character === ")") depth--;
    return depth === 0 ? character : "_";
  });
  if (depth !== 0) throw new InputError(`"${text}" has unmatched parentheses; write learners like ${EXAMPLE}`);
  const cuts = [...masked.matchAll(separator)].map((match) => match.index);
  return [-1, ...cuts].map((cut, at) => text.slice(cut + 1, cuts[at]).trim()).filter(Boolean);
}

function parseCandidate(text: string): Candidate {
  const [, learner, inside = ""] = /^([\w-]+)\s*(?:\((.*)\))?$/s.exec(text) ?? [];
  if (!learner) throw new InputError(`"${text}" does not name a learner; write learners like ${EXAMPLE}`);
  let candidate: Candidate = { learner };
  const fixed: string[] = [];
  // A comma may also stand inside a value, as in hidden=50,30, so only the next name ends one.
  for (const assignment of splitOutside(inside, /[\s,](?=[\w-]+\s*=)/g)) {
    const [, name, value] = /^([\w-]+)\s*=(.*?),?$/s.exec(assignment) ?? [];
    const values = splitOutside(value ?? "", /\|/g);
    if (values.length === 0) throw new InputError(`"${assignment}" sets nothing; write learners like ${EXAMPLE}`);
    if (values.length > 1) candidate = { ...candidate, grid: { ...candidate.grid, [name]: values } };
    else {
      candidate = withSetting(candidate, name, values[0]);
      fixed.push(`${name}=${values[0]}`);
    }
  }
  return { ...candidate, name: [learner, ...fixed].join(" ") };
}

/** Reads a list like `forest(trees=50 depth=12),boosting(leaves=31|63)`, where `|` parts the values of a grid. */
export function parseCandidates(text: string): Candidate[] {
  const candidates = splitOutside(text, /,/g).map(parseCandidate);
  if (candidates.length === 0) throw new InputError(`no learner is named; write learners like ${EXAMPLE}`);
  return candidates;
}

/** Every combination of a candidate's grid, checked now so that a wrong value does not end a long run halfway. */
export async function gridPoints({ grid = {}, ...candidate }: Candidate): Promise<GridPoint[]> {
  const count = Object.values(grid).reduce((product, values) => product * values.length, 1);
  if (count === 0 || count > MAX_GRID_POINTS) {
    throw new InputError(`the grid has ${count} combinations; it needs from 1 to ${MAX_GRID_POINTS}`);
  }
  let points: GridPoint[] = [{ label: "", values: {}, candidate }];
  for (const [name, values] of Object.entries(grid)) {
    points = points.flatMap((point) =>
      values.map((value) => ({
        label: `${point.label} ${name}=${value}`.trim(),
        values: { ...point.values, [name]: value },
        candidate: withSetting(point.candidate, name, value),
      })),
    );
  }
  const learner = await chosenLearner(candidate);
  for (const point of points) resolveSettings(learner, point.candidate.settings);
  return points;
}

function hasSetting(learner: Learner, name: string): boolean {
  return isStep(name) || Object.hasOwn(learner.parameters, name);
}

/**
 * Hands each value of `shared` to the candidates whose learner has such a setting and that do not set it themselves.
 * A single value fixes the setting; several make a grid.
 */
export async function shareSettings(candidates: readonly Candidate[], shared: Grid): Promise<Candidate[]> {
  const learners = await Promise.all(candidates.map(chosenLearner));
  const stray = Object.keys(shared).find((name) => !learners.some((learner) => hasSetting(learner, name)));
  if (stray !== undefined) {
    const known = learners.map(({ name, parameters }) => `${name} has ${Object.keys(parameters).join(", ")}`);
    throw new InputError(`no learner named has a setting "${stray}"; ${[...new Set(known)].join("; ")}`);
  }
  return candidates.map((own, at) => {
    const steps = { balance: own.balance, select: own.select, "kernel-pca": own.kernelPca };
    const taken: { [name: string]: unknown } = { ...steps, ...own.settings, ...own.grid };
    const open = Object.entries(shared).filter(([name]) => hasSetting(learners[at], name) && taken[name] === undefined);
    const grid = { ...own.grid, ...Object.fromEntries(open.filter(([, values]) => values.length > 1)) };
    const fixed = open.filter(([, values]) => values.length === 1);
    return { ...fixed.reduce((candidate, [name, [value]]) => withSetting(candidate, name, value), own), grid };
  });
}
