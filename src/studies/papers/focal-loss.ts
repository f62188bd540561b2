import type { ComparedCandidate } from "../../evaluate/compare.ts";
import { spreadPlot } from "../../evaluate/report/comparison-report.ts";
import { classTable } from "../../evaluate/report/parts.ts";
import type { GivenSettings } from "../../learn/settings.ts";
import type { Study } from "../runner.ts";
import { EVERY_ROW, REFERENCE, type StudyRunner } from "../runner.ts";
import { BOT_IOT, NF_BOT_IOT, NSL_KDD, type Source, UNSW_NB15, WUSTL_EHMS, WUSTL_IIOT } from "../sources.ts";
import { beats, entryOf } from "../verdicts.ts";

const MOST_EPOCHS = 100;
const [FOCAL, WEIGHTED, PLAIN] = ["focal loss", "focal loss with an α for each class", "cross-entropy"];
/** Chosen on validation rows, by bench/focal-alpha.bench.ts. */
const ALPHA_POWER = 0.5;

/** `visits` is how many rows a net may see over all of its epochs, before oversampling. */
const NETS = {
  mlp: { title: "Feed-forward net", rows: EVERY_ROW, visits: 1_500_000 },
  cnn: { title: "Convolutional net", rows: 15_000, visits: 150_000 },
};
type Net = keyof typeof NETS;

const ON_BOT_IOT = {
  mlp: { settings: { gamma: 2, alpha: 1 }, gain: "10%" },
  cnn: { settings: { gamma: 5, alpha: 5 }, gain: "29%" },
};

/** The paper's settings, and the rise in MCC over cross-entropy that it reports. */
const PAPER = new Map<Source, Record<Net, { settings: GivenSettings; gain: string }>>([
  [BOT_IOT, ON_BOT_IOT],
  [NF_BOT_IOT, ON_BOT_IOT],
  [
    WUSTL_IIOT,
    {
      mlp: { settings: { gamma: 2.5, alpha: 0.15 }, gain: "25%" },
      cnn: { settings: { gamma: 2, alpha: 0.3 }, gain: "2%" },
    },
  ],
  [
    WUSTL_EHMS,
    {
      mlp: { settings: { gamma: 2, alpha: 2, hidden: [50] }, gain: "slightly" },
      cnn: { settings: { gamma: 2, alpha: 0.2 }, gain: "slightly" },
    },
  ],
]);

function losses(learner: Net, settings: GivenSettings): ComparedCandidate[] {
  const under = (loss: string) => ({ learner, settings: { ...settings, loss } });
  return [
    { name: PLAIN, ...under("cross-entropy") },
    { name: "cross-entropy, oversampled", ...under("cross-entropy"), balance: "oversample" },
    { name: "Dice loss", ...under("dice") },
    { name: FOCAL, ...under("focal") },
    { name: WEIGHTED, learner, settings: { ...settings, loss: "focal", "alpha-power": ALPHA_POWER } },
  ];
}

async function compareLosses(runner: StudyRunner, net: Net): Promise<void> {
  const { title, visits } = NETS[net];
  const paper = PAPER.get(runner.source)?.[net];
  const rows = runner.sample(await runner.rows(), { quick: 1500, default: NETS[net].rows }, title);
  const afforded = Math.min(MOST_EPOCHS, Math.max(2, Math.round(visits / rows.table.rows)));
  const epochs = runner.sized(
    { quick: 3, default: afforded, full: MOST_EPOCHS },
    (count, full) =>
      `${title}: at most ${count} of ${full} epochs on ${rows.test ? "the official split of " : ""}${runner.source.name}.`,
  );
  const gain = paper && `MCC up ${paper.gain}`;
  const comparison = await runner.compare({
    title,
    rows,
    learners: [...losses(net, { gamma: 2, alpha: 1, ...paper?.settings, epochs }), REFERENCE],
    testShare: 0.2,
    repeats: runner.seeds({ quick: 1, default: 3, full: 10 }, "Each net"),
    figures: ["accuracy", "macroPrecision", "macroRecall", "macroF1", "mcc"],
    reported: { [FOCAL]: gain, "Dice loss": paper && "MCC 0" },
    plots: (result) => [
      spreadPlot(result, "mcc"),
      spreadPlot(result, "macroF1"),
      { ...classTable(entryOf(result, FOCAL).pooled), pageOnly: true },
    ],
  });
  for (const name of [FOCAL, WEIGHTED]) {
    runner.claim(`${title}: ${name} raises MCC`, beats(comparison, name, "mcc", PLAIN), gain);
    runner.claim(`${title}: ${name} raises macro F1`, beats(comparison, name, "macroF1", PLAIN));
  }
}

export const focalLoss: Study = {
  title: "Focal loss for IoT traffic",
  paper: "Chen, Du and Jing",
  sources: [BOT_IOT, NF_BOT_IOT, WUSTL_IIOT, WUSTL_EHMS, NSL_KDD, UNSW_NB15],
  method: [
    "Both protocols: 80/20, with addresses, ids and times left out and only training rows oversampled. WUSTL-IIoT-2021 is split by time in both. Claims are against cross-entropy, and the table of classes is for focal loss.",
    "The paper's: the published parts are pooled and split at random.",
    "Strict: the official test set where there is one, less the rows that repeat a training row; otherwise copies of a row stay on one side.",
    "NF-BoT-IoT-v2 is Bot-IoT's traffic under NetFlow's features, and gets the paper's settings for Bot-IoT.",
    `The paper's α is one number. The α for each class is its share of the rows to the power of −${ALPHA_POWER}.`,
    "NSL-KDD and UNSW-NB15 are not in the paper. They are added for their rare classes, with its γ = 2 and α = 1 for Bot-IoT.",
    "Reconstructed: the form of Dice loss, the dense layers after the convolution, the scaling, the learning rate and Bot-IoT's split.",
  ],
  async run(runner) {
    await compareLosses(runner, "mlp");
    await compareLosses(runner, "cnn");
  },
};
