import * as v from "valibot";
import { InputError } from "../../core/errors.ts";
import { countOf } from "../../core/format-count.ts";
import { Time } from "../../incidents/fields.ts";
import type { Shape } from "../../incidents/incident.ts";
import { isDetectorRunning } from "../store/detector-status.ts";
import type { Store } from "../store/store.ts";
import { describeTraffic, objectionTo, UpstreamRule } from "./rule.ts";
import type { UpstreamStatus } from "./status.ts";

const MOST_ENDED = 1000;

/** Times are milliseconds since 1970 on this host's clock. */
const Announcement = v.object({
  rule: UpstreamRule,
  origin: v.picklist(["detector", "manual"]),
  incidentId: v.optional(v.string()),
  created: Time,
  expires: Time,
  /** When an operator ended it. The record stays so that its incident does not announce it again. */
  withdrawn: v.optional(Time),
});
/** A rule that routers are asked to apply for a while. */
export type Announcement = Shape<typeof Announcement>;

export const keyOf = ({ rule }: Pick<Announcement, "rule">): string => describeTraffic(rule);
export const isInForce = ({ withdrawn, expires }: Announcement): boolean =>
  withdrawn === undefined && expires > Date.now();

/** Oldest first, with those that have ended. */
export function readAnnouncements({ database }: Store, incidentId?: string): Announcement[] {
  const sql = `SELECT announcement FROM upstream WHERE json_valid(announcement) AND (?1 IS NULL OR incident_id = ?1)`;
  const rows = database.objects(sql, incidentId ?? null).filter((row) => v.is(Announcement, row));
  return rows.sort((a, b) => a.created - b.created);
}

export function saveAnnouncements({ database }: Store, announcements: readonly Announcement[]): void {
  for (const one of announcements) {
    const values = [one.incidentId ?? "", keyOf(one), one.withdrawn ?? one.expires, JSON.stringify(one)];
    database.run("INSERT OR REPLACE INTO upstream VALUES (?, ?, ?, ?)", ...values);
  }
  const nthLatest = `SELECT ends FROM upstream WHERE ends < ? ORDER BY ends DESC LIMIT 1 OFFSET ${MOST_ENDED}`;
  database.run(`DELETE FROM upstream WHERE ends <= (${nthLatest})`, Date.now());
}

/** Records the rules, all or none, or extends those that stand. The detector does not undo an operator's withdrawal. */
export function addAnnouncements(
  store: Store,
  rules: readonly UpstreamRule[],
  { origin, incidentId, expires }: Pick<Announcement, "origin" | "incidentId" | "expires">,
  { home, most }: Pick<UpstreamStatus, "home" | "most">,
): Announcement[] {
  const objection = rules.map((rule) => objectionTo(rule, home)).find(Boolean);
  if (objection) throw new InputError(objection);
  return store.database.transaction(() => {
    const known = readAnnouncements(store);
    const own = known.filter((other) => other.incidentId === incidentId);
    if (origin === "detector" && own.some(({ withdrawn }) => withdrawn !== undefined)) return [];
    const added = rules.map((rule): Announcement => {
      const existing = own.find((other) => isInForce(other) && keyOf(other) === keyOf({ rule }));
      if (existing && origin === "detector") return { ...existing, expires: Math.max(existing.expires, expires) };
      return { rule, origin, incidentId, created: existing?.created ?? Date.now(), expires };
    });
    if (new Set([...known.filter(isInForce), ...added].map(keyOf)).size > most) {
      throw new InputError(
        `that would pass the limit of ${countOf(most, "rule")}; withdraw one, or raise upstream-max`,
      );
    }
    saveAnnouncements(store, added);
    return added;
  });
}

/** What the detector that speaks BGP for this store last said, if one runs. */
export function runningSpeaker(store: Store): (UpstreamStatus & { pid: number }) | undefined {
  const status = store.statuses().find((one) => one.upstream && isDetectorRunning(one));
  return status?.upstream && { ...status.upstream, pid: status.pid };
}
