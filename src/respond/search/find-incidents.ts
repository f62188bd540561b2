import { InputError } from "../../core/errors.ts";
import type { IncidentReport, Mark } from "../report.ts";
import { isIntactReport } from "../store/intact.ts";
import type { Store } from "../store/store.ts";
import { type IncidentSearch, type IncidentState, isWatched, matching } from "./query.ts";

const READ_AT_ONCE = 500;
const SHORTEST_ID = 4;

/** An incident's latest report, with its mark, and where it stands now. */
export interface FoundIncident extends IncidentReport {
  readonly state: IncidentState;
}

/** Reads a few at a time, so that a whole store takes little memory. A damaged record is left out. */
function* read(store: Store, numbers: readonly number[]): Generator<FoundIncident> {
  const watched = isWatched(store);
  for (let at = 0; at < numbers.length; at += READ_AT_ONCE) {
    const rows = store.database.objects<[IncidentReport, IncidentState, Mark | null]>(
      `SELECT '[' || report || ',' || json_quote(iif(closed, 'closed', iif(${watched.sql}, 'open', 'unfinished')))
         || ',' || json_quote(mark) || ']'
       FROM json_each(?) AS wanted CROSS JOIN incident_index ON number = wanted.value
       CROSS JOIN (SELECT id AS stored, report FROM incidents) ON stored = incident_index.id
       WHERE json_valid(report) ORDER BY wanted.key`,
      ...[...watched.values, JSON.stringify(numbers.slice(at, at + READ_AT_ONCE))],
    );
    for (const [report, state, mark] of rows)
      if (isIntactReport(report)) yield { ...report, state, ...(mark && { mark }) };
  }
}

/** Like `findIncidents`, but each is read only when it is wanted. */
export function searchIncidents(
  store: Store,
  search: IncidentSearch,
): { incidents: Iterable<FoundIncident>; count: number } {
  const { limit = Number.POSITIVE_INFINITY } = search;
  if (!(limit >= 0)) throw new InputError("limit must be a number from 0 up");
  const { sql, values } = matching(store, search);
  const [numbers] = store.database.objects<number[]>(
    `SELECT json_group_array(number) FROM (SELECT number FROM incident_index WHERE ${sql} ORDER BY start_time DESC)`,
    ...values,
  );
  return { incidents: read(store, numbers.slice(0, limit)), count: numbers.length };
}

/** Searches the whole store. Gives the latest by their start, and how many match in all. */
export function findIncidents(
  store: Store,
  search: IncidentSearch = {},
): { incidents: FoundIncident[]; count: number } {
  const { incidents, count } = searchIncidents(store, search);
  return { incidents: [...incidents], count };
}

/** Those of these ids that the store holds. */
export function incidentsWithIds(store: Store, ids: readonly string[]): FoundIncident[] {
  store.index.catchUp();
  const sql = "SELECT number FROM incident_index WHERE id IN (SELECT value FROM json_each(?))";
  return [...read(store, store.database.objects<number>(sql, JSON.stringify(ids)))];
}

/** Takes an id, or as much of its start as tells it from the others. */
export function getIncident(store: Store, id: string): FoundIncident {
  store.index.catchUp();
  const text = id.trim();
  const starting = (start: string, end: string): number[] =>
    store.database.objects("SELECT number FROM incident_index WHERE id BETWEEN ? AND ? LIMIT 2", start, end);
  const exact = starting(text, text);
  const numbers =
    exact.length > 0 || text.length < SHORTEST_ID ? exact : starting(text.toLowerCase(), `${text.toLowerCase()}~`);
  if (numbers.length > 1) throw new InputError(`several incidents start with ${text}; give more of the id`);
  const [found] = read(store, numbers);
  if (!found) throw new InputError(`${store.database.path} holds no incident "${text}"; see weir incidents list`);
  return found;
}
