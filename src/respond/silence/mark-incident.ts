import type { Block } from "../blocking/block.ts";
import { MARKS, type Mark } from "../report.ts";
import { oneOf, parseCriterion } from "../search/criteria.ts";
import { getIncident } from "../search/find-incidents.ts";
import type { Store } from "../store/store.ts";
import { withdrawUpstream } from "../upstream/manage-upstream.ts";
import { narrowestRule } from "./narrowest-rule.ts";
import type { RuleScope } from "./rule-scope.ts";

export interface Marking {
  readonly id: string;
  readonly mark: Mark | "none";
  /** A false alarm's blocks that had time left. `enforceBlocks` or a running detector takes them off the firewall. */
  readonly lifted: readonly Block[];
  /** For a false alarm, the narrowest rule that would have hidden it. It is only offered. */
  readonly rule?: RuleScope;
}

/** Records an operator's verdict, or with `none` takes it back. A marked incident outlasts the store's retention. */
export function markIncident(store: Store, id: string, verdict: Mark | "none"): Marking {
  const mark = parseCriterion("mark", verdict, oneOf([...MARKS, "none"] as const));
  const { incident } = getIncident(store, id);
  // First, so that a running detector puts no block in place of those that are lifted.
  store.index.setMark(incident.id, mark === "none" ? undefined : mark);
  if (mark !== "false-alarm") return { id: incident.id, mark, lifted: [] };
  withdrawUpstream(store, [incident.id]);
  const now = Date.now();
  // Those lifted before count too, since that may not have reached the firewall.
  const blocks = store.blocksFrom(incident.id).filter(({ expires }) => expires > now);
  const lifted = blocks.map((block) => ({ ...block, lifted: block.lifted ?? now }));
  if (lifted.length > 0) store.saveBlocks(lifted);
  return { id: incident.id, mark, lifted, rule: narrowestRule(store, incident) };
}
