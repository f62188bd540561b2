import { createHash } from "node:crypto";
import { compareLearners, type Model, textColumn } from "weir-ids";
import { attackExamples, type ReadSample, readSamples } from "./attack-examples.ts";
import { type Example, fitProfile, MODELS, scoresOf, tableOf } from "./fit.ts";
import { csic } from "./public-sets.ts";

const FOLDS = 5;
const FALSE_ALARM_RATE = 0.0007;
const { threshold } = MODELS["web-attack"];

export const foldOf = (text: string, folds = FOLDS): number => createHash("sha256").update(text).digest()[0] % folds;
const part = (count: number, whole: number): string =>
  `${count} of ${whole} (${((100 * count) / (whole || 1)).toFixed(2)}%)`;

export interface Scored extends ReadSample {
  readonly score: number;
}

/** A request scores what its likeliest value does. */
async function scored(model: Model, samples: readonly ReadSample[]): Promise<Scored[]> {
  const scores = await scoresOf(
    model,
    samples.flatMap(({ rows }) => rows),
  );
  let next = 0;
  return samples.map((sample) => {
    next += sample.rows.length;
    return { ...sample, score: Math.max(0, ...scores.slice(next - sample.rows.length, next)) };
  });
}

function summary(samples: readonly Scored[], least = threshold): string {
  const flagged = (isAttack: boolean): string => {
    const own = samples.filter((sample) => sample.isAttack === isAttack);
    return part(own.filter(({ score }) => score >= least).length, own.length);
  };
  return `attacks ${flagged(true)}, ordinary ${flagged(false)}`;
}

/** BlazeHTTP's requests, each scored by a model that saw none of its attacks and nothing of the request's site. */
export async function bySite(samples: readonly ReadSample[]): Promise<Scored[]> {
  const all: Scored[] = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const isOut = ({ origin, group }: ReadSample): boolean => origin === "BlazeHTTP" && foldOf(group) === fold;
    const model = await fitProfile("web-attack", attackExamples(samples.filter((sample) => !isOut(sample))));
    all.push(...(await scored(model, samples.filter(isOut))));
  }
  const ordinary = all.flatMap(({ isAttack, score }) => (isAttack ? [] : score)).sort((a, b) => b - a);
  const strictest = ordinary[Math.floor(FALSE_ALARM_RATE * ordinary.length)] + 1e-9;
  console.log(`BlazeHTTP by site: ${summary(all)}`);
  console.log(`  at a threshold of ${strictest.toFixed(3)}: ${summary(all, strictest)}`);
  console.log(`  the half of the attacks whose misses were not studied: ${summary(all.filter(isUnstudied))}`);
  return all;
}

export const isUnstudied = ({ isAttack, raw = "" }: ReadSample): boolean => isAttack && foldOf(raw, 2) === 1;

export async function byPublisher(samples: readonly ReadSample[]): Promise<void> {
  for (const left of new Set(samples.map(({ origin }) => origin))) {
    const model = await fitProfile("web-attack", attackExamples(samples.filter(({ origin }) => origin !== left)));
    console.log(
      `${left} left out: ${summary(
        await scored(
          model,
          samples.filter(({ origin }) => origin === left),
        ),
      )}`,
    );
    if (left === "HttpParams")
      console.log(`CSIC 2010: ${summary(await scored(model, await readSamples(await csic())))}`);
  }
}

/** What `weir compare --split grouped` gives on the training rows. */
export async function byLearner(examples: readonly Example[]): Promise<void> {
  const table = tableOf(examples);
  const groups = textColumn(
    "group",
    examples.map(({ group }) => group),
  );
  const { entries } = await compareLearners(
    { ...table, columns: [...table.columns, groups] },
    {
      learners: "boosting,forest(trees=40),fused-forest(trees=40),svm(kernel=linear)",
      split: "grouped",
      by: "group",
      folds: 3,
      threads: 1,
    },
  );
  for (const { name, figures } of entries) console.log(`  ${name}: MCC ${figures.mcc.mean.toFixed(3)}`);
}
