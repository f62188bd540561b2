import type { ComparedCandidate } from "../../evaluate/compare.ts";
import type { Comparison } from "../../evaluate/comparison.ts";
import { sweepPlot } from "../../evaluate/report/comparison-report.ts";
import { classTable, decimal, historyPlots } from "../../evaluate/report/parts.ts";
import type { GivenSettings } from "../../learn/settings.ts";
import type { Study } from "../runner.ts";
import { EVERY_ROW, type Experiment, REFERENCE, type StudyRunner } from "../runner.ts";
import { NSL_KDD, type Rows, UNSW_NB15 } from "../sources.ts";
import { beats, entryOf, reaches } from "../verdicts.ts";

const [CAPSULE, RESCALED, PLAIN] = ["capsule network", "capsule network, Weir's scaling", "plain capsule net"];
const FULL_EPOCHS = 50;
const ITERATIONS = [1, 2, 3, 4, 5];
const ABLATIONS = {
  "concatenation for fusion": { fusion: "concatenate" },
  "self-attention": { attention: "self" },
  "the usual squash": { squash: "usual" },
};
const FIGURES = ["binaryAccuracy", "attackPrecision", "detectionRate", "attackF1", "accuracy", "macroF1"] as const;

/** The paper's results, and the epochs that fit the default run: oversampling multiplies UNSW-NB15 the more. */
const PAPER = new Map([
  [NSL_KDD, { accuracy: "99.49%", plain: "97.29%", gain: "2.20 points", shallow: "99.29%", fusion: "fell", epochs: 6 }],
  [
    UNSW_NB15,
    { accuracy: "98.60%", plain: "97.47%", gain: "1.13 points", shallow: "97.99%", fusion: "rose", epochs: 1 },
  ],
]);
type Paper = NonNullable<ReturnType<typeof PAPER.get>>;

function network(name: string, learner: string, settings: GivenSettings): ComparedCandidate {
  return { name, learner, balance: "oversample", settings: { scaling: "mixed", "one-hot": 0, ...settings } };
}

/**
 * The rate falls to 0 over the epochs. Early stopping would end training before then, since the few distinct rows of the
 * oversampled classes decide the validation loss.
 */
function training(runner: StudyRunner, epochs: number, step: string): GivenSettings {
  const cut = (count: number) => `${step}: ${count} of ${FULL_EPOCHS} epochs on ${runner.source.name}.`;
  return { epochs: runner.sized({ quick: 1, default: epochs, full: FULL_EPOCHS }, cut), patience: 0 };
}

/** Five folds are five 80/20 splits; a cut run makes one for each seed. */
function design(runner: StudyRunner): Pick<Experiment, "folds" | "testShare" | "repeats" | "figures"> {
  const folds = runner.sized({ quick: 1, default: 1, full: 5 }, () => "One fold of five for each seed.");
  const repeats = runner.seeds({ quick: 1, default: 2, full: 3 }, "Everything");
  return { ...(folds > 1 ? { folds } : { testShare: 0.2 }), repeats, figures: FIGURES };
}

function judgeFusion(runner: StudyRunner, comparison: Comparison, paper: Paper): void {
  const rates = entryOf(comparison, CAPSULE).history["fusion rate"];
  const [first, last] = [rates[0], rates[rates.length - 1]];
  const verdict = {
    ours: `${decimal(first, 2)} to ${decimal(last, 2)}`,
    held: paper.fusion === (last < first ? "fell" : "rose"),
  };
  runner.claim("The fusion rate moves as in the paper", verdict, paper.fusion);
}

async function headline(runner: StudyRunner, whole: Rows, paper: Paper): Promise<void> {
  const settings = training(runner, paper.epochs, "The capsule network");
  const comparison = await runner.compare({
    ...design(runner),
    title: "The capsule network",
    rows: runner.sample(whole, { quick: 1500, default: EVERY_ROW }, "The capsule network"),
    learners: [
      network(CAPSULE, "capsule", settings),
      network(RESCALED, "capsule", { ...settings, scaling: "robust" }),
      REFERENCE,
    ],
    reported: { [CAPSULE]: paper.accuracy },
    plots: (result) => {
      const { pooled, history } = entryOf(result, CAPSULE);
      return [{ ...classTable(pooled), pageOnly: true }, ...historyPlots(history, "Training")];
    },
  });
  const least = runner.source === NSL_KDD ? 99 : 98;
  for (const [name, how] of [
    [CAPSULE, ""],
    [RESCALED, ", with Weir's scaling"],
  ]) {
    runner.claim(
      `Accuracy is ${least}% or more${how}`,
      reaches(comparison, name, "binaryAccuracy", least / 100),
      paper.accuracy,
    );
  }
  judgeFusion(runner, comparison, paper);
}

