import { formatCount } from "../../core/format-count.ts";
import { formatDuration } from "../../core/time.ts";
import type { IgnoreRule } from "../../respond/silence/ignore-rules.ts";
import { SCOPE_FIELDS } from "../../respond/silence/rule-scope.ts";
import { formatColumns } from "./columns.ts";
import { clockTime, isoTime } from "./times.ts";

export function ruleAsJson(rule: IgnoreRule) {
  const { created, expires, lastHidden } = rule;
  return {
    ...rule,
    created: isoTime(created),
    expires: expires && isoTime(expires),
    lastHidden: lastHidden && isoTime(lastHidden),
  };
}

function timeLeft({ expires }: IgnoreRule): string {
  if (expires === undefined) return "no end";
  return expires > Date.now() ? formatDuration((expires - Date.now()) / 1000) : "expired";
}

export function formatRules(rules: readonly IgnoreRule[]): string {
  const fields = SCOPE_FIELDS.filter((field) => field !== "name" || rules.some(({ name }) => name));
  const heading = ["RULE", ...fields.map((field) => field.toUpperCase()), "LEFT", "HID", "LAST (UTC)", "REASON"];
  const rows = rules.map((rule) => [
    `${rule.id}`,
    ...fields.map((field) => rule[field]?.join(",") ?? "any"),
    timeLeft(rule),
    formatCount(rule.hidden),
    rule.lastHidden === undefined ? "never" : clockTime(rule.lastHidden),
    rule.reason,
  ]);
  return formatColumns([heading, ...rows]);
}
