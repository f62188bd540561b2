import type { ComparedCandidate } from "../../evaluate/compare.ts";
import { sweepPlot } from "../../evaluate/report/comparison-report.ts";
import { prepareTable } from "../../learn/prepare.ts";
import { sampleClasses } from "../../metrics/sample.ts";
import { tableRows } from "../../table/columns.ts";
import type { Column, Table } from "../../table/table.ts";
import type { Study } from "../runner.ts";
import { EVERY_ROW, REFERENCE, type StudyRunner } from "../runner.ts";
import { CICIDS2017 } from "../sources.ts";
import { beats, timeRatio } from "../verdicts.ts";

const NORMALS_PER_ATTACK = 40;
const FOREST = { trees: 10, sample: 0.25, features: 9, draw: "tree" };
const KEPT_SHARE = 1 / 3;
const SCORES = ["accuracy", "attackPrecision", "detectionRate", "attackF1", "fitSeconds"] as const;

function withZeros(column: Column): Column {
  if (column.type === "text") return column;
  return { ...column, values: column.values.map((value) => (Number.isFinite(value) ? value : 0)) };
}

/** The table as the paper has it: one attack in about 40 rows, and 0 for what is missing or infinite. */
function papersTable(whole: Table, seed: number): Table {
  const { data, table } = prepareTable(whole, { binary: true });
  const normals = data.labels.filter((label) => label === data.normalClass).length;
  const quotas = [0, 1].map((label) => (label === data.normalClass ? normals : normals / NORMALS_PER_ATTACK));
  const thinned = tableRows(table, sampleClasses(data, quotas, seed));
  return { ...thinned, columns: thinned.columns.map(withZeros) };
}

/** The paper uses all 78 features, of which Weir leaves some out unless asked. */
function featureChoice(runner: StudyRunner, table: Table) {
  if (runner.strict) return { drop: ["Destination Port"] };
  const { leftOut = [] } = prepareTable(table, { binary: true });
  return {
    keep: leftOut.filter(({ reason }) => reason.includes("reproducible")).map(({ name }) => name),
  };
}

async function forests(runner: StudyRunner, table: Table): Promise<ComparedCandidate[]> {
  const choice = featureChoice(runner, table);
  const settings = { count: Math.round(KEPT_SHARE * prepareTable(table, choice).columns.length) };
  const selection = runner.strict
    ? { select: "forest", selectSettings: settings }
    : { columns: (await runner.select(table, { ...choice, method: "forest", settings })).selectedColumns };
  const fused = { ...FOREST, keep: KEPT_SHARE };
  return [
    { name: "RF", learner: "forest", settings: FOREST },
    { name: "Feature_RF", learner: "forest", settings: FOREST, ...selection },
    { name: "RF_RF", learner: "fused-forest", settings: fused },
    { name: "GBDT_RF", learner: "fused-forest", settings: { ...fused, ranker: "boosting" } },
  ];
}

export const fusedForest: Study = {
  title: "Random forest fused with feature selection",
  paper: "Xu, Chen, Dong and Yang, 2023",
  sources: [CICIDS2017],
  method: [
    "Both protocols: attack against normal, 0 for missing and infinite values, and a 70/30 split.",
    "The paper's: all 78 features and a random split. Feature_RF selects on the whole table, outside its fit time.",
    "Strict: copies of a row stay on one side; the destination port and the columns that Weir's meter cannot reproduce are left out; Feature_RF selects on the training rows, inside its fit time.",
    "Reconstructed: thinning the attack rows to 1:40; 10 trees on quarter-size samples; a third of the features kept and 9 drawn for each tree; the rankers' design and sizes; out-of-bag accuracy as a fused tree's vote.",
  ],
  async run(runner) {
    const whole = { table: papersTable((await runner.rows()).table, runner.seed) };
    const rows = runner.sample(whole, { quick: 5000, default: EVERY_ROW }, "The forests");
    const learners = await forests(runner, rows.table);
    const design = { ...featureChoice(runner, rows.table), testShare: 0.3, figures: SCORES };
    const few = await runner.compare({
      ...design,
      title: "Ten trees",
      rows,
      learners: [...learners, REFERENCE],
      repeats: runner.seeds({ quick: 1, default: 10, full: 10 }, "The forests"),
      reported: { RF: "F1 0.867", Feature_RF: "F1 0.876", RF_RF: "F1 0.996", GBDT_RF: "F1 0.996" },
    });
    for (const fused of ["RF_RF", "GBDT_RF"]) {
      runner.claim(`${fused}'s F1 is above RF's`, beats(few, fused, "attackF1", "RF"), "0.996 against 0.867");
      runner.claim(
        `${fused}'s F1 is above Feature_RF's`,
        beats(few, fused, "attackF1", "Feature_RF"),
        "0.996 against 0.876",
      );
    }
    const slowdown = timeRatio(few, "fitSeconds", "RF_RF", "RF");
    runner.claim(
      "RF_RF trains within 1.5 times RF's time",
      { ours: `${slowdown.toFixed(1)} times`, held: slowdown <= 1.5 },
      "near RF's",
    );

    const trees = runner.sized(
      { quick: [5, 10], default: [2, 5, 10, 20, 50], full: [2, 5, 10, 20, 50, 100] },
      (counts, full) => `The sweep: up to ${counts.at(-1)} trees, not ${full.at(-1)}.`,
    );
    await runner.compare({
      ...design,
      title: "Against the number of trees",
      rows: runner.sample(rows, { quick: EVERY_ROW, default: 100_000 }, "The sweep"),
      learners: learners.map((learner) => ({ ...learner, grid: { trees } })),
      repeats: runner.seeds({ quick: 1, default: 3, full: 10 }, "The sweep"),
      plots: (sweep) => SCORES.map((figure) => sweepPlot(sweep, "trees", figure)),
    });
  },
};
