import { setTimeout as sleep } from "node:timers/promises";
import { Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import type { RunOptions } from "../../core/run-options.ts";
import { getIncident } from "../search/find-incidents.ts";
import type { Store } from "../store/store.ts";
import {
  type Announcement,
  addAnnouncements,
  isInForce,
  keyOf,
  readAnnouncements,
  runningSpeaker,
  saveAnnouncements,
} from "./announcements.ts";
import { describeRule, flowspecFor, type UpstreamRule } from "./rule.ts";
import { parseUpstreamTime } from "./settings.ts";

const WAIT_MS = { step: 100, limit: 30_000 };

export interface AnnounceOptions {
  /** Has all of the target's traffic discarded, in place of a FlowSpec rule. */
  readonly blackhole?: boolean;
  /** Like `1h`; the detector's `upstreamTime` by default. */
  readonly for?: string;
}

export interface ListedAnnouncement extends Announcement {
  readonly description: string;
  /** `waiting` is in force, but no router has it: the detector or its sessions are down. */
  readonly state: "announced" | "waiting" | "withdrawn" | "expired";
}

/** Those in force, oldest first; with `all` or for one incident, also those that have ended. */
export function listUpstream(store: Store, query: { all?: boolean; incidentId?: string } = {}): ListedAnnouncement[] {
  const announcements = readAnnouncements(store, query.incidentId).filter(
    (one) => query.all || query.incidentId || isInForce(one),
  );
  const speaker = announcements.some(isInForce) ? runningSpeaker(store) : undefined;
  return announcements.map((one) => {
    const whileInForce = speaker?.peers.length && speaker.held.includes(keyOf(one)) ? "announced" : "waiting";
    const state = isInForce(one) ? whileInForce : one.withdrawn === undefined ? "expired" : "withdrawn";
    return { ...one, description: describeRule(one.rule), state };
  });
}

/** Records rules against an incident, named by its id, or a blackhole for an address. The running detector sends them. */
export function announceUpstream(store: Store, subject: string, options: AnnounceOptions = {}): Announcement[] {
  const speaker = runningSpeaker(store);
  if (!speaker) throw new InputError(`nothing speaks BGP for ${store.database.path}; run weir detect with --upstream`);
  const incident = Network.tryParse(subject) ? undefined : getIncident(store, subject).incident;
  const destination = incident?.target ?? `${Network.parse(subject)}`;
  const rules: UpstreamRule[] | undefined = options.blackhole
    ? [{ type: "blackhole", destination }]
    : incident && flowspecFor(incident, speaker.limit);
  if (!rules)
    throw new InputError(`name an incident for a FlowSpec rule, or add --blackhole to cut ${destination} off`);
  const expires = Date.now() + 1000 * (options.for === undefined ? speaker.seconds : parseUpstreamTime(options.for));
  return addAnnouncements(store, rules, { origin: "manual", incidentId: incident?.id, expires }, speaker);
}

/** Records the end of the rules of these incidents, or for these addresses and ranges, and gives them. */
export function withdrawUpstream(store: Store, subjects: readonly string[] | "all"): Announcement[] {
  const named =
    subjects === "all"
      ? undefined
      : subjects.map((one) => Network.tryParse(one) ?? getIncident(store, one).incident.id);
  const isNamed = ({ incidentId, rule }: Announcement): boolean =>
    named?.some((one) =>
      one instanceof Network ? one.overlaps(Network.parse(rule.destination)) : one === incidentId,
    ) ?? true;
  return store.database.transaction(() => {
    const inForce = readAnnouncements(store).filter(isInForce);
    // Another incident's copy of a rule would keep it alive.
    const keys = new Set(inForce.filter(isNamed).map(keyOf));
    const ended = inForce.filter((one) => keys.has(keyOf(one))).map((one) => ({ ...one, withdrawn: Date.now() }));
    saveAnnouncements(store, ended);
    return ended;
  });
}

/** Resolves once the running detector has sent or withdrawn these. With none running, no router has any rule. */
export async function upstreamApplied(
  store: Store,
  changed: readonly Announcement[],
  run: RunOptions = {},
): Promise<void> {
  const deadline = Date.now() + WAIT_MS.limit;
  for (let speaker = runningSpeaker(store); speaker; speaker = runningSpeaker(store)) {
    const { held, peers, pid } = speaker;
    if (changed.every((one) => held.includes(keyOf(one)) === isInForce(one))) {
      if (peers.length > 0 || !changed.some(isInForce)) return;
      throw new InputError("recorded, but no BGP session is up; the rule goes out as soon as one is");
    }
    if (Date.now() > deadline)
      throw new InputError(`the detector (process ${pid}) has not applied the change; see its log`);
    await sleep(WAIT_MS.step, undefined, { signal: run.signal });
  }
}
