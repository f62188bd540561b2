import { isIpv4 } from "../../core/address.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import { compareAddresses, type FlowIdentity } from "./identity.ts";

/** The label of a row that no rule matches. */
const DEFAULT_LABEL = "BENIGN";
const BOUNDS_PER_RULE = 6;
const WORD = 2 ** 32;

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

/** Apart from its time. */
function matches(rule: LabelRule, flow: FlowIdentity): boolean {
  if (!hasNumber(rule.protocols, flow.protocol)) return false;
  return matchesEnds(rule, flow, false) || (rule.eitherDirection && matchesEnds(rule, flow, true));
}

/** An address as one number, in the order of its family: all of IPv4, below zero, or about the first half of IPv6. */
function roughAddress(words: Int32Array, at: number): number {
  return isIpv4(words, at) ? (words[at + 3] >>> 0) - WORD : (words[at] >>> 0) * WORD + (words[at + 1] >>> 0);
}

function roughSpan(spans: readonly Span<Int32Array>[]): Span<number> {
  const ends = Float64Array.from(spans.flat(), (words) => roughAddress(words, 0)).sort();
  return ends.length === 0 ? [-Infinity, Infinity] : [ends[0], ends[ends.length - 1]];
}

function isWithin(bounds: Float64Array, at: number, value: number): boolean {
  return bounds[at] <= value && value <= bounds[at + 1];
}

/** Gives each flow the label of the first rule that matches it. */
export class Labeller {
  /** Rows for each rule, then the rows that no rule matched. */
  readonly counts: number[];
  /** For each rule: the spans of its time, its sources and its destinations. They rule out most flows at little cost. */
  private readonly bounds: Float64Array;

  constructor(readonly rules: readonly LabelRule[]) {
    this.counts = new Array(rules.length + 1).fill(0);
    this.bounds = Float64Array.from(
      rules.flatMap(({ time, sources, destinations }) => [...time, ...roughSpan(sources), ...roughSpan(destinations)]),
    );
  }

  labelOf(flow: FlowIdentity): string {
    const rule = this.firstMatch(flow);
    this.counts[rule]++;
    return rule < this.rules.length ? this.rules[rule].label : DEFAULT_LABEL;
  }

  rowsByLabel(): Record<string, number> {
    const rows = new Map<string, number>();
    for (const [at, count] of this.counts.entries()) {
      const label = this.rules[at]?.label ?? DEFAULT_LABEL;
      rows.set(label, (rows.get(label) ?? 0) + count);
    }
    return Object.fromEntries(rows);
  }

  private firstMatch(flow: FlowIdentity): number {
    const { bounds, rules } = this;
    const { start, end } = flow;
    const source = roughAddress(flow.addresses, SOURCE);
    const destination = roughAddress(flow.addresses, DESTINATION);
    for (let rule = 0, at = 0; rule < rules.length; rule++, at += BOUNDS_PER_RULE) {
      if (end < bounds[at] || start > bounds[at + 1]) continue;
      const near =
        (isWithin(bounds, at + 2, source) && isWithin(bounds, at + 4, destination)) ||
        (isWithin(bounds, at + 2, destination) && isWithin(bounds, at + 4, source));
      if (near && matches(rules[rule], flow)) return rule;
    }
    return rules.length;
  }
}
