import { SECOND } from "../../core/time.ts";
import { type DnsLookup, type Ends, judgedAnswers } from "../../input/messages/message.ts";
import { siteIn } from "../../traffic/messages/site.ts";
import type { Observation } from "../../traffic/observation.ts";
import { type Domain, domainOf, isUnvouched, plainName, Reputation } from "../compromise/domain.ts";
import { HostKey, HostRecords } from "../compromise/host-records.ts";
import { leavesLink, SeenToday } from "../compromise/lookups.ts";
import { RecordJudge } from "../compromise/record-judge.ts";
import { Users } from "../compromise/users.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import { asksForData, isHousekeeping, measureExchange } from "./exchange.ts";
import { LAYOUT, reasonsFor, type TunnelFeatures, type TunnelRecords, tunnelFeatures } from "./features.ts";
import { LongQueries } from "./long-queries.ts";

const KIND = "dns-tunnel";
/** A host's tunnel is one incident, over however many domains and resolvers. */
const ONE_INCIDENT = { subject: "tunnel", service: "dns", quiet: 6 * 3600 * SECOND };
/** Before this many exchanges there is nothing to judge, unless one held a command. */
const LEAST_EXCHANGES = 10;
/** A tunnel straight to its own server needs no domain, and ends its names in data that no ending is as long as. */
const LONGEST_ENDING = 18;
const NO_DOMAIN: Domain = { name: "", hash: 0, label: "", reputation: Reputation.unfamiliar, hasKnownEnding: false };

interface Suspect {
  readonly ends: Ends;
  readonly domain: string;
}

/** Keeps a record of each host's exchanges with each domain that is not a popular one. */
export class TunnelDetector implements Detector {
  readonly needs = ["dns", "tls", "http", "conversation"] as const;
  private readonly records: TunnelRecords;
  private readonly users: Users;
  private readonly longQueries: LongQueries;
  private readonly seen: SeenToday;
  private readonly judge: RecordJudge<Suspect, TunnelFeatures>;
  private readonly key = new HostKey();

  constructor(private readonly context: DetectorContext) {
    const { history } = context;
    const { tunnelHistory: size, seenNames } = history.sizes;
    const records = history.keep("tunnels", new HostRecords(LAYOUT, size));
    this.records = records;
    this.users = history.keep("tunnel-users", new Users(records, size));
    this.longQueries = history.keep("long-queries", new LongQueries(size));
    this.seen = new SeenToday(seenNames);
    this.judge = new RecordJudge(context, records, {
      kind: KIND,
      least: 1,
      quiet: ONE_INCIDENT.quiet,
      featuresOf: (slot) => this.featuresOf(slot),
      accountOf: (slot, { domain }, row) => ({
        ...ONE_INCIDENT,
        names: domain === "" ? undefined : [plainName(domain)],
        reasons: reasonsFor(row, domain, records.secondsOf(slot)),
      }),
    });
  }

  get judged(): number {
    return this.judge.model.judged;
  }

  observe(observation: Observation): void {
    if (observation.type === "conversation") {
      const finding = this.longQueries.addConversation(observation);
      if (finding) this.context.report({ kind: KIND, ...ONE_INCIDENT, ...finding });
    } else if (observation.type === "dns") this.addLookup(observation);
    else if ((observation.type === "tls" || observation.type === "http") && this.records.size > 0)
      this.addTo("visits", observation, domainOf(siteIn(observation)));
  }

  advanceTo(): void {
    this.judge.judge();
  }

  private addLookup(lookup: DnsLookup): void {
    if (!leavesLink(lookup)) return;
    this.longQueries.addLookup(lookup);
    const { query, ends, time } = lookup;
    const domain = query.length - 1 - query.lastIndexOf(".") > LONGEST_ENDING ? NO_DOMAIN : domainOf(query);
    if (!isUnvouched(domain)) return;
    const labels = domain === NO_DOMAIN ? query : query.slice(0, -domain.name.length - 1);
    // The victim of a reflection gets many large answers to one question that it never asked.
    const forData = asksForData(lookup) && lookup.answers.length > 0 && !lookup.unasked;
    if (((labels === "" || labels === "www") && !forData) || isHousekeeping(lookup)) return;
    const isNewName = this.seen.isNew(lookup, query);
    const isNewAnswer = forData && this.seen.isNew(lookup, `${query} ${judgedAnswers(lookup).toSorted()}`);
    if (isNewName || isNewAnswer) this.addExchange(lookup, domain, labels, isNewName);
    else this.addTo("repeats", { ends, time }, domain);
  }

  private addExchange(lookup: DnsLookup, domain: Domain, labels: string, isNewName: boolean): void {
    const { ends, time } = lookup;
    const slot = this.records.admit(this.key.between(ends).about(domain.hash), time);
    if (slot < 0) return;
    const exchange = measureExchange(lookup, labels, isNewName);
    this.records.push(slot, time, exchange);
    this.users.count(slot, time);
    if ((exchange.command || this.records.count(slot) >= LEAST_EXCHANGES) && this.judge.isDue(slot))
      this.judge.watch(slot, { ends, domain: domain.name });
  }

  private addTo(note: "repeats" | "visits", { ends, time }: Pick<DnsLookup, "ends" | "time">, domain: Domain): void {
    if (!isUnvouched(domain)) return;
    const slot = this.records.find(this.key.between(ends).about(domain.hash), time);
    if (slot >= 0) this.records.setNote(slot, note, this.records.note(slot, note) + 1);
  }

  private featuresOf(slot: number): TunnelFeatures | undefined {
    const row = tunnelFeatures(this.records, slot);
    if (row.command_share > 0) return row;
    return row.exchanges < LEAST_EXCHANGES || this.users.isWidelyUsed(slot) ? undefined : row;
  }
}
