import { isIpv4, Network } from "../core/address.ts";
import { coveringNetwork } from "../traffic/windows/sketches.ts";
import { TICK } from "../traffic/windows/window-lengths.ts";
import type { Finding } from "./finding.ts";
import { weightOf } from "./finding.ts";
import type { OpenIncident } from "./open-incident.ts";
import { PAUSE_BETWEEN_SCANS } from "./open-incident.ts";

/** More like attacks than this at once are parts of one larger attack. */
const MOST_SEPARATE = 8;

const subnetOf = ({ words, prefixBits }: Network): Network =>
  new Network(words, Math.min(prefixBits, isIpv4(words) ? 120 : 64));
/** Within one IPv4 /16 or IPv6 /48. */
const isOneSite = ({ words, prefixBits }: Network): boolean => prefixBits >= (isIpv4(words) ? 112 : 48);

const mainSource = ({ sources }: Finding): string => sources[0].address;
const hasMainSource = (finding: Finding): boolean => finding.sources[0].weight >= weightOf(finding) / 2;

interface Crowd {
  /** Findings with the same key belong together; undefined for those that this crowd is not about. */
  key(finding: Finding): string | undefined;
  member(finding: Finding): string;
  restate(finding: Finding): Finding;
}

const CROWDS: readonly Crowd[] = [
  {
    // One source scanning many hosts is sweeping.
    key: (finding) => (finding.kind === "port-scan" ? mainSource(finding) : undefined),
    member: ({ target }) => `${target}`,
    restate: (finding) => ({ ...finding, kind: "host-sweep" }),
  },
  {
    // Floods on many hosts of a subnet are one flood on the subnet.
    key: ({ family, target }) => (family === "flood" ? `${subnetOf(target)}` : undefined),
    member: ({ target }) => `${target}`,
    restate: (finding) => ({ ...finding, target: subnetOf(finding.target) }),
  },
  {
    // Decoys and botnets scan or guess together.
    key: ({ kind, target }) => (kind === "port-scan" || kind === "password-guessing" ? `${kind} ${target}` : undefined),
    member: mainSource,
    restate: (finding) => ({ ...finding, concerted: true }),
  },
];

/** Restates the findings that, with those of the open incidents, are too many to be separate attacks. */
export function gatherCrowds(findings: readonly Finding[], open: readonly Finding[]): readonly Finding[] {
  if (findings.length === 0 || findings.length + open.length <= MOST_SEPARATE) return findings;
  return CROWDS.reduce((current, { key, member, restate }) => {
    const members = new Map<string | undefined, Set<string>>();
    for (const finding of open.concat(current)) {
      const crowd = key(finding);
      if (crowd !== undefined) members.set(crowd, (members.get(crowd) ?? new Set<string>()).add(member(finding)));
    }
    return current.map((finding) =>
      (members.get(key(finding))?.size ?? 0) > MOST_SEPARATE ? restate(finding) : finding,
    );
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

export function sameAttack(incident: OpenIncident, finding: Finding): boolean {
  const { lead } = incident;
  const { family } = finding;
  const pause = finding.start - incident.end;
  if (family === "probe" && pause > PAUSE_BETWEEN_SCANS) return false;
  if (lead.kind === "host-sweep") return continuesSweep(incident, finding);
  if (finding.kind === "host-sweep" || !incident.target.overlaps(finding.target)) return false;
  const alike = family ? family === lead.family : lead.kind === finding.kind;
  // Windows can disagree on the kind of one source's traffic, but what it does after a pause is a new attack.
  if (sameSource(incident, finding) && (alike || pause <= TICK)) return true;
  // A flood is one however many take part, but each scanner and each guesser is an attack of its own.
  if (family !== "probe" && family !== "guessing") return alike;
  if (lead.kind === "reflection" && lead.sourcePort !== undefined) return lead.sourcePort === finding.sourcePort;
  return alike && (finding.concerted === true || !hasMainSource(finding));
}