async function rivals(runner: StudyRunner, whole: Rows, paper: Paper): Promise<void> {
  const step = "Baselines, ablations and routing";
  const rows = runner.sample(whole, { quick: 300, default: 5000 }, step);
  const settings = training(runner, Math.min(4, 2 * paper.epochs), step);
  const shallow: ComparedCandidate[] = [
    { name: "kernel PCA and SVM", learner: "svm", kernelPca: 20, balance: "oversample" },
    { name: "kernel PCA and k-NN", learner: "knn", kernelPca: 20, balance: "oversample" },
    { name: "gradient-boosted trees", learner: "boosting", settings: { form: "classic" }, balance: "oversample" },
  ];
  const deep = [
    network("CNN", "cnn", { ...settings, loss: "cross-entropy" }),
    network("CNN+LSTM", "cnn-lstm", { ...settings, loss: "cross-entropy" }),
  ];
  const comparison = await runner.compare({
    ...design(runner),
    title: "Baselines and ablations",
    rows,
    learners: [
      network(CAPSULE, "capsule", settings),
      ...Object.entries(ABLATIONS).map(([name, change]) => network(name, "capsule", { ...settings, ...change })),
      network(PLAIN, "capsule", { ...settings, attention: "none", squash: "usual", iterations: 3 }),
      ...deep,
      ...shallow,
      REFERENCE,
    ],
    reported: { [CAPSULE]: paper.accuracy, [PLAIN]: paper.plain },
  });
  const over = (...names: string[]) => beats(comparison, CAPSULE, "binaryAccuracy", ...names);
  const namesOf = (candidates: ComparedCandidate[]) => candidates.flatMap(({ name }) => name ?? []);
  runner.claim("It beats the plain capsule net", over(PLAIN), `by ${paper.gain}`);
  runner.claim("It beats CNN and CNN+LSTM", over(...namesOf(deep)));
  runner.claim(
    "It beats the non-neural baselines",
    over(...namesOf(shallow)),
    `${paper.accuracy} against ${paper.shallow}`,
  );
  for (const ablation of Object.keys(ABLATIONS)) runner.claim(`It does worse with ${ablation}`, over(ablation));

  const routing = await runner.compare({
    ...design(runner),
    title: "Routing iterations",
    rows,
    learners: [{ ...network(CAPSULE, "capsule", settings), grid: { iterations: ITERATIONS } }],
    plots: (result) => [
      sweepPlot(result, "iterations", "binaryAccuracy"),
      sweepPlot(result, "iterations", "fitSeconds"),
    ],
  });
  const accuracies = routing.entries.map(({ figures }) => figures.binaryAccuracy.mean);
  const best = ITERATIONS[accuracies.indexOf(Math.max(...accuracies))];
  runner.claim("Four routing iterations do best", { ours: `${best} did best`, held: best === 4 }, "4");
}

export const capsule: Study = {
  title: "Capsule network with random attention and variable fusion",
  paper: "Beijing University of Technology",
  sources: [...PAPER.keys()],
  method: [
    "Both protocols: every learner but the reference trains on oversampled rows, over all classes. Claims and the paper's figures are for attack-or-normal accuracy.",
    "The paper's: the published parts are pooled and split 80/20 at random.",
    "Strict: the official test set where there is one, less the rows that repeat a training row; otherwise copies of a row stay on one side.",
    "Networks get integer-coded categories and the paper's scaling. Weir's scaling takes a signed logarithm first.",
    "Reconstructed: the pooling and oversampling, which columns count as discrete, the row's layout, the squash, the networks' sizes and epochs, and 20 kernel components.",
  ],
  async run(runner) {
    const [rows, paper] = [await runner.rows(), PAPER.get(runner.source)];
    if (!paper) throw new Error(`the paper did not use ${runner.source.name}`);
    await headline(runner, rows, paper);
    await rivals(runner, rows, paper);
  },
};
