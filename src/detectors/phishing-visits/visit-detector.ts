import { Network } from "../../core/address.ts";
import { BoundedMap } from "../../core/bounded-map.ts";
import { Recent } from "../../core/recent.ts";
import { SECOND } from "../../core/time.ts";
import type { Finding } from "../../incidents/finding.ts";
import { HostJudge, type HostVerdict } from "../../phish/host-judge.ts";
import { plainName } from "../compromise/domain.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import { isInternal, type Visit, visitedName } from "./visited-name.ts";

const MODEL_NAME = "phishing-hosts";
const REMEMBERED_NAMES = 50_000;
/** Names are judged together, which costs far less than one at a time. */
const MOST_WAITING = 512;
const QUIET = 600 * SECOND;
const SERIES = 60;
const HOW = { dns: "looked up", tls: "began a TLS connection to", http: "sent a request to" };
const DOMAIN_DOT = /(?<=[\p{L}\d])\.(?=[\p{L}\d])/gu;

type Destination = Pick<Finding, "target" | "protocol" | "targetPort" | "service">;

/** Reports a look-up, TLS hello or request for a name that the model is sure of. */
export class VisitDetector implements Detector {
  readonly needs = ["dns", "tls", "http"] as const;
  judged = 0;
  private judge?: HostJudge;
  /** Null for a name that is not flagged. */
  private readonly verdicts = new BoundedMap<string, HostVerdict | null>(REMEMBERED_NAMES);
  private waiting: { readonly visit: Visit; readonly name: string }[] = [];
  /** A look-up and the connections that follow it are one visit, so all are told against the server that came first. */
  private readonly firstAsked = new Recent<{ destination?: Destination }>(QUIET, () => ({}));

  constructor(private readonly context: DetectorContext) {}

  observe(visit: Visit): void {
    const name = this.context.onRow ? "" : visitedName(visit);
    if (name === "" || this.verdicts.get(name) === null) return;
    if (isInternal(visit)) this.verdicts.set(name, null);
    else if (this.waiting.push({ visit, name }) >= MOST_WAITING) this.advanceTo();
  }

  advanceTo(): void {
    if (this.waiting.length === 0) return;
    const { waiting, verdicts } = this;
    this.waiting = [];
    this.judge ??= HostJudge.bundled();
    const names = [...new Set(waiting.map(({ name }) => name))].filter((name) => !verdicts.has(name));
    const fresh = new Map(this.judge.judge(names).map((verdict) => [verdict.host, verdict]));
    for (const { visit, name } of waiting) {
      const verdict = fresh.get(name) ?? verdicts.get(name);
      if (verdict?.phishing) this.report(visit, verdict);
    }
    for (const [name, verdict] of fresh) verdicts.set(name, verdict.phishing ? verdict : null);
    this.judged += names.length;
  }

  finish(): void {
    this.advanceTo();
  }

  private report({ type, time, ends }: Visit, { host, score, reasons }: HostVerdict): void {
    const name = plainName(host);
    const first = this.firstAsked.get(`${ends.client} ${host}`, time);
    first.destination ??= {
      target: Network.parse(ends.server),
      protocol: ends.protocol,
      targetPort: ends.serverPort || undefined,
      service: type,
    };
    this.context.report({
      kind: "phishing-visit",
      model: MODEL_NAME,
      score,
      ...first.destination,
      names: [name],
      series: SERIES,
      start: time,
      end: time,
      quiet: QUIET,
      events: 1,
      conversations: 0,
      packets: 0,
      bytes: 0,
      sources: [{ address: ends.client, weight: 1, takesPart: true, provedHandshake: ends.proved }],
      sourceCount: 1,
      explain: () => ({
        reasons: [`it ${HOW[type]} ${name}`, ...reasons].map((reason) => reason.replace(DOMAIN_DOT, "[.]")),
      }),
    });
  }
}
