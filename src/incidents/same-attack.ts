import { isIpv4, Network } from "../core/address.ts";
import { Protocol } from "../input/packets/packet.ts";
import { ANOMALY_CLASS } from "../model/model.ts";
import { coveringNetwork } from "../traffic/windows/sketches.ts";
import { TICK } from "../traffic/windows/window-lengths.ts";
import { isThisServer } from "./direction.ts";
import type { Finding } from "./finding.ts";
import { weightOf } from "./finding.ts";
import type { OpenIncident } from "./open-incident.ts";
import { PAUSE_BETWEEN_SCANS } from "./open-incident.ts";

/** More like attacks than this at once are parts of one larger attack. */
const MOST_SEPARATE = 8;
/** A public server always has guessers and scanners, and an incident for each would bury the rest. */
const MOST_SEPARATE_SOURCES = 4;

/** A scanner's UDP probes are empty or nearly so. */
const MOST_PROBE_BYTES = 200;

const siteOf = ({ words, prefixBits }: Network): Network =>
  new Network(words, Math.min(prefixBits, isIpv4(words) ? 112 : 48));
/** Within one IPv4 /16 or IPv6 /48. */
const isOneSite = ({ words, prefixBits }: Network): boolean => prefixBits >= (isIpv4(words) ? 112 : 48);

/** What tells which crowd a finding, or an open incident, belongs to. */
type Attack = Pick<Finding, "kind" | "family" | "target" | "targetPort" | "sources">;

const mainSource = ({ sources }: Attack): string => sources[0].address;
const hasMainSource = (finding: Finding): boolean => finding.sources[0].weight >= weightOf(finding) / 2;

/** Those that a source can do alone, so that each source is an attack of its own. */
const isSolitary = ({ family }: Attack): boolean => family !== undefined && family !== "flood" && family !== "load";

interface Crowd {
  readonly most: number;
  /** Findings with the same key belong together; undefined for those that this crowd is not about. */
  key(attack: Attack): string | undefined;
  member(attack: Attack): string;
  restate(finding: Finding, crowd: readonly Attack[]): Finding;
}

const CROWDS: readonly Crowd[] = [
  {
    // One source scanning many hosts is sweeping.
    most: MOST_SEPARATE,
    key: (finding) => (finding.kind === "port-scan" ? mainSource(finding) : undefined),
    member: ({ target }) => `${target}`,
    restate: (finding) => ({ ...finding, kind: "host-sweep" }),
  },
  {
    // Floods on many hosts of a site are one flood on the range that holds them.
    most: MOST_SEPARATE,
    key: ({ family, target }) => (family === "flood" ? `${siteOf(target)}` : undefined),
    member: ({ target }) => `${target}`,
    restate: (finding, crowd) => ({ ...finding, target: rangeOf(crowd) }),
  },
  {
    // Decoys and botnets scan or guess together.
    most: MOST_SEPARATE_SOURCES,
    key: (finding) =>
      isSolitary(finding) && finding.family !== "compromise" && finding.kind !== "host-sweep"
        ? `${finding.family} ${finding.target} ${finding.family === "guessing" ? finding.targetPort : ""}`
        : undefined,
    member: mainSource,
    restate: (finding) => ({ ...finding, concerted: true }),
  },
];

const ranges = new WeakMap<readonly Attack[], Network>();

/** At least a /24 or a /64, since the hosts found first may lie close together. */
function rangeOf(crowd: readonly Attack[]): Network {
  const { words, prefixBits } = ranges.get(crowd) ?? crowd.map(({ target }) => target).reduce(coveringNetwork);
  const range = new Network(words, Math.min(prefixBits, isIpv4(words) ? 120 : 64));
  ranges.set(crowd, range);
  return range;
}

/** Restates the findings that, with those of the open incidents, are too many to be separate attacks. */
export function gatherCrowds(findings: readonly Finding[], open: readonly OpenIncident[]): readonly Finding[] {
  if (findings.length + open.length <= MOST_SEPARATE_SOURCES) return findings;
  const leads = open.map(({ lead: { kind, family, targetPort, sources }, target }): Attack => {
    return { kind, family, target, targetPort, sources };
  });
  return CROWDS.reduce((current, { most, key, member, restate }) => {
    const crowds = new Map<string | undefined, Attack[]>(current.map((finding) => [key(finding), []]));
    crowds.delete(undefined);
    if (crowds.size === 0) return current;
    for (const attack of leads.concat(current)) crowds.get(key(attack))?.push(attack);
    for (const [name, crowd] of crowds) if (new Set(crowd.map(member)).size <= most) crowds.delete(name);
    return current.map((finding) => {
      const crowd = crowds.get(key(finding));
      return crowd ? restate(finding, crowd) : finding;
    });
  }, findings);
}

