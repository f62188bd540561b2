import { deriveSeed, type JudgedRow, Network, Random } from "weir-ids";
import {
  evenReflection,
  forgedAckFlood,
  forgedPingFlood,
  fullDatagramFlood,
  icmpErrorFlood,
  socketFlood,
  unevenReflection,
} from "../../generator/attacks/floods.ts";
import { toCapture } from "../../generator/capture-file.ts";
import { ORDINARY } from "../../generator/catalogue.ts";
import { chooseExporter, type Exporter, type ExportStyle } from "../../generator/exporter.ts";
import { mirroring, oneWayFeed } from "../../generator/ordinary/bulk.ts";
import { stalledPool } from "../../generator/ordinary/services.ts";
import { attackScenario, ordinaryScenario, type Scenario } from "../../generator/scenario.ts";
import { cached } from "./cache.ts";
import { canShow, evidentWindows, identity, isEvidentScan, isScan, View, WINDOW_KINDS } from "./evidence.ts";
import { type Example, labelled, NORMAL, type Recording, type Rows, rowsOf, thin } from "./examples.ts";
import { captureFeed } from "./incidents.ts";

/** Seeds from here on are never trained on; the checks draw theirs from them. */
export const FIRST_UNUSED_SEED = 1_000_000;
const ORDINARY_SCENARIOS = 1650;
const ATTACK_SCENARIOS = 1600;
/** The kinds that lie closest to ordinary traffic, or vary most, need the most examples. */
const KINDS_IN_TURN = [
  ...WINDOW_KINDS,
  "http-flood",
  "syn-flood",
  "udp-flood",
  "icmp-flood",
  "host-sweep",
  "reflection",
  "reflection",
] as const;
/** Scenes that are each other's near twins get further examples. */
const TWINS: readonly ((seed: number) => Scenario)[] = [
  ...Array.from({ length: 4 }, () => (seed: number) => attackScenario(seed, "http-flood")),
  (seed) => attackScenario(seed, "slow-http"),
  (seed) => attackScenario(seed, "ack-flood", forgedAckFlood),
  (seed) => attackScenario(seed, "icmp-flood", icmpErrorFlood),
  (seed) => attackScenario(seed, "reflection", unevenReflection),
  (seed) => attackScenario(seed, "udp-flood", (scene, host) => socketFlood(scene, host, "udp")),
  (seed) =>
    attackScenario(seed, seed % 2 ? "syn-flood" : "ack-flood", (scene, host) =>
      socketFlood(scene, host, seed % 2 ? "syn" : "ack"),
    ),
  (seed) => ordinaryScenario(seed, { behaviour: ORDINARY.keepAlives, flaw: "inbound" }),
  (seed) => ordinaryScenario(seed, { behaviour: ORDINARY.resolver, flaw: "inbound" }),
  (seed) => ordinaryScenario(seed, { behaviour: ORDINARY.loneAnswers, flaw: "" }),
  (seed) => ordinaryScenario(seed, { behaviour: oneWayFeed }),
  (seed) => ordinaryScenario(seed, { behaviour: mirroring }),
  (seed) => ordinaryScenario(seed, { behaviour: stalledPool }),
];
const TWIN_SCENARIOS = 80 * TWINS.length;
/** Many short connections from one client, which no login explains. They are all that guessing learns from these scenes. */
const SHORT_TALKERS = [ORDINARY.shortCalls, ORDINARY.mailServer];
const SHORT_TALK_SCENARIOS = 100;
const RARE_FORM_SCENARIOS = 60;
const MOST_ALIKE = { packets: 6, exported: 4, scans: 2, guessing: 2 };
const SAMPLED_SHARE = 0.5;
/** Scenarios derive their own seeds from lower streams. */
const EXPORTER_STREAM = 100;
/** A window is labelled as the attack when it makes up this share of the conversations or the packets. */
const ATTACK_SHARE = 0.35;
const NO_ROWS: Rows = { windows: [], guessing: [], scans: [] };

const packets = ({ features }: JudgedRow): number => features.packets_per_conversation * features.conversations;

/** Labels each window by comparing it with the same window of the attack alone. */
function labelWindows({ host, kind }: Scenario, [attack, all]: Rows[], evident: Set<string>): Example[] {
  const attackAlone = new Map(attack.windows.map((row) => [identity(row), row]));
  const site = new Network(Network.parse(host).words, 112);
  return labelled(all.windows, (row) => {
    const alone = attackAlone.get(identity(row));
    if (!kind || !alone || (isScan(kind) && row.features.view_code === View.prefix)) return NORMAL;
    const share = Math.max(alone.features.conversations / row.features.conversations, packets(alone) / packets(row));
    const onVictim = kind === "host-sweep" || site.overlaps(Network.parse(row.target));
    return onVictim && share >= ATTACK_SHARE && evident.has(identity(row)) && kind;
  });
}

