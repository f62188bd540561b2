import { compareLearners, type Incident } from "weir-ids";
import { fileFeed } from "../detector/incidents.ts";
import { type HostExample, REAL_MEMORY_MB } from "./examples.ts";
import { fitModel, tableFor } from "./fit.ts";
import { foundIn, summaryOf, timesFound } from "./found.ts";
import { runOf, workThrough } from "./made-up/domains.ts";
import { families } from "./names.ts";
import { isAttack, KINDS, pathOf, RECORDINGS, type Recording, viewsOf } from "./recordings.ts";
import { replay } from "./replay.ts";

const [NAMES, TRIALS, FOLDS] = [60, 10, 5];

function falseOnes(recording: Recording, incidents: readonly Incident[]): Incident[] {
  if (recording.hostDays === 0) return [];
  return incidents.filter(({ kind, sources, target }) => !isAttack(recording, kind, sources[0].address, target));
}

/** Each real recording, judged by models that saw nothing of its publisher. */
export async function checkPublishers(examples: readonly HostExample[]): Promise<void> {
  const results = [];
  const totals = { hostDays: 0, whole: 0, flows: 0, unlisted: 0 };
  for (const publisher of new Set(RECORDINGS.map(({ publisher }) => publisher))) {
    const others = examples.filter(({ origin }) => origin !== publisher);
    const models = [];
    for (const kind of KINDS) models.push(await fitModel(kind, others));
    for (const recording of RECORDINGS.filter((one) => one.publisher === publisher)) {
      const incidents = await foundIn(fileFeed([pathOf(recording)]), models);
      const found = incidents.some(({ kind, sources, target }) =>
        isAttack(recording, kind, sources[0].address, target),
      );
      results.push({ path: recording.path, found: recording.attack && found, said: summaryOf(incidents) });
      if (recording.hostDays === 0) continue;
      const views = await viewsOf(recording);
      totals.hostDays += recording.hostDays;
      totals.whole += falseOnes(recording, incidents).length;
      for (const view of ["flows", "unlisted"] as const) {
        const wrong = falseOnes(recording, await foundIn(replay(views[view], REAL_MEMORY_MB), models));
        totals[view] += wrong.length;
        if (wrong.length > 0) results.push({ path: `  ${view}`, found: undefined, said: summaryOf(wrong) });
      }
    }
  }
  console.table(results);
  console.log(
    `False incidents in ${totals.hostDays.toFixed(1)} host-days: ${totals.whole}. From flow records alone: ${totals.flows}. If no domain were popular: ${totals.unlisted}.`,
  );
}

/** Runs of each family's names, judged by a model that saw none of that family. */
export async function checkFamilies(examples: readonly HostExample[]): Promise<void> {
  const all = [...families()].filter(([, names]) => names.length >= NAMES);
  const results = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const absent = new Map(all.filter((_, at) => at % FOLDS === fold));
    const models = [
      await fitModel(
        "generated-domains",
        examples.filter(({ origin }) => !absent.has(origin)),
      ),
    ];
    for (const [family, names] of absent) {
      const trial = (failures: number, browsing: number): Promise<number> =>
        timesFound((host) => workThrough(host, runOf(host, names, NAMES), failures, browsing), TRIALS, models);
      results.push({ family, missing: await trial(1, 1), answered: await trial(0, 0) });
    }
  }
  console.table(results.filter(({ missing, answered }) => Math.min(missing, answered) < TRIALS));
  for (const outcome of ["missing", "answered"] as const) {
    const found = results.filter((result) => result[outcome] >= 0.9 * TRIALS).length;
    console.log(`Names ${outcome}: ${found} of ${results.length} families are found in at least 9 of ${TRIALS} runs.`);
  }
}

export async function checkLearners(examples: readonly HostExample[]): Promise<void> {
  for (const kind of KINDS) {
    // One host's rows follow each other, so blocks keep most hosts on one side.
    const [train, test] = [true, false].map((side) =>
      tableFor(
        kind,
        examples.filter((_, at) => (at >> 7) % 3 > 0 === side),
      ),
    );
    const { entries } = await compareLearners(train, {
      learners: "boosting,fused-forest,forest,svm(kernel=linear)",
      test,
    });
    console.table(entries.map(({ name, figures }) => ({ kind, name, mcc: figures.mcc.mean })));
  }
}