function sameSource(incident: OpenIncident, finding: Finding): boolean {
  return (hasMainSource(finding) || finding.sources[0].takesPart) && incident.hasCulprit(mainSource(finding));
}

function continuesSweep(sweep: OpenIncident, finding: Finding): boolean {
  if (finding.family !== "probe" || !sameSource(sweep, finding)) return false;
  if (sweep.target.overlaps(finding.target)) return true;
  return finding.kind === "host-sweep" && isOneSite(coveringNetwork(sweep.target, finding.target));
}

function sameTarget({ target }: OpenIncident, finding: Finding): boolean {
  return target.overlaps(finding.target) || isThisServer(target) !== isThisServer(finding.target);
}

/** Logs and packets may know one service by different ports, or by none. */
function sameService(lead: Finding, { target, targetPort, service }: Finding): boolean {
  const logged = isThisServer(target) !== isThisServer(lead.target);
  return (
    targetPort === lead.targetPort ||
    (logged && (service === lead.service || targetPort === undefined || lead.targetPort === undefined))
  );
}

/** Whether the finding is more of what one of the incident's own sources does. */
export function continues(incident: OpenIncident, finding: Finding): boolean {
  const { lead } = incident;
  const { family } = finding;
  if (finding.subject !== undefined || lead.subject !== undefined)
    return lead.kind === finding.kind && lead.subject === finding.subject && sameSource(incident, finding);
  const pause = finding.start - incident.end;
  if (
    family === "probe" &&
    !incident.concerted &&
    pause > Math.max(PAUSE_BETWEEN_SCANS, incident.quiet, finding.quiet ?? 0)
  )
    return false;
  if (lead.kind === "host-sweep") return continuesSweep(incident, finding);
  if (finding.kind === "host-sweep" || !sameTarget(incident, finding) || !sameSource(incident, finding)) return false;
  if (family === "compromise" || lead.family === "compromise") return lead.kind === finding.kind;
  // In one incident, the merely unusual would be blocked with the attacker, or else the attacker spared with them.
  if (finding.kind === ANOMALY_CLASS || lead.kind === ANOMALY_CLASS) return lead.kind === finding.kind;
  if (family === "listed" || lead.family === "listed") return lead.family === family;
  if (isAlike(lead, finding) || incident.isRetryAfterBlock(finding)) return true;
  // Detectors can disagree on the kind of one source's traffic, but what it does after a pause, or elsewhere, is a new attack.
  const byOutcome = Number(lead.events !== undefined) + Number(finding.events !== undefined);
  return pause <= TICK && (byOutcome === 0 || (byOutcome === 1 && !incident.concerted && sameService(lead, finding)));
}

function isAlike(lead: Finding, finding: Finding): boolean {
  if (finding.family === undefined) return lead.kind === finding.kind;
  return finding.family === lead.family && (finding.family !== "guessing" || sameService(lead, finding));
}

/** A reflector's answers reach many ports and get no reply, as a scanner's probes do, but they are far larger. */
function isReflected(incident: OpenIncident, { kind, protocol, bytes, packets, start }: Finding): boolean {
  const isUdpScan = kind === "port-scan" && protocol === Protocol.udp && incident.lead.protocol === Protocol.udp;
  return isUdpScan && bytes > MOST_PROBE_BYTES * packets && start - incident.end <= PAUSE_BETWEEN_SCANS;
}

/** Whether the finding's sources, though new to the incident, take part in it. */
export function joins(incident: OpenIncident, finding: Finding): boolean {
  const { lead } = incident;
  if (lead.kind === "host-sweep" || finding.kind === "host-sweep" || finding.family === "compromise") return false;
  if (!incident.target.overlaps(finding.target)) return false;
  // A flood is one however many take part, but each scanner and each guesser is an attack of its own until they are a crowd.
  if (!isSolitary(finding)) return isAlike(lead, finding);
  if (lead.kind === "reflection" && lead.sourcePort !== undefined)
    return lead.sourcePort === finding.sourcePort || isReflected(incident, finding);
  const recent = finding.start - incident.end <= Math.max(PAUSE_BETWEEN_SCANS, incident.quiet);
  return (
    isAlike(lead, finding) &&
    (incident.concerted || (recent && (finding.concerted === true || !hasMainSource(finding))))
  );
}
