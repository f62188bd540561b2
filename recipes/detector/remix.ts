import { type Detector, formatAddress, type JudgedRow, Network, type Observation, Protocol } from "weir-ids";
import { Scene } from "../../generator/scene.ts";
import { isStale, type LabRecording } from "../lab/recordings.ts";
import { isEvidentGuessing } from "./evidence.ts";
import { labelled, NORMAL, type Recording, thin } from "./examples.ts";
import { runDetector } from "./incidents.ts";

// A lab run lasts minutes and has one guesser. These remixes of what was observed in it last hours and have hundreds.

/** A login, a request or a conversation. */
export interface Step {
  readonly time: number;
  readonly client: string;
  readonly observation: Exclude<Observation, { type: "windows" | "flow" }>;
}

/** One run, as each way of watching it saw it. */
export interface Take {
  readonly run: LabRecording;
  readonly recording: Recording;
  readonly steps: Record<"packets" | "logs" | "zeek" | "records", readonly Step[]>;
}

interface Part {
  readonly take: Take;
  readonly guesses: boolean;
  readonly steps: readonly Step[];
  /** How long after the others it starts. */
  readonly delay?: number;
  /** It is only company for the others, and gives no rows. */
  readonly isExtra?: boolean;
}

const SECOND = 1e6;
const START = 1_800_000_000 * SECOND;
const MOST_STEPS = 300;
const LONGEST_GAP = 900 * SECOND;
const RUNS_PER_CROWD = 6;
const MORE_THAN_SLIPS = 10;
/** There are more guessers than ordinary clients, whose false alarms cost more. */
const MOST_ALIKE = { guesser: 1, ordinary: 3 };

export function stepOf(observation: Observation): Step[] {
  if (observation.type === "windows" || observation.type === "flow") return [];
  if (observation.type !== "conversation")
    return [{ time: observation.time, client: observation.ends.client, observation }];
  if (observation.protocol !== Protocol.tcp || !(observation.replyBytes > 0)) return [];
  const copy = { ...observation, addresses: observation.addresses.slice() };
  return [{ time: observation.end, client: formatAddress(copy.addresses), observation: copy }];
}

/** As much of each client as a remix plays. */
export function firstSteps(steps: readonly Step[]): Step[] {
  const counts = new Map<string, number>();
  return steps.filter(({ client }) => {
    counts.set(client, (counts.get(client) ?? 0) + 1);
    return (counts.get(client) ?? 0) <= MOST_STEPS;
  });
}

const isLogin = ({ observation }: Step): boolean => observation.type === "login";
const portOf = ({ take }: Part): number | undefined => take.run.server.ports.at(0)?.port;
const byTime = (a: Step, b: Step): number => a.time - b.time;

const WATCHES: readonly ((steps: Take["steps"]) => readonly Step[])[] = [
  ({ packets }) => packets,
  ({ logs }) => logs,
  ({ zeek }) => zeek,
  ({ records }) => records,
  // Zeek's logs of connections and of logins together.
  ({ zeek, packets }) => (packets.some(isLogin) ? [...zeek, ...packets.filter(isLogin)].sort(byTime) : []),
];

/** Each client's steps. The innocent clients of an attack run are another program's, and are left out. */
function partsOf(take: Take, watch: (typeof WATCHES)[number]): Part[] {
  const { truth, clients } = take.run;
  if (truth !== "ordinary" && truth !== "password-guessing") return [];
  const steps = watch(take.steps);
  return clients
    .filter(({ role }) => truth === "ordinary" || role === "attacker")
    .map(({ address }) => `${Network.parse(address)}`)
    .map((address) => steps.filter(({ client }) => client === address).slice(0, MOST_STEPS))
    .filter((own) => own.length > 0)
    .map((own) => ({ take, guesses: truth !== "ordinary", steps: own }));
}

/** The same steps from another address, starting at `start`, with the pauses between them `stretch` times as long. */
function moved(steps: readonly Step[], client: string, server: string, start: number, stretch: number): Step[] {
  const addresses = Int32Array.from([client, server].flatMap((address) => [...Network.parse(address).words]));
  let time = start;
  return steps.map(({ observation, time: was }, at) => {
    const gap = Math.max(0, was - (steps[at - 1]?.time ?? was));
    time += Math.round(Math.max(gap, Math.min(LONGEST_GAP, gap * stretch)));
    const change =
      observation.type === "conversation"
        ? { addresses, start: observation.start + time - was, end: time }
        : { time, ends: { ...observation.ends, client, server } };
    return { time, client, observation: { ...observation, ...change } };
  });
}

/** A client that never got in, and whose password cannot be seen, is no different from a guesser once it has failed as often. */
function isTwin({ run }: Take, row: JudgedRow): boolean {
  const { passwords_1d, has_logged_in, failures_in_a_row, meets_fault, may_have_logged_in, typed_share } = row.features;
  if (!isStale(run) && (meets_fault || may_have_logged_in || typed_share > 0.5)) return false;
  const neverGotIn = isStale(run) || (!has_logged_in && failures_in_a_row >= MORE_THAN_SLIPS);
  return neverGotIn && Number.isNaN(passwords_1d) && isEvidentGuessing(row);
}

/** Plays parts to one detector, each time with a server and clients of their own, and gives their rows to their recordings. */
class Stage {
  private hosts = 0;

  constructor(
    private readonly detector: Detector,
    private readonly rows: JudgedRow[],
    private readonly scene: Scene,
  ) {}

