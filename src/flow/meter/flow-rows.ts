import { DESTINATION, SOURCE } from "../../capture/packet.ts";
import { ADDRESS_WORDS, formatAddress, isIpv4 } from "../../core/address.ts";
import { putAscii, putWhole } from "../../table/write/digits.ts";
import type { OutputColumn, RowEncoder } from "../../table/write/row-encoder.ts";
import { featureColumns, keyColumns, spell } from "./columns.ts";
import { communityHash } from "./community-id.ts";
import { FlowFeatures } from "./features.ts";
import { FlowIdentity } from "./identity.ts";
import type { FlowProfile, FlowProfileName } from "./profiles.ts";
import { END_REASONS, Flow, type FlowRecords } from "./record.ts";
import { Timestamps } from "./timestamps.ts";

/** CICFlowMeter's label for a row that nobody has labelled. */
export const NO_LABEL = "NeedManualLabel";

const DASH = 0x2d;
const POINT = 0x2e;
const SIGN_BITS = 0x80808080;
/** More than the identifier of an IPv6 flow. */
const LONGEST_CELL = 160;

/** Every column of a profile's rows, in order. */
export function flowColumns(profile: FlowProfileName): OutputColumn[] {
  const text = (name: string): OutputColumn => ({ name: spell(profile, name), type: "text" });
  const [sourcePort, destinationPort, protocol] = keyColumns(profile);
  return [
    ...[text("Flow ID"), text("Src IP"), sourcePort, text("Dst IP"), destinationPort, protocol, text("Timestamp")],
    ...featureColumns(profile),
    ...(profile === "weir" ? [text("End Reason"), text("Community ID")] : []),
    text("Label"),
  ].map(({ name, type }) => ({ name, type }));
}

function asciiOf(text: string): DataView {
  const view = new DataView(new ArrayBuffer(text.length + 3));
  putAscii(view, 0, text);
  return view;
}

const REASON_CELLS = END_REASONS.map(asciiOf);
const NO_LABEL_CELL = asciiOf(NO_LABEL);

/** Writes flow records as rows, making almost no strings. */
export class FlowRows {
  private readonly flow = new FlowIdentity();
  private readonly features: FlowFeatures;
  private readonly picks: Int32Array;
  private readonly timestamps: Timestamps;
  private readonly cell = new DataView(new ArrayBuffer(LONGEST_CELL));

  constructor(
    private readonly profile: FlowProfile,
    private readonly rows: RowEncoder,
    private readonly labelOf?: (flow: FlowIdentity) => string,
  ) {
    this.features = new FlowFeatures(profile);
    this.picks = Int32Array.from(featureColumns(profile.name), ({ feature }) => feature);
    this.timestamps = new Timestamps(profile.timestamp);
  }

  write(records: FlowRecords, at: number): void {
    const { flow, rows, cell } = this;
    flow.load(records, at);
    this.writeEndpoints();
    rows.ascii(cell, 0, this.timestamps.put(cell, 0, flow.start));
    this.features.compute(records.fields, at);
    rows.numbers(this.features.values, this.picks);
    if (this.profile.name === "weir") {
      const reason = records.fields[at + Flow.endReason];
      rows.ascii(REASON_CELLS[reason], 0, END_REASONS[reason].length);
      rows.ascii(cell, 0, putAscii(cell, putAscii(cell, 0, "1:"), communityHash(flow)));
    }
    if (this.labelOf) rows.text(this.labelOf(flow));
    else rows.ascii(NO_LABEL_CELL, 0, NO_LABEL.length);
    rows.endRow();
  }

  /** The flow's identifier, and then its five parts. The addresses are copied out of the identifier. */
  private writeEndpoints(): void {
    const { flow, rows, cell } = this;
    const swapped = this.profile.name === "cic-2017" && this.sourceIsHigher();
    const firstEnd = this.putAddress(0, swapped ? DESTINATION : SOURCE);
    const second = this.putDash(firstEnd);
    const secondEnd = this.putAddress(second, swapped ? SOURCE : DESTINATION);
    let at = putWhole(cell, this.putDash(secondEnd), swapped ? flow.destinationPort : flow.sourcePort);
    at = putWhole(cell, this.putDash(at), swapped ? flow.sourcePort : flow.destinationPort);
    rows.ascii(cell, 0, putWhole(cell, this.putDash(at), flow.protocol));
    rows.ascii(cell, swapped ? second : 0, swapped ? secondEnd : firstEnd);
    rows.number(flow.sourcePort);
    rows.ascii(cell, swapped ? 0 : second, swapped ? firstEnd : secondEnd);
    rows.number(flow.destinationPort);
    rows.number(flow.protocol);
  }

  /** The 2017 tables put the lower address first, comparing bytes as signed. */
  private sourceIsHigher(): boolean {
    const { addresses } = this.flow;
    let word = 0;
    while (word < ADDRESS_WORDS - 1 && addresses[SOURCE + word] === addresses[DESTINATION + word]) word++;
    return (addresses[SOURCE + word] ^ SIGN_BITS) >>> 0 > (addresses[DESTINATION + word] ^ SIGN_BITS) >>> 0;
  }

  private putDash(at: number): number {
    this.cell.setUint8(at, DASH);
    return at + 1;
  }

  private putAddress(start: number, which: number): number {
    const { addresses } = this.flow;
    if (!isIpv4(addresses, which)) return putAscii(this.cell, start, formatAddress(addresses, which));
    let at = start;
    for (let shift = 24; shift >= 0; shift -= 8) {
      at = putWhole(this.cell, at, (addresses[which + ADDRESS_WORDS - 1] >>> shift) & 255);
      this.cell.setUint8(at++, POINT);
    }
    return at - 1;
  }
}
