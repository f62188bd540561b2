import type { Counters } from "../core/counters.ts";
import { formatCount } from "../core/format-count.ts";
import { COUNTERS } from "../respond/counters.ts";
import { coverageOf, describeUnjudged, warnOfHiddenAttacks } from "../respond/coverage.ts";
import { type DetectorStatus, isDetectorRunning, STATUS_LIFE_MS } from "../respond/store/detector-status.ts";
import type { DetectorView } from "./api.ts";

const WORRYING_BACKLOG_SECONDS = 2;
/** For how long a restart after a crash is worth a warning. */
const DEATH_NEWS_MS = 3_600_000;
const FLEET_ROLES = { sensor: "Sensor", detector: "Detector", enforcer: "Enforcer" };

/** A phrase for each counter that means that something was missed, or is late. */
export function warningsOf(counters: Counters): string[] {
  const losses = Object.entries(counters)
    .filter(([name, count]) =>
      name === "backlogSeconds" ? count >= WORRYING_BACKLOG_SECONDS : COUNTERS[name]?.loss && count > 0,
    )
    .map(([name, count]) => `${formatCount(Math.round(count))} ${COUNTERS[name]?.words}`);
  const unjudged = ["none", "little"].includes(coverageOf(counters)) ? describeUnjudged(counters) : [];
  return [...unjudged, ...losses, ...warnOfHiddenAttacks(counters)];
}

function viewDetector(status: DetectorStatus): DetectorView {
  const { machine, input, role, firewall, stopped, updated, counters, followsDeath = 0 } = status;
  return {
    name: machine === undefined || machine === input ? input : `${input} on ${machine}`,
    role: role ? FLEET_ROLES[role] : firewall ? "Detects and blocks" : "Detects only",
    state: isDetectorRunning(status) ? "running" : stopped ? "stopped" : "silent",
    updated,
    ...(Date.now() - followsDeath < DEATH_NEWS_MS && { followsDeath }),
    packets: counters.packets,
    warnings: warningsOf(counters),
  };
}

function urgency({ state, warnings, followsDeath }: DetectorView): number {
  return { silent: 3, running: warnings.length > 0 || followsDeath ? 2 : 1, stopped: 0 }[state];
}

/** Leaves out what has been retired, or has started again with or without blocking. `statuses` are latest first. */
function stillOfInterest(statuses: readonly DetectorStatus[]): DetectorStatus[] {
  const places = new Set<string>();
  return statuses.filter((status) => {
    const place = [status.machine, status.role, status.input].join(" ");
    const replaced = places.has(place) && !isDetectorRunning(status);
    places.add(place);
    return !replaced && Date.now() - status.updated < STATUS_LIFE_MS;
  });
}

/** Those in trouble first, and otherwise in an order that holds still between heartbeats. */
export function viewDetectors(statuses: readonly DetectorStatus[]): DetectorView[] {
  const key = ({ name, role }: DetectorView): string => `${name} ${role}`;
  return stillOfInterest(statuses)
    .map(viewDetector)
    .sort((a, b) => urgency(b) - urgency(a) || (key(a) < key(b) ? -1 : 1));
}
