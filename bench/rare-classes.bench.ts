import {
  compareLearners,
  featureRows,
  fitPipeline,
  foldSplits,
  parseCandidates,
  prepareTable,
  readTable,
  type Split,
  scoreProbabilities,
  type TrainingSet,
  trainingRows,
} from "weir-ids";
import { benchmarkSplit, shared } from "./support/inputs.ts";
import { runPeer } from "./support/measure.ts";

/** Macro F1 of recipes for rare classes: several on validation rows, and the chosen one on the test rows. */
const RECIPE = "boosting(balance=weights features=0.5)";
const RIVALS = [
  "boosting",
  "boosting(balance=weights)",
  "boosting(balance=weights depth=3)",
  "forest(balance=weights min-leaf=5 trees=50)",
  "mlp(balance=weights epochs=8 patience=0)",
];
const FOLDS = 3;

type Fold = Pick<Split, "train" | "test">;

/** Each attack type is tested in one fold and trained on in the others. A family's types are dealt in turn, by size. */
function unseenTypeFolds(families: TrainingSet, types: TrainingSet, random: readonly Fold[]): Fold[] {
  const sizes = Array.from({ length: types.classCount }, (_, type) => types.labels.filter((of) => of === type).length);
  const bySize = [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a]);
  const familyOf = sizes.map((_, type) => families.labels[types.labels.indexOf(type)]);
  const foldOf = familyOf.map(
    (family, type) => (family + bySize.filter((other) => familyOf[other] === family).indexOf(type)) % FOLDS,
  );
  const parts = types.labels.map((type) => foldOf[type]);
  for (const [fold, { test }] of random.entries()) {
    for (const row of test) if (types.labels[row] === types.normalClass) parts[row] = fold;
  }
  const rows = parts.map((_, row) => row);
  return random.map((_, fold) => ({
    train: rows.filter((row) => parts[row] !== fold),
    test: rows.filter((row) => parts[row] === fold),
  }));
}

async function validate(recipe: string, data: TrainingSet, folds: readonly Fold[]): Promise<string> {
  const width = data.classCount;
  const outOfFold = new Float32Array(data.labels.length * width);
  for (const { train, test } of folds) {
    const predictor = await fitPipeline(trainingRows(data, train), parseCandidates(recipe)[0]);
    const probabilities = predictor.predict(featureRows(data.features, test));
    for (const [at, row] of test.entries())
      outOfFold.set(probabilities.subarray(at * width, (at + 1) * width), row * width);
  }
  return scoreProbabilities(data, outOfFold).macroF1.toFixed(3);
}

const unsw = prepareTable(await readTable(`${await benchmarkSplit("unsw")}-train.csv`)).data;
const kddTable = await readTable(shared("data/tables/nsl-kdd/KDDTrain+.txt.gz"));
const kdd = prepareTable(kddTable, { families: true }).data;
const [unswFolds, kddFolds] = [unsw, kdd].map((data) => foldSplits(data, FOLDS, { seed: 1 }));
const unseenFolds = unseenTypeFolds(kdd, prepareTable(kddTable).data, kddFolds);
const validation = [];
for (const recipe of [RECIPE, ...RIVALS]) {
  validation.push({
    recipe,
    unsw: await validate(recipe, unsw, unswFolds),
    "nsl-kdd": await validate(recipe, kdd, kddFolds),
    "nsl-kdd, unseen attack types": await validate(recipe, kdd, unseenFolds),
  });
}
console.table(validation);

const tested = [];
for (const data of ["nsl-kdd", "unsw"]) {
  const split = await benchmarkSplit(data);
  const [table, test] = [await readTable(`${split}-train.csv`), await readTable(`${split}-test.csv`)];
  const { entries } = await compareLearners(table, { learners: `${RECIPE},boosting`, test, repeats: 5 });
  for (const { name, figures } of entries) {
    const [macroF1, mcc, falseAlarms] = [figures.macroF1, figures.mcc, figures.falseAlarmRate].map(
      ({ mean, deviation }) => `${mean.toFixed(3)} ± ${deviation.toFixed(3)}`,
    );
    tested.push({ data, name, macroF1, mcc, falseAlarms });
  }
  for (const name of ["lightgbm", "xgboost"]) {
    const { macro_f1: macroF1, mcc } = runPeer(name, split);
    tested.push({ data, name, macroF1, mcc });
  }
}
console.table(tested);
