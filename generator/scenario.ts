import { deriveSeed, formatAddress, parseAddress } from "weir-ids";
import { ownUse } from "./attacks/own-use.ts";
import type { CaptureOptions } from "./capture-file.ts";
import { ATTACKS, type Behaviour, GENERATED_KINDS, type GeneratedKind, ORDINARY } from "./catalogue.ts";
import { type Host, Scene, type SceneOptions, type SentPacket } from "./scene.ts";

/** What one host saw for a while, with the flaws of a real capture. */
export interface Scenario {
  readonly name: string;
  readonly host: string;
  readonly kind?: GeneratedKind;
  /** Only one direction is in sight. */
  readonly oneWay: boolean;
  readonly attack: readonly SentPacket[];
  readonly ordinary: readonly SentPacket[];
  readonly capture: CaptureOptions;
}

const BEHAVIOURS = Object.entries(ORDINARY);
const SPREADABLE = ["syn-flood", "ack-flood", "udp-flood", "icmp-flood", "reflection"];
const YEAR_SECONDS = 31_536_000;

export function hostOf(address: string): Host {
  const words = parseAddress(address);
  if (!words) throw new Error(`${address} is not an address`);
  const bytes = Buffer.alloc(16);
  for (const [at, word] of words.entries()) bytes.writeInt32BE(word, 4 * at);
  return Uint8Array.from(address.includes(":") ? bytes : bytes.subarray(12));
}

function addressOf(host: Host): string {
  if (host.length === 4) return host.join(".");
  return formatAddress(Int32Array.from({ length: 4 }, (_, at) => Buffer.from(host).readInt32BE(4 * at)));
}

/** Within one IPv4 /16, or for IPv6, all but the last two bytes alike. */
const isNear = (a: Host, b: Host): boolean => a.every((byte, at) => at >= a.length - 2 || byte === b[at]);

/** The packets of one behaviour. */
export function play(behaviour: Behaviour, host: Host, seed: number, options: SceneOptions = {}): SentPacket[] {
  const scene = new Scene(seed, { ...options, ipv6: host.length === 16 });
  behaviour(scene, host);
  return scene.packets;
}

function setting(seed: number): { choices: Scene; host: Host; capture: CaptureOptions } {
  const choices = new Scene(seed, { ipv6: deriveSeed(seed, 0) % 5 === 0 });
  const capture = { start: 50 * YEAR_SECONDS + choices.between(0, YEAR_SECONDS), headersOnly: choices.chance(0.15) };
  return { choices, host: choices.host(), capture };
}

/** One or two ordinary behaviours, sometimes seen in one direction only or from the middle of their conversations. */
export function ordinaryScenario(seed: number, wanted: { behaviour?: Behaviour; flaw?: string } = {}): Scenario {
  const { choices, host, capture } = setting(seed);
  const main = wanted.behaviour
    ? ([wanted.behaviour.name, wanted.behaviour] as const)
    : BEHAVIOURS[seed % BEHAVIOURS.length];
  const parts = [main, ...(choices.chance(0.25) ? [choices.pick(BEHAVIOURS)] : [])];
  // A few long ones keep large counts from being a sign of attack in themselves.
  const options = { budget: choices.chance(0.04) ? 90_000 : choices.pick([7000, 7000, 20_000]) };
  let packets = parts.flatMap(([, behaviour], part) => play(behaviour, host, deriveSeed(seed, part + 1), options));
  const flaw = wanted.flaw ?? choices.pick(["", "", "", "", "inbound", "outbound", "late", "lossy"]);
  const cut = flaw === "late" ? packets.map(({ time }) => time).sort((a, b) => a - b)[packets.length >> 2] : 0;
  packets = packets.filter(({ from, to, time }) => {
    if (flaw === "inbound" || flaw === "outbound") return isNear((flaw === "inbound" ? to : from).host, host);
    return flaw === "lossy" ? choices.chance(0.9) : time >= cut;
  });
  const name = [...parts.map(([part]) => part), flaw].join(" ").trim();
  return {
    name,
    host: addressOf(host),
    oneWay: flaw === "inbound" || flaw === "outbound",
    attack: [],
    ordinary: packets,
    capture,
  };
}

/** One attack, often laid over the victim's ordinary traffic, and sometimes with no replies in sight. */
export function attackScenario(
  seed: number,
  kind = GENERATED_KINDS[seed % GENERATED_KINDS.length],
  form: Behaviour = ATTACKS[kind],
): Scenario {
  const { choices, host, capture } = setting(seed);
  // These spend many packets on opening their connections before they show.
  const budget = kind === "http-flood" || kind === "connection-flood" ? 12_000 : 5000;
  const overlaid = choices.chance(0.45);
  const options = {
    seconds: choices.scale(20, 150),
    budget: choices.chance(0.04) ? 10 * budget : budget,
    delay: choices.between(0, 1),
    spread: SPREADABLE.includes(kind) && choices.chance(0.2) ? choices.pick([256, 1024, 4096, 65_536]) : 1,
  };
  const [cover, behaviour] = choices.pick(BEHAVIOURS);
  const inboundOnly = kind !== "host-sweep" && choices.chance(0.2);
  const seen = (packets: SentPacket[]): SentPacket[] =>
    packets.filter(({ to }) => !inboundOnly || isNear(to.host, host));
  const attack = play(form, host, deriveSeed(seed, 1), options);
  const covering = overlaid ? play(behaviour, host, deriveSeed(seed, 2), { budget }) : [];
  const besideOwnUse = choices.chance(0.3) && attack.length > 0;
  const use: Behaviour = (scene, victim) => ownUse(scene, victim, attack[0].from.host);
  const used = besideOwnUse ? play(use, host, deriveSeed(seed, 3), { seconds: options.seconds, budget: 3000 }) : [];
  return {
    name: [kind, overlaid ? `over ${cover}` : "", besideOwnUse ? "beside own use" : "", inboundOnly ? "inbound" : ""]
      .filter(Boolean)
      .join(" "),
    host: addressOf(host),
    kind,
    oneWay: inboundOnly,
    attack: seen(attack),
    ordinary: seen(covering.concat(used)),
    capture,
  };
}
