import { InputError } from "../core/errors.ts";
import type { Learner } from "./learner.ts";

export const DEFAULT_LEARNER = "boosting";

const loaders = new Map(
  Object.entries(import.meta.glob<{ default: Learner }>("./**/*.learner.ts")).map(([path, load]) => [
    path.replace(/^.*\/|\.learner\.ts$/g, ""),
    load,
  ]),
);

export function learnerNames(): string[] {
  return [...loaders.keys()].sort();
}

/** Loads only the learner that is asked for. */
export async function loadLearner(name: string): Promise<Learner> {
  const load = loaders.get(name.trim().toLowerCase());
  if (!load) throw new InputError(`there is no learner "${name}"; choose from ${learnerNames().join(", ")}`);
  return (await load()).default;
}
