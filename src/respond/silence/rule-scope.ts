import { Network } from "../../core/address.ts";
import { shellWord } from "../../core/shell-word.ts";
import { kindOf } from "../../detectors/list.ts";
import type { Incident, IncidentSource } from "../../incidents/incident.ts";
import { coveringNames } from "../../incidents/names.ts";
import { plainName } from "../store/terms.ts";

export const SCOPE_FIELDS = ["source", "target", "kind", "name"] as const;

/** What a rule silences. Each field that is present must match, by any of its values. */
export type RuleScope = { readonly [Field in (typeof SCOPE_FIELDS)[number]]?: readonly string[] };

/** As the flags of `weir ignore add`. */
export function scopeFlags(scope: RuleScope): string {
  return SCOPE_FIELDS.flatMap((field) => (scope[field] ? `--${field} ${shellWord(scope[field].join(","))}` : [])).join(
    " ",
  );
}

/** A scope that is ready to be tried on incidents. */
export class ScopeMatcher {
  private readonly sources?: Network[];
  private readonly targets?: Network[];

  constructor(private readonly scope: RuleScope) {
    this.sources = scope.source?.map(Network.parse);
    this.targets = scope.target?.map(Network.parse);
  }

  /** The sources that it silences. It must cover all of the target, so a rule for one host hides no sweep of many. */
  silenced(incident: Incident): readonly IncidentSource[] {
    const { kind, target, sources } = incident;
    const covers = (ranges: Network[], text: string): boolean => {
      const other = Network.parse(text);
      return ranges.some((range) => range.covers(other));
    };
    const { scope, sources: ranges, targets } = this;
    const isNamed = (name: string) => scope.name?.some((domain) => `.${plainName(name)}`.endsWith(`.${domain}`));
    if (scope.kind && !scope.kind.includes(kind)) return [];
    const names = scope.name ? coveringNames(incident) : [];
    if (scope.name && !(names.length > 0 && names.every(isNamed))) return [];
    if (targets && !covers(targets, target)) return [];
    return ranges ? sources.filter(({ address }) => covers(ranges, address)) : sources;
  }
}

/** Whether nothing worth a report is left of an incident without these sources. */
export function isAllOf({ kind, sources }: Incident, silenced: ReadonlySet<IncidentSource>): boolean {
  const others = sources.filter((source) => !silenced.has(source));
  if (others.length === 0) return true;
  if (silenced.size === 0 || others.some(({ takesPart }) => takesPart)) return false;
  // A flood's forged sources never take part one by one, and must not pass under the cover of one that is silenced.
  const mayBeForged = kindOf(kind)?.match !== undefined || !sources.some(({ takesPart }) => takesPart);
  return !mayBeForged || [...silenced].reduce((sum, { share }) => sum + share, 0) >= 0.5;
}
