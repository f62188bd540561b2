import { Recent } from "../../core/recent.ts";
import { SECOND } from "../../core/time.ts";
import type { Observation } from "../../traffic/observation.ts";
import { plainName } from "../compromise/domain.ts";
import { HostRecords, RecordMark } from "../compromise/host-records.ts";
import { type Account, RecordJudge } from "../compromise/record-judge.ts";
import { Users } from "../compromise/users.ts";
import type { Detector, DetectorContext } from "../detector.ts";
import { CheckIn } from "./check-ins.ts";
import {
  type BeaconFeatures,
  beaconFeatures,
  type CheckInRecords,
  type Destination,
  LAYOUT,
  reasonsFor,
} from "./features.ts";

/** With less than this there is nothing to judge. */
const LEAST = { checkIns: 12, seconds: 240, steadyShare: 0.5 };
/** A connection, its hello and its requests are one check-in. */
const ONE_CHECK_IN = 1.5 * SECOND;
/** An implant may sleep through a night or a weekend. */
const QUIET = LAYOUT.silenceSeconds * SECOND;
/** A peer-to-peer bot has dozens of destinations, so a host's further ones share one incident. */
const MOST_SEPARATE = 3;

/** Keeps the times of each host's latest contacts with each destination that is not a popular one. */
export class BeaconDetector implements Detector {
  readonly needs = ["conversation", "dns", "tls", "http"] as const;
  private readonly records: CheckInRecords;
  private readonly users: Users;
  private readonly checkIn: CheckIn;
  private readonly judge: RecordJudge<Destination, BeaconFeatures>;
  private readonly beaconsOfHost = new Recent(QUIET, () => ({ count: 0 }));

  constructor(context: DetectorContext) {
    const { history } = context;
    this.records = history.keep("check-ins", new HostRecords(LAYOUT, history.sizes.beaconHistory));
    this.users = history.keep("check-in-users", new Users(this.records, history.sizes.beaconHistory));
    this.checkIn = new CheckIn(history.sizes);
    this.judge = new RecordJudge(context, this.records, {
      kind: "beacon",
      least: LEAST.checkIns,
      quiet: QUIET,
      featuresOf: (slot, destination) => this.featuresOf(slot, destination),
      accountOf: (slot, destination, row) => this.accountOf(slot, destination, row),
    });
  }

  get judged(): number {
    return this.judge.model.judged;
  }

  observe(observation: Observation): void {
    if (!this.read(observation)) return;
    const { records, checkIn } = this;
    const slot = records.admit(checkIn.key, checkIn.time);
    if (slot < 0) return;
    if (checkIn.unnamed) records.setNote(slot, "unnamed", 1);
    if (records.hasEventNear(slot, checkIn.time, ONE_CHECK_IN)) return;
    records.push(slot, checkIn.time, checkIn);
    this.users.count(slot, checkIn.time);
    if (this.judge.isDue(slot) && records.secondsOf(slot) >= LEAST.seconds) this.judge.watch(slot, checkIn.destination);
  }

  advanceTo(): void {
    this.judge.judge();
  }

  private read(observation: Observation): boolean {
    if (observation.type === "conversation") return this.checkIn.readConversation(observation);
    if (observation.type === "dns") return this.checkIn.readLookup(observation);
    return (observation.type === "tls" || observation.type === "http") && this.checkIn.readVisit(observation);
  }

  private featuresOf(slot: number, destination: Destination): BeaconFeatures | undefined {
    if (this.users.isWidelyUsed(slot)) return undefined;
    const row = beaconFeatures(this.records, slot, destination);
    return row.check_ins >= LEAST.checkIns && row.steady_share >= LEAST.steadyShare ? row : undefined;
  }

  private accountOf(slot: number, destination: Destination, row: BeaconFeatures): Account {
    const { records } = this;
    const { ends, domain } = destination;
    const beacons = this.beaconsOfHost.get(ends.client, records.mark(slot, RecordMark.last));
    if (records.note(slot, "rank") === 0) records.setNote(slot, "rank", ++beacons.count);
    const isFurther = records.note(slot, "rank") > MOST_SEPARATE;
    const further = `it checks in with ${beacons.count} destinations, and this incident holds all but the first ${MOST_SEPARATE}`;
    return {
      subject: isFurther ? "further destinations" : domain ? `${domain.hash}` : ends.server,
      names: domain ? [plainName(domain.name)] : isFurther ? [ends.server] : undefined,
      reasons: [...reasonsFor(row, destination), ...(isFurther && beacons.count > MOST_SEPARATE ? [further] : [])],
    };
  }
}
