import type { Model } from "weir-ids";
import type { Fold } from "./folds.ts";
import { captureFeed } from "./incidents.ts";
import { outcomeOf, summaryOf, withoutRules } from "./outcome.ts";
import { isFoundUnderCover } from "./overlay.ts";
import { isVictim, type PublicCapture, publicCaptures, readCapture } from "./public-captures.ts";

export async function judgeCapture(capture: PublicCapture, models?: readonly Model[]) {
  const { name, attack } = capture;
  const outcome = await outcomeOf(captureFeed(readCapture(capture)), models);
  const [main] = outcome.incidents
    .filter(({ target }) => isVictim(capture, target))
    .sort((a, b) => b.packets - a.packets);
  return {
    ...{ name, isAttack: attack !== undefined, judged: outcome.judged > 0, said: summaryOf(outcome) },
    found: main !== undefined,
    named: attack !== undefined && main?.kind === attack.kind,
    covered: attack !== undefined && (await isFoundUnderCover(capture, models)),
  };
}

export function printCaptures(results: readonly Awaited<ReturnType<typeof judgeCapture>>[]): void {
  const attacks = results.filter(({ isAttack }) => isAttack);
  const benign = results.filter(({ isAttack, judged }) => !isAttack && judged);
  const count = (field: "found" | "named" | "covered"): number => attacks.filter((result) => result[field]).length;
  console.table(results.filter(({ isAttack, named, covered, said }) => (isAttack ? !(named && covered) : said)));
  console.log(
    `Found on the right target: ${count("found")} of ${attacks.length}; of the right kind: ${count("named")}.`,
  );
  console.log(`Found when laid over ordinary traffic to the victim: ${count("covered")}.`);
  const alarms = benign.filter(({ said }) => said).length;
  console.log(`Benign captures with an incident: ${alarms} of the ${benign.length} that gave a model a row to score.`);
}

/** Runs each publisher's captures through models that were made without them. */
export async function checkUnseenPublishers(folds: readonly Fold[]): Promise<void> {
  const captures = publicCaptures();
  const [on, off] = [[], []] as Parameters<typeof printCaptures>[0][number][][];
  for (const { leftOut, models } of folds) {
    for (const capture of captures.filter(({ publisher }) => leftOut.includes(publisher))) {
      on.push(await judgeCapture(capture, models));
      off.push(await judgeCapture(capture, withoutRules(models)));
    }
  }
  printCaptures(on);
  console.log("With the rules off:");
  printCaptures(off);
}
