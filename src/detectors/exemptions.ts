import { Network } from "../core/address.ts";
import { isThisServer } from "../incidents/direction.ts";
import { type Finding, type FoundSource, rateOf, weightOf } from "../incidents/finding.ts";
import type { DetectorSettings } from "./detector-settings.ts";

export const familyOf = ({ family, kind }: Pick<Finding, "family" | "kind">): string => family ?? kind;

export const mayBeOneHost = (a: Network, b: Network): boolean => a.overlaps(b) || isThisServer(a) || isThisServer(b);

/** What calibration has shown to be ordinary. It exempts the source that was recorded, and nobody else. */
export class Exemptions {
  private readonly bySource = new Map<string, { target: Network; mostPerSecond?: number }[]>();

  constructor(private readonly settings: DetectorSettings) {
    for (const { family, source = "", name = "", target, mostPerSecond } of settings.excuses) {
      const key = `${family} ${source} ${name}`;
      this.bySource.set(key, [...(this.bySource.get(key) ?? []), { target: Network.parse(target), mostPerSecond }]);
    }
  }

  /** The finding without the sources that are exempt, or nothing if they are all there is to it. */
  apply(finding: Finding): Finding | undefined {
    if (this.bySource.size === 0) return finding;
    const total = weightOf(finding);
    const exempt = finding.sources.filter((source) => this.covers(finding, source.address, source.weight));
    const others = finding.sources.filter((source) => !exempt.includes(source));
    if (others.some(({ takesPart }) => takesPart)) return { ...finding, sources: others };
    const rest = total - exempt.reduce((sum, { weight }) => sum + weight, 0);
    if ((exempt.length > 0 && rest <= total / 2) || this.covers(finding, "", rest)) return undefined;
    return { ...finding, sources: finding.sources.map((source): FoundSource => ({ ...source, takesPart: false })) };
  }

  /** The first release calibrated by kind and host, up to a size that only a window can measure. */
  leavesToWindows({ kind, score, target, sources }: Finding): boolean {
    const { thresholds, allowances } = this.settings;
    if (Object.hasOwn(thresholds, kind) && score < thresholds[kind]) return true;
    return allowances.some(
      (allowed) => allowed.kind === kind && allowed.host === (kind === "host-sweep" ? sources[0].address : `${target}`),
    );
  }

  private covers(finding: Finding, source: string, weight: number): boolean {
    const rate = rateOf(finding, weight) ?? 0;
    return (finding.names?.length ? finding.names : [""]).every((name) =>
      (this.bySource.get(`${familyOf(finding)} ${source} ${name}`) ?? []).some(
        ({ target, mostPerSecond = rate }) => mayBeOneHost(target, finding.target) && rate <= mostPerSecond,
      ),
    );
  }
}
