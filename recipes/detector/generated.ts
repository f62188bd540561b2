import { ATTACK_KINDS, deriveSeed, type HostWindowRow, Random } from "weir-ids";
import { toCapture } from "../../generator/capture-file.ts";
import { chooseExporter, type Exporter, type ExportStyle } from "../../generator/exporter.ts";
import { attackScenario, ordinaryScenario, type Scenario } from "../../generator/scenario.ts";
import {
  canShow,
  type Example,
  evidentWindows,
  example,
  exportedWindowRows,
  identity,
  NORMAL,
  type Recording,
  thin,
  windowRows,
} from "./examples.ts";

/** Seeds from here on are never trained on; the checks draw theirs from them. */
export const FIRST_UNUSED_SEED = 1_000_000;
const ORDINARY_SCENARIOS = 1470;
const ATTACK_SCENARIOS = 1500;
/** The kinds that lie closest to ordinary traffic need the most examples. */
const KINDS_IN_TURN = [
  ...ATTACK_KINDS,
  "http-flood",
  "http-flood",
  "password-guessing",
  "reflection",
  "reflection",
] as const;
const MOST_ALIKE = 6;
const MOST_ALIKE_EXPORTED = 4;
const SAMPLED_SHARE = 0.5;
/** Scenarios derive their own seeds from lower streams. */
const EXPORTER_STREAM = 100;
/** A window is labelled as the attack when it makes up this share of the conversations or the packets. */
const ATTACK_SHARE = 0.35;

const packets = ({ features }: HostWindowRow): number => features.packets_per_conversation * features.conversations;

/** Labels each window by comparing it with the same window of the attack alone. */
function labelRows({ host, kind }: Scenario, [attackRows, rows]: HostWindowRow[][], evident: Set<string>): Example[] {
  const attackAlone = new Map(attackRows.map((row) => [identity(row), row]));
  return rows.flatMap((row): Example[] => {
    const alone = attackAlone.get(identity(row));
    if (!kind || !alone) return [example(NORMAL, row)];
    const share = Math.max(alone.features.conversations / row.features.conversations, packets(alone) / packets(row));
    const onVictim = kind === "host-sweep" || row.target === host;
    return onVictim && share >= ATTACK_SHARE && evident.has(identity(row)) ? [example(kind, row)] : [];
  });
}

/** One exporter that looks at every packet and, for some scenarios, one that samples. */
function exportersOf(seed: number): Exporter[] {
  const choices = new Random(deriveSeed(seed, EXPORTER_STREAM));
  const [style] = choices.shuffle<ExportStyle[]>(["one-way", "one-way", "two-way", "zeek"]);
  const styles: ExportStyle[] = choices.float() < SAMPLED_SHARE ? [style, "sampled"] : [style];
  return styles.map((chosen, at) => chooseExporter(chosen, deriveSeed(seed, EXPORTER_STREAM + 1 + at)));
}

function labelScenario(scenario: Scenario, seed: number): Recording {
  const { name, kind, oneWay, attack, ordinary, capture } = scenario;
  const alone = attack.length > 0 ? toCapture(attack, capture) : undefined;
  const together = ordinary.length > 0 ? toCapture(attack.concat(ordinary), capture) : undefined;
  const bothRows = (rowsOf: (capture: Uint8Array) => HostWindowRow[]): HostWindowRow[][] => {
    const attackRows = alone ? rowsOf(alone) : [];
    return [attackRows, together ? rowsOf(together) : attackRows];
  };
  const packetRows = bothRows(windowRows);
  const evident = kind ? evidentWindows(kind, packetRows[0]) : new Set<string>();
  const exported = exportersOf(seed)
    .filter((exporter) => canShow(exporter, kind))
    .map((exporter) => bothRows((bytes) => exportedWindowRows(bytes, exporter)))
    .map((rows) => thin(labelRows(scenario, rows, evident), MOST_ALIKE_EXPORTED));
  return { name, kind, oneWay, examples: thin(labelRows(scenario, packetRows, evident), MOST_ALIKE), exported };
}

export function generatedRecordings(): Recording[] {
  return Array.from({ length: ORDINARY_SCENARIOS + ATTACK_SCENARIOS }, (_, seed) => {
    const kind = KINDS_IN_TURN[(seed - ORDINARY_SCENARIOS) % KINDS_IN_TURN.length];
    return labelScenario(seed < ORDINARY_SCENARIOS ? ordinaryScenario(seed) : attackScenario(seed, kind), seed);
  });
}
