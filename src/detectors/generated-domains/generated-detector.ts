import { SECOND } from "../../core/time.ts";
import { NXDOMAIN } from "../../input/messages/dns-codes.ts";
import type { DnsLookup, Ends } from "../../input/messages/message.ts";
import { type Domain, domainOf, isUnvouched, plainName, Reputation } from "../compromise/domain.ts";
import { HostKey, HostRecords } from "../compromise/host-records.ts";
import { leavesLink, SeenToday } from "../compromise/lookups.ts";
import { RecordJudge } from "../compromise/record-judge.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import {
  type DomainFeatures,
  type DomainRecords,
  domainFeatures,
  LAYOUT,
  measureDomain,
  reasonsFor,
} from "./features.ts";

/** Before this many domains there is nothing to judge. */
const LEAST_DOMAINS = 20;
const EXAMPLES = 3;
/** Those of the block chains that malware uses. Any other unknown ending is a site's own search domain. */
const OTHER_ROOTS = /\.(?:bit|bazar|coin|emc|lib)$/;

interface Suspect {
  readonly ends: Ends;
  readonly failed: boolean;
  readonly examples: readonly string[];
}

function couldBeGenerated(domain: Domain, failed: boolean): boolean {
  if (!isUnvouched(domain) || !(domain.hasKnownEnding || OTHER_ROOTS.test(domain.name))) return false;
  // Content networks generate their customers' names, and other scripts are spelled in a code.
  return (failed || domain.reputation !== Reputation.hosted) && !domain.label.startsWith("xn--");
}

/** Keeps two records of each host's new domains: those that do not exist, and the rest, which a sinkhole may answer. */
export class GeneratedDetector implements Detector {
  readonly needs = ["dns"] as const;
  private readonly records: DomainRecords;
  /** By slot, its last few domains. */
  private readonly latest = new Map<number, string[]>();
  private readonly seen: SeenToday;
  private readonly judge: RecordJudge<Suspect, DomainFeatures>;
  private readonly key = new HostKey();

  constructor(context: DetectorContext) {
    const { history } = context;
    const records = history.keep("domains", new HostRecords(LAYOUT, history.sizes.domainHistory));
    this.records = records;
    this.seen = new SeenToday(history.sizes.seenNames);
    this.judge = new RecordJudge(context, records, {
      kind: "generated-domains",
      least: LEAST_DOMAINS,
      quiet: 6 * 3600 * SECOND,
      judgesRecentOnly: true,
      featuresOf: (slot, { failed }) => domainFeatures(records, slot, failed),
      accountOf: (slot, { examples }, row) => ({
        subject: "domains",
        service: "dns",
        names: examples.map(plainName),
        reasons: reasonsFor(row, records.recent(slot, "time"), examples),
      }),
    });
  }

  get judged(): number {
    return this.judge.model.judged;
  }

  observe(lookup: DnsLookup): void {
    // A domain that exists lacks most service records, such as _dmarc.
    if (!leavesLink(lookup) || lookup.query.includes("_")) return;
    const { records, key } = this;
    const { ends, time } = lookup;
    const domain = domainOf(lookup.query);
    const failed = lookup.result === NXDOMAIN;
    if (!couldBeGenerated(domain, failed) || !this.seen.isNew(lookup, domain.name)) return;
    const others = records.count(records.find(key.between(ends).about(0, Number(!failed)), time));
    const slot = records.admit(key.about(0, Number(failed)), time);
    if (slot < 0) return;
    const earlier = (records.count(slot) > 0 && this.latest.get(slot)) || [];
    const examples = [...earlier, domain.name].slice(-EXAMPLES);
    this.latest.set(slot, examples);
    records.push(slot, time, measureDomain(lookup, domain, failed, others));
    if (this.judge.isDue(slot)) this.judge.watch(slot, { ends, failed, examples });
  }

  advanceTo(): void {
    this.judge.judge();
  }
}
