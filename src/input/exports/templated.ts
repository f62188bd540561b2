import { BoundedMap } from "../../core/bounded-map.ts";
import { SECOND } from "../../core/time.ts";
import { originOf } from "../records/flow-record.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import { Domain } from "./domain.ts";
import { isPadding } from "./netflow5.ts";
import { RunningTotals } from "./running-totals.ts";
import type { SamplingCheck } from "./sampling-check.ts";
import { Field, fieldOf, isGiven, Template } from "./template.ts";
import { fillCounts } from "./templated-counts.ts";
import { type ExportClock, fillRecord, orientRecord } from "./templated-record.ts";

export const NETFLOW_9 = 9;
export const IPFIX = 10;
const FIRST_DATA_SET = 256;
const ENTERPRISE_BIT = 0x8000;
export const MOST_TEMPLATES = 16_384;
const MOST_FIELDS = 512;
const MOST_DOMAINS = 4096;
/** The type of a NetFlow v9 scope that names an interface. */
const INTERFACE_SCOPE = 2;

const headerBytes = (version: number): number => (version === IPFIX ? 16 : 20);

/** Whether the datagram's sets fit it, as far as it was captured. `length` is its size on the wire. */
export function isTemplated(view: DataView, start: number, captured: number, length: number): boolean {
  const version = view.getUint16(start);
  const stated = version === IPFIX ? view.getUint16(start + 2) : length;
  let at = start + headerBytes(version);
  if (stated > length || at + 4 > captured || view.getUint16(at + 2) < 4) return false;
  while (at + 4 <= captured && view.getUint16(at + 2) >= 4) at += view.getUint16(at + 2);
  return at <= start + stated && (at + 4 > captured || isPadding(view, at, captured));
}

/** NetFlow v9 (RFC 3954) and IPFIX (RFC 7011), whose records follow templates sent earlier. */
export class TemplatedDecoder {
  private readonly templates = new BoundedMap<string, Template>(
    MOST_TEMPLATES,
    () => this.outlet.counts.evictedTemplates++,
  );
  private readonly domains = new BoundedMap<string, Domain>(MOST_DOMAINS);
  private readonly totals = new RunningTotals();
  private readonly values = new Float64Array(Field.count);
  private readonly clock: ExportClock = { time: Number.NaN, uptime: Number.NaN };
  /** Of the datagram in hand. */
  private version = IPFIX;
  private exporter = "";
  private domainKey = "";

  constructor(
    private readonly outlet: RecordOutlet,
    private readonly sampling: SamplingCheck,
  ) {}

  read(view: DataView, start: number, end: number, exporter: string, port: number): void {
    const { outlet, clock } = this;
    const version = view.getUint16(start);
    let at = start + headerBytes(version);
    if (at > end) return void outlet.reject();
    this.version = version;
    this.exporter = exporter;
    // IPFIX keeps templates by transport session; NetFlow by address alone.
    this.domainKey = `${exporter} ${version === IPFIX ? port : ""} ${view.getUint32(at - 4)}`;
    clock.time = view.getUint32(start + (version === IPFIX ? 4 : 8)) * SECOND;
    clock.uptime = version === IPFIX ? Number.NaN : view.getUint32(start + 4);
    outlet.begin(version === IPFIX ? "IPFIX" : "NetFlow v9");
    while (at + 4 <= end && view.getUint32(at) !== 0) {
      const [id, next] = [view.getUint16(at), at + view.getUint16(at + 2)];
      if (next < at + 4) return void outlet.reject();
      if (!this.readSet(view, id, at + 4, Math.min(next, end)) || next > end) outlet.reject();
      at = next;
    }
  }

  private readSet(view: DataView, id: number, start: number, end: number): boolean {
    if (id >= FIRST_DATA_SET) return this.readData(view, id, start, end);
    const kind = id - (this.version === IPFIX ? 2 : 0);
    if (kind !== 0 && kind !== 1) return true;
    let at = start;
    // What follows the last template is padding.
    while (at >= 0 && at + 6 <= end && view.getUint16(at) !== 0) at = this.readTemplate(view, at, end, kind === 1);
    return at >= 0;
  }

