import { Network } from "../../core/address.ts";
import type { Incident, IncidentSource } from "../../incidents/incident.ts";
import { MOST_ATTACKED } from "../../incidents/schema.ts";
import { THIS_SERVER } from "../../input/messages/message.ts";
import { describeAttack } from "../describe.ts";
import type { PlacedBlock } from "../report.ts";
import { type Block, keyOf } from "./block.ts";
import type { BlockRequest, Enforcer } from "./enforcer.ts";
import { offenceAt } from "./offences.ts";
import type { BlockPolicy, Outcome, Verdict } from "./policy.ts";
import { type BlockRules, blockTimes, scopeOf } from "./rules.ts";
import { PROTOCOL_NUMBERS, type Service } from "./service.ts";

/** Attempts that were under way when a block began are still logged for this long. */
const LOG_GRACE_MS = 10_000;
/** Dovecot, which also checks Postfix's passwords, holds a refusal back for a quarter of a minute and logs it afterwards. */
const MAIL_LOG_GRACE_MS = 60_000;
const MAIL_SERVICES = ["imap", "pop3", "smtp", "sieve"];
const GETS_THROUGH = "the log shows it getting past a block on the whole host, so it comes by another way";

/** The host whose firewall takes the blocks. */
export interface BlockedHost {
  /** For each range, the ports of a service that is known only from its log; none if they cannot be told. */
  findLogged(service: string, ranges: readonly string[]): Promise<Service[][]>;
  /** Gives a function that says what a service amounts to there now. */
  localiser(): (service: Service, range: string) => Service;
}

/** Undefined stands for the whole host. */
type Scope = Service | undefined;
const WHOLE_HOST: Scope[] = [undefined];

/** In milliseconds, and never in the future. */
const evidenceOf = ({ lastSeen }: IncidentSource, { end }: Incident): number =>
  Math.min(Math.ceil((lastSeen ?? end) / 1000), Date.now());

/** What the source's packets show it attacking. A source that does not say attacked what its incident names. */
function attackedBy({ attacked, lastLogged }: IncidentSource, { target, protocol, targetPort }: Incident): Scope[] {
  const named = lastLogged === undefined && target !== THIS_SERVER ? [{ target, protocol, port: targetPort }] : [];
  if ((attacked?.length ?? 0) >= MOST_ATTACKED) return WHOLE_HOST;
  return (attacked ?? named).map(({ target, protocol: number, port }) => {
    const protocol = (["tcp", "udp"] as const).find((name) => PROTOCOL_NUMBERS[name] === number);
    return protocol && port ? { protocol, port, target } : undefined;
  });
}

const isLogged = ({ attacked, lastLogged }: IncidentSource, { target }: Incident): boolean =>
  lastLogged !== undefined || (attacked === undefined && target === THIS_SERVER);

/** Whether the server has gone on logging the source in spite of all these blocks. */
function getsPast({ lastLogged = 0 }: IncidentSource, { service = "" }: Incident, blocks: readonly Block[]): boolean {
  const grace = MAIL_SERVICES.includes(service) ? MAIL_LOG_GRACE_MS : LOG_GRACE_MS;
  return blocks.length > 0 && blocks.every(({ created }) => lastLogged / 1000 > created + grace);
}

/** Turns the policy's verdicts into blocks: from what, and until when. */
export class Blocker {
  constructor(
    private readonly enforcer: Enforcer,
    private readonly rules: BlockRules,
    private readonly host: BlockedHost,
  ) {}

  hasBlocked(range: string): boolean {
    return this.enforcer.blocksOn(range).length > 0;
  }

  /** The policy's view of the blocks so far, with those of other processes. */
  async standingIn(incident: Incident): Promise<BlockPolicy["standing"]> {
    await this.enforcer.tryToReconcile();
    return (range, incidentId, source) => {
      if (this.enforcer.isBarredByRemoval(range, incidentId, evidenceOf(source, incident))) return "lifted";
      // A log that names a source in spite of its block shows that the block does not hold it, as behind a proxy.
      if (source.doubt !== undefined && isLogged(source, incident)) return undefined;
      return this.holding(range, source, incident).length > 0 ? "blocked" : undefined;
    };
  }

