import { detectorSettings } from "weir-ids";
import type { Recording } from "./examples.ts";
import { fitPacketDetector } from "./fit.ts";
import { incidentsIn } from "./incidents.ts";
import { isFoundUnderCover } from "./overlay.ts";
import { isVictim, publicCaptures, readCapture } from "./public-captures.ts";

/** Runs each publisher's captures through a detector whose forest and threshold were both made without them. */
export async function checkUnseenPublishers(recordings: readonly Recording[]): Promise<void> {
  const captures = publicCaptures();
  const attacks = [];
  const falseAlarms = [];
  for (const publisher of new Set(captures.map((capture) => capture.publisher))) {
    const model = await fitPacketDetector(recordings.filter((recording) => recording.publisher !== publisher));
    const { threshold } = detectorSettings(model);
    for (const capture of captures.filter((candidate) => candidate.publisher === publisher)) {
      const incidents = await incidentsIn(readCapture(capture), model);
      const [main] = incidents.filter(({ target }) => isVictim(capture, target)).sort((a, b) => b.packets - a.packets);
      const { name, attack } = capture;
      const said = incidents.map(({ kind, target, score }) => `${kind} ${target} ${score.toFixed(2)}`).join(", ");
      if (attack)
        attacks.push({
          name,
          threshold,
          found: Boolean(main),
          covered: await isFoundUnderCover(capture, model),
          named: main?.kind === attack.kind,
          said,
        });
      else if (incidents.length > 0) falseAlarms.push({ name, threshold, said });
    }
  }
  console.table(attacks);
  console.table(falseAlarms);
  const [found, named] = [attacks.filter((attack) => attack.found), attacks.filter((attack) => attack.named)];
  console.log(`Found on the right target: ${found.length} of ${attacks.length}; of the right kind: ${named.length}.`);
  console.log(
    `Found when laid over ordinary traffic to the victim: ${attacks.filter((attack) => attack.covered).length}.`,
  );
  console.log(`Benign captures with an incident: ${falseAlarms.length} of ${captures.length - attacks.length}.`);
}
