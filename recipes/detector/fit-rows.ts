import { type Model, trainModel, withDetectorSettings } from "weir-ids";
import { NORMAL, type Recording } from "./examples.ts";
import { tableOf } from "./table.ts";

const MODELS = {
  guessing: { threshold: 0.6, settings: { trees: 40, keep: 0.85, "min-leaf": 6 }, dropped: [] as string[] },
  // A scan is the same at any pace.
  scans: { threshold: 0.6, settings: { trees: 30, keep: 0.85, "min-leaf": 4 }, dropped: ["seconds_between_targets"] },
};

/** The model that tells attackers from the rest by one detector's rows. */
export async function fitRowModel(profile: keyof typeof MODELS, recordings: readonly Recording[]): Promise<Model> {
  const { threshold, settings, dropped } = MODELS[profile];
  const examples = recordings.flatMap((recording) => recording[profile]);
  const keep = Object.keys(examples[0].features).filter((name) => !dropped.includes(name));
  const table = tableOf(examples, keep, ({ label }) => (label === NORMAL ? NORMAL : "attack"));
  const model = await trainModel(table, {
    learner: "fused-forest",
    settings,
    seed: 1,
    keep,
    rememberRows: false,
  });
  return withDetectorSettings({ ...model, profile }, { name: `weir-${profile}-1`, threshold });
}
