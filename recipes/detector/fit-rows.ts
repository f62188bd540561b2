import { type Model, trainModel, withDetectorSettings } from "weir-ids";
import { type Example, NORMAL, type Recording } from "./examples.ts";
import { tableOf } from "./table.ts";

const MODELS = {
  guessing: { threshold: 0.6, settings: { trees: 40, keep: 0.85, "min-leaf": 6 }, dropped: [] as string[] },
  // A scan is the same at any pace.
  scans: { threshold: 0.6, settings: { trees: 30, keep: 0.85, "min-leaf": 4 }, dropped: ["seconds_between_targets"] },
};

/** The same guesser at a form whose answers cannot be read, such as compressed ones. Its many passwords still show. */
function withHiddenOutcome(example: Example): Example[] {
  const { label, features } = example;
  if (label === NORMAL || !features.is_web || !(features.passwords_per_user >= 7.5) || features.has_logged_in)
    return [];
  const hidden = { failures_in_a_row: 0, unseen_in_a_row: features.tries_in_a_row, others_failures_1h: 0 };
  return [{ ...example, features: { ...features, ...hidden, service_success_share: Number.NaN } }];
}

/** The model that tells attackers from the rest by one detector's rows. */
export async function fitRowModel(profile: keyof typeof MODELS, recordings: readonly Recording[]): Promise<Model> {
  const { threshold, settings, dropped } = MODELS[profile];
  const examples = recordings
    .flatMap((recording) => recording[profile])
    .flatMap((example) => [example, ...withHiddenOutcome(example)]);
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
