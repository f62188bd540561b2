import { measure, threeDigits, weirCommand } from "./support/measure.ts";
import { scratchFile, tableSplit } from "./support/tables.ts";

const [model, onnx, predictions] = ["growth.weir", "growth.onnx", "growth.csv"].map(scratchFile);
const train =
  (learner: string, ...settings: string[]) =>
  (table: string) => [
    "train",
    table,
    "-o",
    model,
    "--learner",
    learner,
    ...settings.flatMap((setting) => ["--set", setting]),
  ];
const select = (method: string) => (table: string) => ["select", table, "--method", method, "--set", "steps=4"];

/** Each table command, in an order in which the three that need a model find one from boosting. */
const JOBS: Record<string, (table: string) => string[]> = {
  inspect: (table) => ["inspect", table],
  "select fisher": select("fisher"),
  "select fcbf": (table) => ["select", table, "--method", "fcbf"],
  "select fisher-fcbf": select("fisher-fcbf"),
  "select forest": select("forest"),
  "select boosting": select("boosting"),
  "train forest": train("forest"),
  "train extra-trees": train("extra-trees"),
  "train fused-forest": train("fused-forest"),
  "train fused-forest, boosting ranker": train("fused-forest", "ranker=boosting"),
  "train stacking": train("stacking", "base=forest(trees=20),boosting(rounds=20)"),
  "train knn": train("knn"),
  "train mlp": train("mlp", "epochs=5"),
  "train boosting": train("boosting"),
  predict: (table) => ["predict", model, table, "-o", predictions],
  evaluate: (table) => ["evaluate", model, table],
  export: () => ["export", model, "-o", onnx],
  compare: (table) => ["compare", table, "--folds", "3"],
};

function timeAll(split: string) {
  return Object.values(JOBS).map((job) => measure(weirCommand(...job(`${split}-train.csv`)), 1));
}

const [short, tall] = [timeAll(await tableSplit("short")), timeAll(await tableSplit("tall"))];
console.table(
  Object.keys(JOBS).map((job, at) => ({
    job,
    "20,000 rows, s": threeDigits(short[at].seconds),
    MB: Math.round(short[at].megabytes),
    "200,000 rows, s": threeDigits(tall[at].seconds),
    "then MB": Math.round(tall[at].megabytes),
    "times as long": threeDigits(tall[at].seconds / short[at].seconds),
  })),
);