function labelScans({ kind }: Scenario, [attack, all]: Rows[]): Example[] {
  const attackers = new Set(attack.scans.map(({ source }) => source));
  return labelled(all.scans, (row) => (attackers.has(row.source) ? isEvidentScan(kind, row) && "port-scan" : NORMAL));
}

/** One exporter that looks at every packet and, for some scenarios, one that samples. */
export function exportersOf(seed: number): Exporter[] {
  const choices = new Random(deriveSeed(seed, EXPORTER_STREAM));
  const [style] = choices.shuffle<ExportStyle[]>(["one-way", "one-way", "two-way", "zeek"]);
  const styles: ExportStyle[] = choices.float() < SAMPLED_SHARE ? [style, "sampled"] : [style];
  return styles.map((chosen, at) => chooseExporter(chosen, deriveSeed(seed, EXPORTER_STREAM + 1 + at)));
}

async function labelScenario(scenario: Scenario, seed: number, teachesGuessing = false): Promise<Recording> {
  const { name, kind, oneWay, attack, ordinary, capture } = scenario;
  const alone = attack.length > 0 ? toCapture(attack, capture) : undefined;
  const together = ordinary.length > 0 ? toCapture(attack.concat(ordinary), capture) : undefined;
  const bothRows = async (exporter?: Exporter): Promise<Rows[]> => {
    const attackRows = alone ? await rowsOf(captureFeed(alone, exporter)) : NO_ROWS;
    return [attackRows, together ? await rowsOf(captureFeed(together, exporter)) : attackRows];
  };
  const seen = await bothRows();
  const evident = evidentWindows(kind, seen[0].windows);
  const exported = await Promise.all(
    exportersOf(seed)
      .filter((exporter) => canShow(exporter, kind))
      .map(bothRows),
  );
  return {
    ...{ name, kind, oneWay },
    windows: thin(labelWindows(scenario, seen, evident), MOST_ALIKE.packets),
    exported: exported.map((rows) => thin(labelWindows(scenario, rows, evident), MOST_ALIKE.exported)),
    // Made-up logins are too unlike real ones to teach anything.
    guessing: (teachesGuessing ? [seen, ...exported] : []).flatMap(([, all]) =>
      thin(
        labelled(all.guessing, ({ features }) => features.failures_in_a_row === 0 && NORMAL),
        MOST_ALIKE.guessing,
      ),
    ),
    scans: [seen, ...exported].flatMap((rows) => thin(labelScans(scenario, rows), MOST_ALIKE.scans)),
  };
}

async function shortTalk(seed: number): Promise<Recording> {
  const scenario = ordinaryScenario(seed, { behaviour: SHORT_TALKERS[seed % SHORT_TALKERS.length] });
  return { ...(await labelScenario(scenario, seed, true)), windows: [], exported: [], scans: [] };
}

const labelling = (scenarioOf: (seed: number) => Scenario) => (seed: number) => labelScenario(scenarioOf(seed), seed);

/** Seeds run on from one group to the next. Add a group at the end, and the rows of the others stay valid. */
const GROUPS: readonly (readonly [count: number, record: (seed: number) => Promise<Recording>])[] = [
  [ORDINARY_SCENARIOS, labelling((seed) => ordinaryScenario(seed))],
  [
    ATTACK_SCENARIOS,
    labelling((seed) => attackScenario(seed, KINDS_IN_TURN[(seed - ORDINARY_SCENARIOS) % KINDS_IN_TURN.length])),
  ],
  [TWIN_SCENARIOS, labelling((seed) => TWINS[seed % TWINS.length](seed))],
  [SHORT_TALK_SCENARIOS, shortTalk],
  [RARE_FORM_SCENARIOS, labelling((seed) => attackScenario(seed, "icmp-flood", forgedPingFlood))],
  [RARE_FORM_SCENARIOS, labelling((seed) => attackScenario(seed, "reflection", evenReflection))],
  [RARE_FORM_SCENARIOS, labelling((seed) => attackScenario(seed, "udp-flood", fullDatagramFlood))],
];

export async function generatedRecordings(): Promise<Recording[]> {
  const recordings: Recording[] = [];
  for (const [count, record] of GROUPS) {
    for (let left = count; left > 0; left--) {
      const seed = recordings.length;
      recordings.push(await cached(`generated-${seed}`, () => record(seed)));
    }
  }
  return recordings;
}