  /** Returns where the next template starts, or -1 if this one is malformed. */
  private readTemplate(view: DataView, start: number, end: number, isOptions: boolean): number {
    const isIpfix = this.version === IPFIX;
    const [id, first, second] = [0, 2, 4].map((offset) => view.getUint16(start + offset));
    // A withdrawal, which RFC 7011 says to ignore over UDP.
    if (isIpfix && first === 0) return start + 4;
    // NetFlow gives the sizes of an options template's two parts in bytes, and numbers its scopes apart.
    const scopes = isOptions && !isIpfix ? first >> 2 : 0;
    const fields = isOptions && !isIpfix ? scopes + (second >> 2) : first;
    const template = new Template(isOptions);
    const key = `${this.domainKey} ${id}`;
    // The old layout must not be used for the new records, even if the new one is unusable.
    this.templates.delete(key);
    let at = start + (isOptions ? 6 : 4);
    for (let field = 0; field < fields; field++) {
      const hasEnterprise = isIpfix && at + 4 <= end && view.getUint16(at) >= ENTERPRISE_BIT;
      const next = at + (hasEnterprise ? 8 : 4);
      if (next > end || field >= MOST_FIELDS) return -1;
      const element = view.getUint16(at) - (hasEnterprise ? ENTERPRISE_BIT : 0);
      const meaning = fieldOf(element, hasEnterprise ? view.getUint32(at + 4) : 0);
      const scope = element === INTERFACE_SCOPE ? Field.inputInterface : undefined;
      template.add(field < scopes ? scope : meaning, view.getUint16(at + 2));
      at = next;
    }
    if (id < FIRST_DATA_SET || template.leastBytes === 0) return -1;
    this.templates.set(key, template);
    return at;
  }

  private readData(view: DataView, id: number, start: number, end: number): boolean {
    const { outlet, values, clock } = this;
    const template = this.templates.get(`${this.domainKey} ${id}`);
    if (!template) {
      outlet.counts.setsWithoutTemplate++;
      return true;
    }
    const domain = this.domains.use(this.domainKey, () => new Domain(originOf(this.domainKey)));
    values.fill(Number.NaN);
    if (this.version === IPFIX) {
      const needsBootTime = template.has(Field.lastUptime) && !template.has(Field.bootMilliseconds);
      if (needsBootTime && !domain.knowsBootTime) this.estimateUptime(view, start, end, template, domain);
      clock.uptime = domain.uptimeAt(clock.time / 1000);
    }
    for (let at = start; at + template.leastBytes <= end; ) {
      at = template.read(view, at, end, values);
      if (at < 0) return false;
      if (template.isOptions) domain.takeOptions(values);
      else if (this.fill(view, domain)) outlet.emit();
      else outlet.passOver();
    }
    return true;
  }

  private estimateUptime(view: DataView, start: number, end: number, template: Template, domain: Domain): void {
    let latest = Number.NaN;
    for (let at = start; at + template.leastBytes <= end; ) {
      at = template.read(view, at, end, this.values);
      if (at < 0) break;
      const last = this.values[Field.lastUptime];
      if (last > 0 && ((last - latest) | 0) >= 0) latest = last;
    }
    if (isGiven(latest)) domain.noteLatestEnd(latest, this.clock.time / 1000);
  }

  /** False if the values tell of no traffic. */
  private fill(view: DataView, domain: Domain): boolean {
    const { values } = this;
    const { record } = this.outlet;
    if (!fillRecord(record, values, view, this.clock)) return false;
    // A router that watches both ways in and ways out reports each flow twice.
    record.origin = domain.origin ^ Number(values[Field.egress] === 1);
    const postIsReverse = this.version === NETFLOW_9 && domain.hasReverseInPostCounts(values);
    if (!fillCounts(record, values, postIsReverse, this.totals)) return false;
    orientRecord(record, values);
    record.sampling = this.sampling.rateFor(domain.samplingOf(values), this.exporter);
    return true;
  }
}
