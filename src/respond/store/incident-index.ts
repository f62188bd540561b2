import type { Incident } from "../../incidents/incident.ts";
import type { IncidentReport, Mark } from "../report.ts";
import type { Database } from "./database.ts";
import { isIntactReport } from "./intact.ts";
import { ROLES, rangeOfTerm, termsOf } from "./terms.ts";

/** Few enough that a running detector gets its turn at the store in between. */
const INDEXED_AT_ONCE = 500;

type Gathered = Pick<Incident, "id" | "kind" | "start" | "end"> & { readonly count: number };

/**
 * What searches read in place of the reports: a short row for each incident, and its terms. The terms gather over all
 * of an incident's reports, so a crowd is found by any of its sources, though one report names only a hundred.
 */
export class IncidentIndex {
  constructor(private readonly database: Database) {}

  /** Call within a transaction. */
  add(incident: Incident, run?: string): void {
    const { id, start, end, kind, state } = incident;
    this.database.run(
      `INSERT INTO incident_index (id, start_time, end_time, kind, closed, run) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT (id) DO UPDATE SET start_time = excluded.start_time, end_time = excluded.end_time,
         kind = excluded.kind, closed = excluded.closed, run = coalesce(excluded.run, run)`,
      ...[id, Math.floor(start), Math.floor(end), kind, Number(state === "closed"), run ?? null],
    );
    this.database.run(
      `INSERT INTO incident_terms SELECT (SELECT number FROM incident_index WHERE id = ?), value ->> 0, value ->> 1
       FROM json_each(?) WHERE true ON CONFLICT DO UPDATE SET culprit = 1 WHERE excluded.culprit > culprit`,
      ...[id, JSON.stringify(termsOf(incident))],
    );
  }

  /** Takes in the incidents that an earlier release stored. It waits for a search, so that no detector starts late. */
  catchUp(): void {
    const { database } = this;
    const batch = `FROM unindexed ORDER BY rowid LIMIT ${INDEXED_AT_ONCE}`;
    while (database.objects<number>("SELECT EXISTS (SELECT 1 FROM unindexed)")[0]) {
      database.transaction(() => {
        const sql = `SELECT report FROM incidents WHERE id IN (SELECT id ${batch}) AND json_valid(report)`;
        for (const report of database.objects<IncidentReport>(sql))
          if (isIntactReport(report)) this.add(report.incident);
        database.run(`DELETE FROM unindexed WHERE rowid IN (SELECT rowid ${batch})`);
      });
    }
  }

  markOf(id: string): Mark | undefined {
    return this.database.objects<Mark>("SELECT json_quote(mark) FROM incident_index WHERE id = ?", id)[0] ?? undefined;
  }

  setMark(id: string, mark?: Mark): void {
    this.database.run("UPDATE incident_index SET mark = ? WHERE id = ?", mark ?? null, id);
  }

  /** Every source that has taken part in it. */
  culpritsOf(id: string): string[] {
    return this.terms(id, "culprit").map(rangeOfTerm);
  }

  /** Every kind that it has been reported as. */
  kindsOf(id: string): string[] {
    return this.terms(id, `term GLOB '${ROLES.kind}*'`).map((term) => term.slice(1));
  }

  /** The kinds that stored incidents have been reported as, at one look-up each. */
  kinds(): string[] {
    this.catchUp();
    const next = (after: string): string => `(SELECT min(term) FROM incident_terms WHERE term > ${after})`;
    const ofKind = `kind GLOB '${ROLES.kind}*'`;
    return this.database.objects<string>(
      `WITH RECURSIVE kinds(kind) AS (SELECT ${next(`'${ROLES.kind}'`)} UNION SELECT ${next("kind")} FROM kinds WHERE ${ofKind})
       SELECT json_quote(substr(kind, 2)) FROM kinds WHERE ${ofKind}`,
    );
  }

  /** The incidents of a span but for `except`, gathered by the step in which they start. `id` and `kind` are of one of them. */
  gather(from: number, to: number, step: number, except: readonly string[]): Gathered[] {
    return this.database.objects(
      `SELECT json_object('id', id, 'kind', kind, 'start', first, 'end', last, 'count', count) FROM (
         SELECT max(number) AS one, min(start_time) AS first, max(end_time) AS last, count(*) AS count FROM incident_index
         WHERE end_time >= ?1 AND start_time <= ?2
           AND number NOT IN (SELECT number FROM incident_index WHERE id IN (SELECT value FROM json_each(?4)))
         GROUP BY CAST(max(start_time, ?1) / ?3 AS INTEGER))
       JOIN incident_index ON number = one`,
      ...[from, to, step, JSON.stringify(except)],
    );
  }

  private terms(id: string, condition: string): string[] {
    return this.database.objects<string[]>(
      `SELECT json_group_array(term) FROM incident_terms
       WHERE incident = (SELECT number FROM incident_index WHERE id = ?) AND ${condition}`,
      id,
    )[0];
  }
}
