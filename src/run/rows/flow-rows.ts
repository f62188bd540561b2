import { ADDRESS_WORDS, putAddress } from "../../core/address.ts";
import { putAscii, putWhole } from "../../core/digits.ts";
import { DESTINATION, SOURCE } from "../../input/packets/packet.ts";
import type { OutputColumn, RowEncoder } from "../../table/write/row-encoder.ts";
import { featureColumns, keyColumns, spell } from "../../traffic/meter/columns.ts";
import { FlowFeatures } from "../../traffic/meter/features.ts";
import type { FlowProfile, FlowProfileName } from "../../traffic/meter/profiles.ts";
import { END_REASONS, Flow, type FlowRecords } from "../../traffic/meter/record.ts";
import { communityHash } from "./community-id.ts";
import { FlowIdentity } from "./identity.ts";
import { Timestamps } from "./timestamps.ts";

/** CICFlowMeter's label for a row that nobody has labelled. */
export const NO_LABEL = "NeedManualLabel";

const DASH = 0x2d;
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
    readonly encoder: RowEncoder,
  ) {
    this.features = new FlowFeatures(profile);
    this.picks = Int32Array.from(featureColumns(profile.name), ({ feature }) => feature);
    this.timestamps = new Timestamps(profile.timestamp);
  }

  write(records: FlowRecords, at: number, label?: string): void {
    const { flow, encoder, cell } = this;
    flow.load(records, at);
    this.writeEndpoints();
    encoder.ascii(cell, 0, this.timestamps.put(cell, 0, flow.start));
    this.features.compute(records.fields, at);
    encoder.numbers(this.features.values, this.picks);
    if (this.profile.name === "weir") {
      const reason = records.fields[at + Flow.endReason];
      encoder.ascii(REASON_CELLS[reason], 0, END_REASONS[reason].length);
      encoder.ascii(cell, 0, putAscii(cell, putAscii(cell, 0, "1:"), communityHash(flow)));
    }
    if (label === undefined) encoder.ascii(NO_LABEL_CELL, 0, NO_LABEL.length);
    else encoder.text(label);
    encoder.endRow();
  }

  /** The flow's identifier, and then its five parts. The addresses are copied out of the identifier. */
  private writeEndpoints(): void {
    const { flow, encoder, cell } = this;
    const swapped = this.profile.name === "cic-2017" && this.sourceIsHigher();
    const firstEnd = putAddress(cell, 0, flow.addresses, swapped ? DESTINATION : SOURCE);
    const second = this.putDash(firstEnd);
    const secondEnd = putAddress(cell, second, flow.addresses, swapped ? SOURCE : DESTINATION);
    let at = putWhole(cell, this.putDash(secondEnd), swapped ? flow.destinationPort : flow.sourcePort);
    at = putWhole(cell, this.putDash(at), swapped ? flow.sourcePort : flow.destinationPort);
    encoder.ascii(cell, 0, putWhole(cell, this.putDash(at), flow.protocol));
    encoder.ascii(cell, swapped ? second : 0, swapped ? secondEnd : firstEnd);
    encoder.number(flow.sourcePort);
    encoder.ascii(cell, swapped ? 0 : second, swapped ? firstEnd : secondEnd);
    encoder.number(flow.destinationPort);
    encoder.number(flow.protocol);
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
}
