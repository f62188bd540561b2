import { Network } from "../../core/address.ts";
import { InputError } from "../../core/errors.ts";
import { MARKS } from "../report.ts";
import type { Value } from "../store/database.ts";
import { isDetectorRunning } from "../store/detector-status.ts";
import type { Store } from "../store/store.ts";
import { ROLES, type Side, spansOfName, spansOfRange, type TermSpan } from "../store/terms.ts";
import { type Choices, oneOf, parseChoices, parseCriterion, parseKind, parseMoment, parseName } from "./criteria.ts";

const STATES = ["open", "closed", "unfinished"] as const;
/** `unfinished` was never closed, since its detector went away. */
export type IncidentState = (typeof STATES)[number];

/** An incident must meet every criterion that is given. */
export interface IncidentSearch {
  /** Addresses or ranges, which match whatever they overlap. `address` is on either side. */
  readonly source?: Choices;
  readonly target?: Choices;
  readonly address?: Choices;
  /** A domain, with those above and under it, or with no dot a part of a name. */
  readonly name?: Choices;
  readonly kind?: Choices;
  /** `open`, `closed` or `unfinished`. */
  readonly state?: Choices;
  /** `false-alarm`, `attack` or `none`. */
  readonly mark?: Choices;
  /** Like `2h` or `2026-01-31 14:05`, or microseconds since 1970. Any part of the incident may lie between the two. */
  readonly since?: string | number;
  readonly until?: string | number;
  /** How many to give, latest first. All by default. */
  readonly limit?: number;
}

/** A piece of SQL over `incident_index`, with the values of its parameters. */
export interface Clause {
  readonly sql: string;
  readonly values: readonly Value[];
}

/** An incident whose run is not known, as in a fleet, is taken to be abandoned after this long without evidence. */
const LONGEST_QUIET_MS = 300_000;
/** With more matching terms than this, it is quicker to ask of each incident than to gather them. */
const MOST_GATHERED = 300_000;

const EVERY = { sql: "true", values: [] };

function join(word: "AND" | "OR", clauses: readonly Clause[]): Clause {
  if (clauses.length === 0) return { sql: `${word === "AND"}`, values: [] };
  return {
    sql: `(${clauses.map(({ sql }) => sql).join(` ${word} `)})`,
    values: clauses.flatMap(({ values }) => values),
  };
}

const anyOf = (clauses: readonly Clause[]): Clause => (clauses.length === 0 ? EVERY : join("OR", clauses));

/** Whether a detector that is still at work will close the incident. */
export function isWatched(store: Store): Clause {
  const running = store.statuses().filter(isDetectorRunning);
  const recent = running.length > 0 ? (Date.now() - LONGEST_QUIET_MS) * 1000 : Number.MAX_SAFE_INTEGER;
  return {
    sql: "iif(run IS NULL, end_time >= ?, run IN (SELECT value FROM json_each(?)))",
    values: [recent, JSON.stringify(running.flatMap(({ run }) => run ?? []))],
  };
}

function inState(store: Store, state: IncidentState): Clause {
  if (state === "closed") return { sql: "closed", values: [] };
  const { sql, values } = isWatched(store);
  return { sql: `(NOT closed AND ${state === "open" ? "" : "NOT "}${sql})`, values };
}

function hasTermIn({ database }: Store, spans: readonly TermSpan[]): Clause {
  const within = "incident_terms WHERE term BETWEEN value ->> 0 AND value ->> 1";
  const sizes = database.objects<number>(
    `SELECT (SELECT count(*) FROM (SELECT 1 FROM ${within} LIMIT ${MOST_GATHERED})) FROM json_each(?) ORDER BY key`,
    JSON.stringify(spans),
  );
  const used = spans.filter((_, at) => sizes[at] > 0);
  if (sizes.reduce((sum, size) => sum + size, 0) < MOST_GATHERED) {
    return {
      sql: `number IN (SELECT incident FROM json_each(?) CROSS JOIN ${within})`,
      values: [JSON.stringify(used)],
    };
  }
  const sql = "EXISTS (SELECT 1 FROM incident_terms WHERE incident = number AND term BETWEEN ? AND ?)";
  return join(
    "OR",
    used.map((values) => ({ sql, values })),
  );
}

function hasName(store: Store, name: string): Clause {
  if (name.includes(".")) return hasTermIn(store, spansOfName(name));
  const sql = `number IN (SELECT incident FROM incident_terms WHERE term GLOB '${ROLES.name}*' AND instr(substr(term, 2), ?))`;
  return { sql, values: [name] };
}

function inPeriod({ since, until }: IncidentSearch): Clause[] {
  const edge = (name: string, given: string | number | undefined, at: 0 | 1) =>
    typeof given === "string" ? parseCriterion(name, given, parseMoment)[at] : given;
  const [from, to] = [edge("since", since, 0), edge("until", until, 1)];
  if (from !== undefined && to !== undefined && from > to) throw new InputError("since is later than until; swap them");
  return [
    from === undefined ? EVERY : { sql: "end_time >= ?", values: [from] },
    to === undefined ? EVERY : { sql: "start_time <= ?", values: [to] },
  ];
}

/** The condition that the incidents of a search meet. Refuses a criterion that cannot be read. */
export function matching(store: Store, search: IncidentSearch): Clause {
  store.index.catchUp();
  const overlapping = (name: Side | "address", ...sides: Side[]): Clause => {
    const ranges = parseChoices(name, search[name], Network.parse);
    const spans = ranges.flatMap((range) => sides.flatMap((side) => spansOfRange(side, range)));
    return ranges.length === 0 ? EVERY : hasTermIn(store, spans);
  };
  const kinds = parseChoices("kind", search.kind, (text) => parseKind(text, store));
  const marks = parseChoices("mark", search.mark, oneOf([...MARKS, "none"]));
  return join("AND", [
    ...inPeriod(search),
    anyOf(kinds.map((kind) => ({ sql: "kind = ?", values: [kind] }))),
    anyOf(
      marks.map((mark) =>
        mark === "none" ? { sql: "mark IS NULL", values: [] } : { sql: "mark = ?", values: [mark] },
      ),
    ),
    anyOf(parseChoices("state", search.state, oneOf(STATES)).map((state) => inState(store, state))),
    anyOf(parseChoices("name", search.name, parseName).map((name) => hasName(store, name))),
    overlapping("source", "source"),
    overlapping("target", "target"),
    overlapping("address", "source", "target"),
  ]);
}