  /** Gives what became of each source, and whether the firewall has it all. */
  async block(incident: Incident, verdicts: readonly Verdict[]): Promise<{ outcomes: Outcome[]; taken: boolean }> {
    const secondsFor = blockTimes(this.rules, incident.kind);
    const wanted = verdicts.filter(({ spared }) => spared === undefined);
    const offences = this.countOffences(incident, wanted);
    const endOf = ({ source }: Verdict, count = 1): number => evidenceOf(source, incident) + 1000 * secondsFor(count);
    const due = wanted.filter((verdict) => !verdict.onlyExtends && endOf(verdict, offences.get(verdict)) > Date.now());
    const scopes = await this.scopesOf(incident, due);
    const requests: BlockRequest[] = [];
    const outcomes = verdicts.map((verdict): Outcome => {
      const { source, range, spared, onlyExtends } = verdict;
      if (spared !== undefined) return verdict;
      const reason = `${describeAttack(incident)}${source.grounds === undefined ? "" : `: ${source.grounds}`}`;
      const fields = { address: range, origin: "detector", reason, incidentId: incident.id };
      const blocks = onlyExtends
        ? this.holding(range, source, incident)
        : (scopes.get(verdict) ?? []).map((service) => ({ ...fields, service, offences: offences.get(verdict) }));
      requests.push(...blocks.map((block) => ({ ...block, expires: endOf(verdict, block.offences) })));
      const whole = this.enforcer.blocksOn(range).filter(({ service }) => !service);
      if (getsPast(source, incident, whole)) return { ...verdict, spared: GETS_THROUGH };
      const placed = blocks.map(
        ({ service, offences = 1 }): PlacedBlock => ({
          address: range,
          service,
          offences,
          seconds: secondsFor(offences),
        }),
      );
      return placed.length > 0 ? { ...verdict, placed } : { ...verdict, lapsed: true };
    });
    return { outcomes, taken: await this.enforcer.block(requests) };
  }

  /** The range's blocks in force that keep it from what it attacks in this incident. */
  private holding(range: string, source: IncidentSource, incident: Incident): Block[] {
    const blocks = this.enforcer.blocksOn(range);
    const attacked = blocks.length > 0 ? attackedBy(source, incident) : [];
    const keepsFrom = ({ protocol, port, target = THIS_SERVER }: Service, scope: Scope): boolean =>
      scope?.protocol === protocol &&
      scope.port === port &&
      (target === THIS_SERVER || Network.parse(target).overlaps(Network.parse(scope.target ?? target)));
    return blocks.filter(
      ({ service, incidentId }) =>
        !service || incidentId === incident.id || attacked.some((scope) => keepsFrom(service, scope)),
    );
  }

  /** The store is asked only about ranges that have no block of the detector's in force. */
  private countOffences(incident: Incident, verdicts: readonly Verdict[]): Map<Verdict, number> {
    const { enforcer } = this;
    const free = verdicts.filter(({ range }) => !enforcer.blocksOn(range).some(({ offences }) => offences));
    const records = enforcer.recordsOf(free.map(({ range }) => range));
    const count = ({ source, range }: Verdict): number =>
      offenceAt(evidenceOf(source, incident), records.get(range) ?? enforcer.blocksOn(range));
    return new Map(verdicts.map((verdict) => [verdict, count(verdict)]));
  }

  private async scopesOf(incident: Incident, verdicts: readonly Verdict[]): Promise<Map<Verdict, Scope[]>> {
    if (verdicts.length === 0 || scopeOf(this.rules, incident.kind) === "host") {
      return new Map(verdicts.map((verdict) => [verdict, WHOLE_HOST]));
    }
    const logged = await this.loggedScopes(
      incident,
      verdicts.filter(({ source }) => isLogged(source, incident)),
    );
    const localise = this.host.localiser();
    const scopesFor = (verdict: Verdict): Scope[] => {
      const { source, range } = verdict;
      const scopes = [...attackedBy(source, incident), ...(logged.get(verdict) ?? [])];
      const services = scopes.flatMap((scope) => (scope ? localise(scope, range) : []));
      if (services.length < scopes.length || services.length === 0) return WHOLE_HOST;
      return [...new Map(services.map((service) => [keyOf({ address: range, service }), service])).values()];
    };
    return new Map(verdicts.map((verdict) => [verdict, scopesFor(verdict)]));
  }

  /** The ports are looked up once for each block. If the log shows that they were wrong, the whole host takes their place. */
  private async loggedScopes(incident: Incident, verdicts: readonly Verdict[]): Promise<Map<Verdict, Scope[]>> {
    const scopes = new Map<Verdict, Scope[]>();
    for (const verdict of verdicts) {
      const own = this.enforcer.blocksOn(verdict.range).filter(({ incidentId }) => incidentId === incident.id);
      if (own.length > 0)
        scopes.set(verdict, getsPast(verdict.source, incident, own) ? WHOLE_HOST : own.map((b) => b.service));
    }
    const fresh = verdicts.filter((verdict) => !scopes.has(verdict));
    const ranges = fresh.map(({ range }) => range);
    // Only a web server's log names no service.
    const found = fresh.length > 0 ? await this.host.findLogged(incident.service ?? "http", ranges) : [];
    for (const [at, verdict] of fresh.entries()) scopes.set(verdict, found[at]?.length ? found[at] : WHOLE_HOST);
    return scopes;
  }
}
