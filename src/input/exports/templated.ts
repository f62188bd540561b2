import { BoundedMap } from "../../core/bounded-map.ts";
import { SECOND } from "../../core/time.ts";
import type { RecordOutlet } from "../records/record-outlet.ts";
import { Field, fieldOf, Template } from "./template.ts";
import { type ExportClock, fillRecord, samplingIn } from "./templated-record.ts";

export const NETFLOW_9 = 9;
export const IPFIX = 10;
const FIRST_DATA_SET = 256;
const ENTERPRISE_BIT = 0x8000;
export const MOST_TEMPLATES = 16_384;
const MOST_FIELDS = 512;
const MOST_DOMAINS = 4096;
const MOST_SAMPLERS = 256;

const headerBytes = (version: number): number => (version === IPFIX ? 16 : 20);

/** What options records have said of one observation domain of one exporter. */
interface Domain {
  sampling?: number;
  readonly samplers: Map<number, number>;
  bootMilliseconds: number;
}

/** Whether the datagram's sets fit it exactly, as far as it was captured. `length` is its size on the wire. */
export function isTemplated(view: DataView, start: number, end: number, length: number): boolean {
  const version = view.getUint16(start);
  if (version === IPFIX && view.getUint16(start + 2) !== length) return false;
  let at = start + headerBytes(version);
  if (at + 4 > end) return false;
  while (at + 4 <= end && view.getUint16(at + 2) >= 4) at += view.getUint16(at + 2);
  return at <= start + length && at + 4 > end;
}

/** NetFlow v9 (RFC 3954) and IPFIX (RFC 7011), whose records follow templates sent earlier. */
export class TemplatedDecoder {
  private readonly templates = new BoundedMap<string, Template>(
    MOST_TEMPLATES,
    () => this.outlet.counts.evictedTemplates++,
  );
  private readonly domains = new BoundedMap<string, Domain>(MOST_DOMAINS);
  private readonly values = new Float64Array(Field.count);
  private readonly clock: ExportClock = { time: Number.NaN, uptime: Number.NaN };
  /** Of the datagram in hand. */
  private version = IPFIX;
  private domainKey = "";

  /** `sampling` applies to exporters that state no rate. */
  constructor(
    private readonly outlet: RecordOutlet,
    private readonly sampling: number,
  ) {}

  read(view: DataView, start: number, end: number, exporter: string, port: number): void {
    const { outlet, clock } = this;
    const version = view.getUint16(start);
    let at = start + headerBytes(version);
    if (at > end) return void outlet.reject();
    this.version = version;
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
      template.add(field < scopes ? undefined : meaning, view.getUint16(at + 2));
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
    const domain = this.domains.get(this.domainKey);
    if (domain && this.version === IPFIX) clock.uptime = clock.time / 1000 - domain.bootMilliseconds;
    values.fill(Number.NaN);
    for (let at = start; at + template.leastBytes <= end; ) {
      at = template.read(view, at, end, values);
      if (at < 0) return false;
      if (template.isOptions) this.takeOptions();
      else if (!fillRecord(outlet.record, values, view, clock)) outlet.passOver();
      else {
        outlet.record.sampling = samplingIn(values) || this.samplingOf(domain);
        outlet.emit();
      }
    }
    return true;
  }

  private samplingOf(domain: Domain | undefined): number {
    return domain?.samplers.get(this.values[Field.sampler]) ?? domain?.sampling ?? this.sampling;
  }

  private takeOptions(): void {
    const { values, domains, domainKey } = this;
    const domain = domains.use(domainKey, () => ({
      samplers: new BoundedMap(MOST_SAMPLERS),
      bootMilliseconds: Number.NaN,
    }));
    if (values[Field.bootMilliseconds] >= 0) domain.bootMilliseconds = values[Field.bootMilliseconds];
    const sampling = samplingIn(values);
    if (!(sampling >= 1)) return;
    domain.sampling = sampling;
    if (values[Field.sampler] >= 0) domain.samplers.set(values[Field.sampler], sampling);
  }
}
