import * as v from "valibot";
import { Network } from "../../core/address.ts";
import { parseDuration } from "../../core/duration.ts";
import { InputError } from "../../core/errors.ts";
import { formatCount } from "../../core/format-count.ts";
import { listOf, MOST_SENTENCE_LENGTH, Range } from "../../incidents/fields.ts";
import { type Choices, parseChoices, parseCriterion, parseKind, parseName } from "../search/criteria.ts";
import type { Store } from "../store/store.ts";
import { type RuleScope, SCOPE_FIELDS } from "./rule-scope.ts";

/** Every update of an incident is tried against every rule. */
const MOST_RULES = 1000;
const MOST_VALUES = 100;
const LONGEST_SECONDS = 3650 * 86_400;

/** Keeps the incidents that it matches from every output and from the firewall. Times are milliseconds since 1970. */
export interface IgnoreRule extends RuleScope {
  readonly id: number;
  readonly reason: string;
  readonly created: number;
  /** Absent if it lasts until it is removed. */
  readonly expires?: number;
  /** How many incidents it has hidden, wholly or in part. */
  readonly hidden: number;
  readonly lastHidden?: number;
}

export interface NewRule extends Partial<Readonly<Record<keyof RuleScope, Choices>>> {
  /** How long it lasts, like `7d`. */
  readonly for?: string;
  readonly reason?: string;
}

const some = <Item extends v.GenericSchema>(item: Item) => v.optional(listOf(item, MOST_VALUES, 1));
/** A damaged rule silences nothing. */
const Intact = v.pipe(
  v.object({ source: some(Range), target: some(Range), kind: some(v.string()), name: some(v.string()) }),
  v.check((scope) => SCOPE_FIELDS.some((field) => scope[field])),
);

function selectRules({ database }: Store, condition: string, value: number | string): IgnoreRule[] {
  // The patch leaves out what is null.
  const rules = database.objects<IgnoreRule>(
    `SELECT json_patch(json_patch(json_object('id', id), scope), json_object('reason', reason, 'created', created,
       'expires', expires, 'hidden', hidden, 'lastHidden', last_hidden))
     FROM ignore_rules WHERE json_valid(scope) AND ${condition} ORDER BY id`,
    value,
  );
  return rules.filter((rule) => v.is(Intact, rule));
}

/** The rules in force, oldest first; with `all`, those that have expired too. */
export function ignoreRules(store: Store, { all = false } = {}): IgnoreRule[] {
  return selectRules(store, "(expires IS NULL OR expires > ?)", all ? 0 : Date.now());
}

/** Checks a rule. With no store, only Weir's own kinds are known. */
export function parseRule(rule: NewRule, store?: Store): { scope: RuleScope; seconds?: number } {
  const range = (text: string): string => `${Network.parse(text)}`;
  const readers = { source: range, target: range, kind: (text: string) => parseKind(text, store), name: parseName };
  const fields = SCOPE_FIELDS.map((field) => [field, parseChoices(field, rule[field], readers[field]).sort()] as const);
  const given = fields.filter(([, values]) => values.length > 0);
  if (given.length === 0)
    throw new InputError("that rule would silence everything; give a source, target, kind or name");
  if (given.some(([, values]) => values.length > MOST_VALUES)) {
    throw new InputError(`a rule takes up to ${MOST_VALUES} values of each sort; use ranges`);
  }
  if ((rule.reason?.length ?? 0) > MOST_SENTENCE_LENGTH) {
    throw new InputError(`reason: it is over ${formatCount(MOST_SENTENCE_LENGTH)} characters; shorten it`);
  }
  const seconds = rule.for === undefined ? undefined : parseCriterion("for", rule.for, parseDuration);
  if (seconds && seconds > LONGEST_SECONDS)
    throw new InputError("for: that is over ten years; leave it out for no end");
  return { scope: Object.fromEntries(given), seconds };
}

/** Running detectors take it up within a second. Adding a rule again sets its expiry anew and keeps its count. */
export function addIgnoreRule(store: Store, rule: NewRule): IgnoreRule {
  const { database } = store;
  const { scope, seconds } = parseRule(rule, store);
  const [key, reason, now] = [JSON.stringify(scope), rule.reason ?? null, Date.now()];
  const expires = seconds === undefined ? null : now + Math.round(seconds * 1000);
  return database.transaction(() => {
    const renew = "UPDATE ignore_rules SET reason = coalesce(?, reason), expires = ? WHERE scope = ?";
    const add = "INSERT INTO ignore_rules (scope, reason, created, expires) VALUES (?, ?, ?, ?)";
    if (database.run(renew, reason, expires, key) === 0) database.run(add, key, reason ?? "", now, expires);
    if (ignoreRules(store).length > MOST_RULES) {
      throw new InputError(`that would pass the limit of ${formatCount(MOST_RULES)} rules; remove some or use ranges`);
    }
    return selectRules(store, "scope = ?", key)[0];
  });
}

/** Removes all of them or none, and gives them. */
export function removeIgnoreRules(store: Store, ids: readonly (number | string)[] | "all"): IgnoreRule[] {
  return store.database.transaction(() => {
    const rules = ignoreRules(store, { all: true });
    const named = (id: number | string): IgnoreRule => {
      const rule = rules.find((rule) => `${rule.id}` === `${id}`);
      if (!rule) throw new InputError(`there is no rule "${id}"; weir ignore list gives their numbers`);
      return rule;
    };
    const removed = ids === "all" ? rules : [...new Set(ids.map(named))];
    for (const { id } of removed) store.database.run("DELETE FROM ignore_rules WHERE id = ?", id);
    return removed;
  });
}

/** Adds to the rules' counts, by id. */
export function countHidden({ database }: Store, counts: ReadonlyMap<number, number>): void {
  const sql = "UPDATE ignore_rules SET hidden = hidden + ?, last_hidden = ? WHERE id = ?";
  database.transaction(() => {
    for (const [id, count] of counts) database.run(sql, count, Date.now(), id);
  });
}
