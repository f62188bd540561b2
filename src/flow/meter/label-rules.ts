import { DESTINATION, SOURCE } from "../../capture/packet.ts";
import { isIpv4 } from "../../core/address.ts";
import { compareAddresses, type FlowIdentity } from "./identity.ts";

/** The label of a row that no rule matches. */
export const DEFAULT_LABEL = "BENIGN";

/** Both ends are included. */
export type Span<Value> = readonly [first: Value, last: Value];

/** An empty list matches anything. */
export interface LabelRule {
  readonly label: string;
  /** Where the rule was written, for messages. */
  readonly place: string;
  readonly sources: readonly Span<Int32Array>[];
  readonly destinations: readonly Span<Int32Array>[];
  readonly sourcePorts: readonly Span<number>[];
  readonly destinationPorts: readonly Span<number>[];
  readonly protocols: readonly Span<number>[];
  /** Microseconds since 1970. */
  readonly time: Span<number>;
  readonly eitherDirection: boolean;
}

function hasNumber(spans: readonly Span<number>[], value: number): boolean {
  return spans.length === 0 || spans.some((span) => span[0] <= value && value <= span[1]);
}

/** IPv4 is stored inside IPv6's numbers, but `::/0` means IPv6 alone. */
function spansAddress([first, last]: Span<Int32Array>, words: Int32Array, at: number): boolean {
  return (
    compareAddresses(first, 0, words, at) <= 0 &&
    compareAddresses(words, at, last, 0) <= 0 &&
    isIpv4(first) === isIpv4(words, at)
  );
}

function hasAddress(spans: readonly Span<Int32Array>[], words: Int32Array, at: number): boolean {
  return spans.length === 0 || spans.some((span) => spansAddress(span, words, at));
}

function matchesEnds(rule: LabelRule, flow: FlowIdentity, reversed: boolean): boolean {
  return (
    hasAddress(rule.sources, flow.addresses, reversed ? DESTINATION : SOURCE) &&
    hasAddress(rule.destinations, flow.addresses, reversed ? SOURCE : DESTINATION) &&
    hasNumber(rule.sourcePorts, reversed ? flow.destinationPort : flow.sourcePort) &&
    hasNumber(rule.destinationPorts, reversed ? flow.sourcePort : flow.destinationPort)
  );
}

function matches(rule: LabelRule, flow: FlowIdentity): boolean {
  if (flow.end < rule.time[0] || flow.start > rule.time[1] || !hasNumber(rule.protocols, flow.protocol)) return false;
  return matchesEnds(rule, flow, false) || (rule.eitherDirection && matchesEnds(rule, flow, true));
}

/** Gives each flow the label of the first rule that matches it. */
export class Labeller {
  /** Rows for each rule, then the rows that no rule matched. */
  readonly counts: number[];

  constructor(readonly rules: readonly LabelRule[]) {
    this.counts = new Array(rules.length + 1).fill(0);
  }

  readonly labelOf = (flow: FlowIdentity): string => {
    let at = 0;
    while (at < this.rules.length && !matches(this.rules[at], flow)) at++;
    this.counts[at]++;
    return at < this.rules.length ? this.rules[at].label : DEFAULT_LABEL;
  };

  /** Takes in the counts of a labeller with the same rules. */
  addCounts(counts: readonly number[]): void {
    for (const [at, count] of counts.entries()) this.counts[at] += count;
  }

  rowsByLabel(): Record<string, number> {
    const rows = new Map<string, number>();
    for (const [at, count] of this.counts.entries()) {
      const label = this.rules[at]?.label ?? DEFAULT_LABEL;
      rows.set(label, (rows.get(label) ?? 0) + count);
    }
    return Object.fromEntries(rows);
  }
}
