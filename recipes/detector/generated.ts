import { ATTACK_KINDS, type HostWindowRow } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { attackScenario, ordinaryScenario, type Scenario } from "../../generator/scenario.ts";
import { type Example, example, isEvident, NORMAL, type Recording, thin, windowRows } from "./examples.ts";

/** Seeds from here on are never trained on; the checks draw theirs from them. */
export const FIRST_UNUSED_SEED = 1_000_000;
const ORDINARY_SCENARIOS = 1470;
const ATTACK_SCENARIOS = 1300;
/** The kinds that lie closest to ordinary traffic need the most examples. */
const KINDS_IN_TURN = [...ATTACK_KINDS, "http-flood", "http-flood", "password-guessing"] as const;
const MOST_ALIKE = 6;
/** A window is labelled as the attack when it makes up this share of the conversations or the packets. */
const ATTACK_SHARE = 0.35;

function identity({ view, start, protocol, source, target, features }: HostWindowRow): string {
  return [
    view,
    start,
    features.window_seconds,
    protocol,
    view !== "target" && source,
    view !== "source" && target,
  ].join();
}

const packets = ({ features }: HostWindowRow): number => features.packets_per_conversation * features.conversations;

/** Labels each window by comparing it with the same window of the attack alone. */
function labelScenario({ name, host, kind, attack, ordinary, capture }: Scenario): Recording {
  const attackRows = attack.length > 0 ? windowRows(toCapture(attack, capture)) : [];
  const attackAlone = new Map(attackRows.map((row) => [identity(row), row]));
  const rows = ordinary.length > 0 ? windowRows(toCapture(attack.concat(ordinary), capture)) : attackRows;
  const examples = rows.flatMap((row): Example[] => {
    const alone = attackAlone.get(identity(row));
    if (!kind || !alone) return [example(NORMAL, row)];
    const share = Math.max(alone.features.conversations / row.features.conversations, packets(alone) / packets(row));
    const onVictim = kind === "host-sweep" || row.target === host;
    return onVictim && share >= ATTACK_SHARE && isEvident(kind, alone) ? [example(kind, row)] : [];
  });
  return { name, kind, examples: thin(examples, MOST_ALIKE) };
}

export function generatedRecordings(): Recording[] {
  return [
    ...Array.from({ length: ORDINARY_SCENARIOS }, (_, seed) => labelScenario(ordinaryScenario(seed))),
    ...Array.from({ length: ATTACK_SCENARIOS }, (_, seed) =>
      labelScenario(attackScenario(ORDINARY_SCENARIOS + seed, KINDS_IN_TURN[seed % KINDS_IN_TURN.length])),
    ),
  ];
}