  play(parts: readonly Part[], stretchOf: () => number, seconds: number): void {
    const [server, clients] = [this.newHost(), parts.map(() => this.newHost())];
    const steps = parts.flatMap((part, at) =>
      moved(
        part.steps,
        clients[at],
        server,
        START + (part.delay ?? 0) + this.scene.between(0, seconds) * SECOND,
        stretchOf(),
      ),
    );
    for (const { observation } of steps.sort(byTime)) this.detector.observe(observation);
    const rows = this.rows.splice(0);
    // A few of a crowd stand for it.
    for (const [at, { take, guesses, isExtra }] of parts.slice(0, 24).entries()) {
      if (isExtra) continue;
      const examples = labelled(
        rows.filter(({ source }) => source === clients[at]),
        (row) => (guesses ? isEvidentGuessing(row) && "password-guessing" : !isTwin(take, row) && NORMAL),
      );
      take.recording.guessing.push(...thin(examples, guesses ? MOST_ALIKE.guesser : MOST_ALIKE.ordinary));
    }
  }

  private newHost(): string {
    const host = ++this.hosts;
    return `10.${host >> 16}.${(host >> 8) & 255}.${host & 255}`;
  }
}

/** The same guesser, with an account of its own that it uses first. Its tries must then show their variety. */
function asInsider(part: Part): Part[] {
  const first = part.steps.find(isLogin);
  if (!part.guesses || first?.observation.type !== "login") return [];
  return [
    { ...part, steps: [{ ...first, observation: { ...first.observation, outcome: "succeeded" } }, ...part.steps] },
  ];
}

/** The same guesser at a form that sends every client on to another page, whatever the password. */
function atSilentForm(part: Part): Part[] {
  const take = (step: Step): Step =>
    step.observation.type === "login" ? { ...step, observation: { ...step.observation, outcome: "succeeded" } } : step;
  return part.take.run.scenario.includes("form") ? [{ ...part, steps: part.steps.map(take) }] : [];
}

const isFailure = ({ observation }: Step): boolean => observation.type === "login" && observation.outcome === "failed";

/** The same client as a fleet whose password is changed. Some members have logged in, and the rest start afterwards. */
function asFleet(part: Part, scene: Scene): Part[] {
  const { steps, take } = part;
  const change = steps.findIndex(isFailure);
  if (!take.run.scenario.includes("password-changed") || change < 1) return [];
  const newcomer = { ...part, steps: steps.slice(change), delay: steps[change].time - steps[0].time + 30 * SECOND };
  return [...Array(scene.whole(2, 3)).fill(part), ...Array(scene.whole(1, 6)).fill(newcomer)];
}

/** Some of a service's own clients, among many guessers that each give up sooner or later. */
function crowdOf(parts: readonly Part[], scene: Scene): Part[] {
  const [guessers, innocent] = [true, false].map((guesses) => parts.filter((part) => part.guesses === guesses));
  const regulars = innocent.length > 0 ? Array.from({ length: scene.whole(2, 12) }, () => scene.pick(innocent)) : [];
  const strangers = Array.from({ length: scene.whole(5, 400) }, () => scene.pick(guessers));
  return [
    ...regulars,
    ...strangers.map((part, at) => ({ ...part, steps: part.steps.slice(0, at < 20 ? 200 : scene.whole(1, 60)) })),
  ];
}

/** Without these, a service that anyone logs in to would seem never to be attacked. */
function regularsBeside(part: Part, all: readonly Part[], scene: Scene): Part[] {
  const isRegular = (other: Part): boolean =>
    !other.guesses && portOf(other) === portOf(part) && !other.steps.some(isFailure);
  const regulars = all.filter(isRegular);
  if (regulars.length === 0) return [];
  return Array.from({ length: scene.whole(1, 5) }, () => ({ ...scene.pick(regulars), isExtra: true }));
}

function playAll(all: readonly Part[][], stage: Stage, scene: Scene): void {
  const stretch = (): number => scene.scale(1, 600);
  for (const parts of all) {
    const inCompany = (own: readonly Part[]): Part[] => [...own, ...regularsBeside(parts[0], all.flat(), scene)];
    stage.play(parts, () => 1, 0);
    stage.play(inCompany(parts), () => 1, 10);
    stage.play(scene.chance(0.5) ? inCompany(parts) : parts, stretch, 600);
    if (!parts[0].guesses) {
      stage.play(asFleet(parts[0], scene), () => 1, 20);
      continue;
    }
    stage.play(parts.flatMap(asInsider), stretch, 600);
    stage.play(parts.flatMap(atSilentForm), () => scene.scale(1, 20), 600);
  }
  const guessers = all.flat().filter(({ guesses }) => guesses);
  for (let crowd = 0; crowd < all.length / RUNS_PER_CROWD && guessers.length > 0; crowd++) {
    const port = portOf(scene.pick(guessers));
    const parts = all.flat().filter((part) => portOf(part) === port);
    stage.play(crowdOf(parts, scene), stretch, scene.scale(600, 86_400));
  }
}

export async function addGuessingExamples(takes: readonly Take[]): Promise<void> {
  const scene = new Scene(1);
  for (const watch of WATCHES) {
    const all = takes.map((take) => partsOf(take, watch)).filter((parts) => parts.length > 0);
    const rows: JudgedRow[] = [];
    await runDetector((detector) => playAll(all, new Stage(detector, rows, scene), scene), {
      onRow: (row) => row.profile === "guessing" && rows.push(row),
    });
  }
}
