import { Network } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { chooseExporter, type ExportStyle } from "../../generator/exporter.ts";
import { attackScenario, ordinaryScenario } from "../../generator/scenario.ts";
import { WINDOW_KINDS } from "./evidence.ts";
import { FIRST_UNUSED_SEED } from "./generated.ts";
import { incidentsIn } from "./incidents.ts";

/** Each scenario is given two minutes, so this many make a day. */
const DAY_OF_SCENARIOS = 720;
const ATTACKS_OF_EACH_KIND = 30;

/** Runs the bundled model on a day of ordinary traffic that it was not trained on. */
export async function checkQuietDay(style?: ExportStyle): Promise<void> {
  const falseAlarms = [];
  for (let scenario = 0; scenario < DAY_OF_SCENARIOS; scenario++) {
    const { name, oneWay, ordinary, capture } = ordinaryScenario(FIRST_UNUSED_SEED + scenario);
    const exporter = style && chooseExporter(style, FIRST_UNUSED_SEED + scenario);
    for (const { kind, score } of await incidentsIn(toCapture(ordinary, capture), undefined, exporter))
      falseAlarms.push({ name, oneWay, kind, score: score.toFixed(2) });
  }
  console.table(falseAlarms);
  console.log(
    `False incidents in a generated day: ${falseAlarms.length}, or ${(falseAlarms.length / 24).toFixed(2)} an hour.`,
  );
  const oneWay = falseAlarms.filter((alarm) => alarm.oneWay).length;
  console.log(`With one direction in sight: ${oneWay}; with both: ${falseAlarms.length - oneWay}.`);
}

/** Runs the bundled model on attacks that it was not trained on, nearly half of them over ordinary traffic. */
export async function checkGeneratedAttacks(style?: ExportStyle): Promise<void> {
  const results = Object.fromEntries(
    WINDOW_KINDS.map((kind) => [kind, { tried: 0, found: 0, named: 0, "as one incident": 0 }]),
  );
  for (let scenario = 0; scenario < ATTACKS_OF_EACH_KIND * WINDOW_KINDS.length; scenario++) {
    const kind = WINDOW_KINDS[scenario % WINDOW_KINDS.length];
    const { host, attack, ordinary, capture } = attackScenario(2 * FIRST_UNUSED_SEED + scenario, kind);
    const exporter = style && chooseExporter(style, FIRST_UNUSED_SEED + scenario);
    const incidents = await incidentsIn(toCapture(attack.concat(ordinary), capture), undefined, exporter);
    const victim = Network.parse(host);
    const onVictim = incidents.filter((incident) =>
      kind === "host-sweep" ? incident.kind === kind : victim.overlaps(Network.parse(incident.target)),
    );
    results[kind].tried++;
    results[kind].found += Number(onVictim.length > 0);
    results[kind].named += Number(onVictim.some((incident) => incident.kind === kind));
    results[kind]["as one incident"] += Number(onVictim.length === 1 && incidents.length === 1);
  }
  console.table(results);
}
