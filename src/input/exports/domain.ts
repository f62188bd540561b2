import { BoundedMap } from "../../core/bounded-map.ts";
import { Field, isGiven } from "./template.ts";

const MOST_RATES = 1024;
/** No exporter holds a whole set of records back this long, so its uptime has started again. */
const RESTARTED_MS = 1_800_000;
/** An estimate of uptime runs a little slow, so that records keep correcting it. */
const UPTIME_PACE = 0.9999;
/** NAT46 makes each packet this much longer. */
const TRANSLATION_BYTES = 20;

/** The rate that a record states, in any of the four ways; NaN or 0 if it states none. */
function samplingIn(values: Float64Array): number {
  const taken = values[Field.samplingTaken];
  const population = values[Field.samplingPopulation] || taken + values[Field.samplingSkipped];
  const probability = values[Field.samplingProbability];
  const byChance = probability > 0 && Number((1 / probability).toPrecision(6));
  return values[Field.samplingInterval] || (taken > 0 && population / taken) || byChance || taken;
}

/** What is known of one observation domain of one exporter. */
export class Domain {
  private sampling = 0;
  /** By sampler, and below zero by interface. */
  private readonly rates = new BoundedMap<number, number>(MOST_RATES);
  private bootMilliseconds = Number.NaN;
  private estimate = { uptime: Number.NaN, at: Number.NaN };
  private countsBothWays = false;

  /** `origin` tells its records from those of other domains. */
  constructor(readonly origin: number) {}

  get knowsBootTime(): boolean {
    return isGiven(this.bootMilliseconds);
  }

  takeOptions(values: Float64Array): void {
    if (values[Field.bootMilliseconds] >= 0) this.bootMilliseconds = values[Field.bootMilliseconds];
    const sampling = samplingIn(values);
    if (!(sampling >= 1)) return;
    const link = values[Field.inputInterface] || values[Field.outputInterface];
    if (link > 0) this.rates.set(-link, sampling);
    else this.sampling = sampling;
    if (values[Field.sampler] >= 0) this.rates.set(values[Field.sampler], sampling);
  }

  /** The rate stated for a record: by itself, or for its sampler, its interface or the domain. 0 if there is none. */
  samplingOf(values: Float64Array): number {
    const { rates } = this;
    const own = samplingIn(values);
    if (own || rates.size === 0) return own || this.sampling;
    const link = values[values[Field.egress] === 1 ? Field.outputInterface : Field.inputInterface];
    return rates.get(values[Field.sampler]) ?? (link > 0 ? rates.get(-link) : undefined) ?? this.sampling;
  }

  /** In milliseconds, like `exported`. NaN if nothing is known. */
  uptimeAt(exported: number): number {
    const { uptime, at } = this.estimate;
    return this.knowsBootTime ? exported - this.bootMilliseconds : uptime + Math.ceil((exported - at) * UPTIME_PACE);
  }

  /** MikroTik, SonicWall and IOS XR may never say when they started. No flow ends after its export, which bounds it. */
  noteLatestEnd(uptime: number, exported: number): void {
    const expected = this.uptimeAt(exported);
    const age = (expected - uptime) | 0;
    if (age <= 0 || age > RESTARTED_MS) this.estimate = { uptime, at: exported };
  }

  /**
   * In NetFlow v9, Meraki and nProbe count the other direction in fields 23 and 24. FortiOS repeats the first there, and
   * FreeBSD sends zeros. Only the other direction can be more than what came in.
   */
  hasReverseInPostCounts(values: Float64Array): boolean {
    const packets = values[Field.packets];
    this.countsBothWays ||=
      packets > 0 &&
      (values[Field.postPackets] > packets ||
        values[Field.postBytes] > values[Field.bytes] + TRANSLATION_BYTES * packets);
    return this.countsBothWays && isGiven(packets + values[Field.postPackets]);
  }
}
