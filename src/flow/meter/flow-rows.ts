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

/** Writes flow records as rows, making almost no strings. */
export class FlowRows {
  private readonly flow = new FlowIdentity();
  private readonly features: FlowFeatures;
  private readonly picks: Int32Array;
  private readonly timestamps: Timestamps;
  private readonly cell = new Uint8Array(160);
  private readonly view = new DataView(this.cell.buffer);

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
    const { flow, rows, cell, view } = this;
    flow.load(records, at);
    rows.ascii(cell, this.putFlowId());
    rows.ascii(cell, this.putAddress(0, SOURCE));
    rows.number(flow.sourcePort);
    rows.ascii(cell, this.putAddress(0, DESTINATION));
    rows.number(flow.destinationPort);
    rows.number(flow.protocol);
    rows.ascii(cell, this.timestamps.put(view, 0, flow.start));
    this.features.compute(records.fields, at);
    rows.numbers(this.features.values, this.picks);
    if (this.profile.name === "weir") {
      rows.ascii(cell, putAscii(view, 0, END_REASONS[records.fields[at + Flow.endReason]]));
      rows.ascii(cell, putAscii(view, putAscii(view, 0, "1:"), communityHash(flow)));
    }
    if (this.labelOf) rows.text(this.labelOf(flow));
    else rows.ascii(cell, putAscii(view, 0, NO_LABEL));
    rows.endRow();
  }

  private putFlowId(): number {
    const { flow, view } = this;
    const swapped = this.profile.name === "cic-2017" && this.sourceIsHigher();
    let at = this.putDash(this.putAddress(0, swapped ? DESTINATION : SOURCE));
    at = this.putDash(this.putAddress(at, swapped ? SOURCE : DESTINATION));
    at = this.putDash(putWhole(view, at, swapped ? flow.destinationPort : flow.sourcePort));
    at = this.putDash(putWhole(view, at, swapped ? flow.sourcePort : flow.destinationPort));
    return putWhole(view, at, flow.protocol);
  }

  /** The 2017 tables put the lower address first, comparing bytes as signed. */
  private sourceIsHigher(): boolean {
    const { addresses } = this.flow;
    let word = 0;
    while (word < ADDRESS_WORDS - 1 && addresses[SOURCE + word] === addresses[DESTINATION + word]) word++;
    return (addresses[SOURCE + word] ^ SIGN_BITS) >>> 0 > (addresses[DESTINATION + word] ^ SIGN_BITS) >>> 0;
  }

  private putDash(at: number): number {
    this.cell[at] = DASH;
    return at + 1;
  }

  private putAddress(start: number, which: number): number {
    const { addresses } = this.flow;
    if (!isIpv4(addresses, which)) return putAscii(this.view, start, formatAddress(addresses, which));
    let at = start;
    for (let shift = 24; shift >= 0; shift -= 8) {
      at = putWhole(this.view, at, (addresses[which + ADDRESS_WORDS - 1] >>> shift) & 255);
      this.cell[at++] = POINT;
    }
    return at - 1;
  }
}
