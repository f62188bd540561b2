import {
  type JudgedRow,
  type Model,
  predictTable,
  type Table,
  textColumn,
  trainModel,
  withDetectorSettings,
} from "weir-ids";

export interface Example {
  readonly features: JudgedRow["features"];
  readonly isAttack: boolean;
  readonly group: string;
}

export const MODELS = {
  "web-attack": {
    learner: "boosting",
    settings: { rounds: 200, leaves: 12, rate: 0.06, "min-leaf": 10, l2: 5 },
    threshold: 0.7,
  },
  "web-scan": {
    learner: "boosting",
    settings: { rounds: 120, leaves: 8, rate: 0.08, "min-leaf": 20, l2: 5 },
    threshold: 0.8,
  },
};
export type Profile = keyof typeof MODELS;

export function tableOf(examples: readonly Example[]): Table {
  const columns = Object.keys(examples[0].features).map((name) => ({
    type: "number" as const,
    name,
    values: Float32Array.from(examples, ({ features }) => features[name]),
  }));
  const labels = textColumn(
    "label",
    examples.map(({ isAttack }) => (isAttack ? "attack" : "normal")),
  );
  return { source: "public and made-up requests", rows: examples.length, columns: [...columns, labels] };
}

export async function fitProfile(profile: Profile, examples: readonly Example[]): Promise<Model> {
  const { threshold, ...learning } = MODELS[profile];
  const keep = Object.keys(examples[0].features);
  const model = await trainModel(tableOf(examples), { ...learning, keep, seed: 1, threads: 1, rememberRows: false });
  return withDetectorSettings({ ...model, profile }, { name: `weir-${profile}-1`, threshold });
}

/** Each row's probability of being an attack. */
export async function scoresOf(model: Model, rows: readonly Example["features"][]): Promise<number[]> {
  if (rows.length === 0) return [];
  const table = tableOf(rows.map((features) => ({ features, isAttack: false, group: "" })));
  const { probabilities } = await predictTable(model, table, { threads: 1 });
  return rows.map((_, row) => probabilities[2 * row + model.classes.indexOf("attack")]);
}
