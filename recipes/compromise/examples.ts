import { createDetector, deriveSeed, type JudgedRow, Random } from "weir-ids";
import { type Example, NORMAL } from "../detector/examples.ts";
import { type Feed, LEAST_MEMORY_MB, runDetector } from "../detector/incidents.ts";
import { IMPLANTS, NOT_IMPLANTS } from "./made-up/check-ins.ts";
import { infected, joinedWords, notGenerated, runOf } from "./made-up/domains.ts";
import { MadeUpHost, type Story } from "./made-up/host.ts";
import { notTunnels, TUNNELS } from "./made-up/tunnels.ts";
import { families } from "./names.ts";
import { isAttack, KINDS, type Kind, RECORDINGS, viewsOf } from "./recordings.ts";
import { replay } from "./replay.ts";

export interface HostExample extends Example {
  readonly kind: Kind;
  /** The publisher or the family: the unit that is left out of training. Empty for what is made up. */
  readonly origin: string;
}

const ROWS = { ofMadeUpHost: 8, ofRealPair: 16 };
export const REAL_MEMORY_MB = 128;

/** What an attack must have shown before a model is asked to know it. Its earlier rows are left out. */
const IS_TELLING: Record<Kind, (row: JudgedRow["features"]) => boolean> = {
  "dns-tunnel": () => true,
  // Sites that exist and whose names read well are what everyone visits.
  "generated-domains": (row) => row.do_not_exist > 0 || (row.low_bits_per_character > 4.4 && row.domains >= 28),
  beacon: (row) =>
    row.is_bare_address || !(row.has_name || row.is_web_port)
      ? row.hours >= 0.2 && row.check_ins >= 16
      : row.hours >= 0.8 && row.check_ins >= 24,
};

async function rowsIn(feed: Feed): Promise<JudgedRow[]> {
  const rows: JudgedRow[] = [];
  await runDetector(feed, { onRow: (row) => rows.push(row) });
  return rows;
}

/** A few rows, of which the early ones are likelier, since that is where the verdict is made. */
function sample(
  rows: readonly JudgedRow[],
  kind: Kind,
  label: Example["label"],
  origin: string,
  most: number,
): HostExample[] {
  const telling = rows.filter(
    ({ profile, features }) => profile === kind && (label === NORMAL || IS_TELLING[kind](features)),
  );
  const random = new Random(telling.length);
  const places = Array.from({ length: telling.length && most }, () =>
    Math.floor(telling.length * random.float() ** 1.5),
  );
  return [...new Set(places)].map((at) => ({ kind, label, origin, protocol: 0, features: telling[at].features }));
}

async function play(kind: Kind, label: Example["label"], stories: readonly Story[], hosts: number, origin = "") {
  const examples: HostExample[] = [];
  const stream = [...`${kind}${label}${origin}`].reduce((seed, letter) => deriveSeed(seed, letter.charCodeAt(0)), 1);
  const rows: JudgedRow[] = [];
  const detector = await createDetector({ memory: LEAST_MEMORY_MB, onIncident() {}, onRow: (row) => rows.push(row) });
  for (let [at, start] = [0, 1e9]; at < hosts; at++) {
    const host = new MadeUpHost(deriveSeed(stream, at), start);
    stories[at % stories.length](host);
    replay(host.observations)(detector);
    start += host.time + 60;
    detector.advanceTo(start * 1e6);
    examples.push(...sample(rows.splice(0), kind, label, origin, ROWS.ofMadeUpHost));
  }
  return examples;
}

export const MADE_UP: Record<Kind, () => Promise<HostExample[]>> = {
  "dns-tunnel": async () => [
    ...(await play("dns-tunnel", "dns-tunnel", TUNNELS, 800)),
    ...(await play("dns-tunnel", NORMAL, notTunnels(), 1200)),
  ],
  async "generated-domains"() {
    const kind = "generated-domains";
    const examples = [
      ...(await play(kind, NORMAL, notGenerated(), 800)),
      ...(await play(kind, kind, [infected(joinedWords)], 120)),
    ];
    for (const [family, names] of families())
      examples.push(...(await play(kind, kind, [infected((host) => runOf(host, names, 80))], 10, family)));
    return examples;
  },
  beacon: async () => [
    ...(await play("beacon", "beacon", IMPLANTS, 1600)),
    ...(await play("beacon", NORMAL, NOT_IMPLANTS, 1200)),
  ],
};

export async function realExamples(): Promise<HostExample[]> {
  const examples: HostExample[] = [];
  for (const recording of RECORDINGS) {
    for (const observations of Object.values(await viewsOf(recording))) {
      const pairs = new Map<string, JudgedRow[]>();
      for (const row of await rowsIn(replay(observations, REAL_MEMORY_MB))) {
        const key = `${row.profile} ${row.source} ${row.target}`;
        pairs.set(key, pairs.get(key) ?? []);
        pairs.get(key)?.push(row);
      }
      for (const rows of pairs.values()) {
        const [{ profile, source, target }] = rows;
        const kind = KINDS.find((name) => name === profile);
        if (!kind) continue;
        const label = isAttack(recording, kind, source, target) ? kind : NORMAL;
        const isKnown = recording.hostDays > 0 && !recording.attack?.servers?.includes(target);
        if (label !== NORMAL || isKnown)
          examples.push(...sample(rows, kind, label, recording.publisher, ROWS.ofRealPair));
      }
    }
  }
  return examples;
}

export async function allExamples(): Promise<HostExample[]> {
  const examples = await realExamples();
  for (const kind of KINDS) examples.push(...(await MADE_UP[kind]()));
  return examples;
}
