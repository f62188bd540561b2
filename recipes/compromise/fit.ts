import { type Model, type Table, trainModel, withDetectorSettings } from "weir-ids";
import { NORMAL } from "../detector/examples.ts";
import { tableOf } from "../detector/table.ts";
import type { HostExample } from "./examples.ts";
import type { Kind } from "./recordings.ts";

/** A host is scored again and again for as long as it is watched, so each threshold is high. */
const THRESHOLDS: Record<Kind, number> = { "dns-tunnel": 0.9, "generated-domains": 0.9, beacon: 0.9 };
const LEARNER = {
  learner: "boosting",
  settings: { rounds: 150, leaves: 15, "min-leaf": 20, sampling: "none", features: 0.5 },
};

export function tableFor(kind: Kind, all: readonly HostExample[]): Table {
  const examples = all.filter((example) => example.kind === kind);
  const table = tableOf(examples, Object.keys(examples[0].features), ({ label }) =>
    label === NORMAL ? NORMAL : "attack",
  );
  return { ...table, source: "public recordings, lists of names and made-up hosts" };
}

export async function fitModel(kind: Kind, examples: readonly HostExample[]): Promise<Model> {
  const table = tableFor(kind, examples);
  const keep = table.columns.slice(0, -1).map(({ name }) => name);
  const model = await trainModel(table, { ...LEARNER, seed: 1, keep, rememberRows: false });
  return withDetectorSettings({ ...model, profile: kind }, { name: `weir-${kind}-1`, threshold: THRESHOLDS[kind] });
}
