import { Feature, SideFeature, Summary } from "./features.ts";
import type { FlowProfileName } from "./profiles.ts";

interface FeatureColumn {
  readonly name: string;
  /** Its place in `FlowFeatures.values`. */
  readonly feature: number;
  readonly type: "whole" | "number";
}

type Statistic = "Total" | "Mean" | "Std" | "Max" | "Min" | "Variance";

const whole = (name: string, feature: number): FeatureColumn => ({ name, feature, type: "whole" });
const real = (name: string, feature: number): FeatureColumn => ({ name, feature, type: "number" });
const only = (wanted: boolean, ...columns: FeatureColumn[]): FeatureColumn[] => (wanted ? columns : []);

function bySide(make: (side: string, first: number) => FeatureColumn | FeatureColumn[]): FeatureColumn[] {
  return [make("Fwd", Feature.forward), make("Bwd", Feature.backward)].flat();
}

function statistics(name: string, first: number, order: Statistic[]): FeatureColumn[] {
  return order.map((statistic) => {
    const make = ["Total", "Max", "Min"].includes(statistic) ? whole : real;
    return make(`${name} ${statistic}`, first + Summary[statistic.toLowerCase() as Lowercase<Statistic>]);
  });
}

/** From CICFlowMeter 4's spellings to those of the 2017 tables. */
const SPELLINGS_2017: [RegExp, string][] = [
  [/^Src/, "Source"],
  [/^Dst/, "Destination"],
  [/^Total Bwd packets$/, "Total Backward Packets"],
  [/^Total .* Packet$/, "$&s"],
  [/^Packet Length (Min|Max)$/, "$1 Packet Length"],
  [/^CWR/, "CWE"],
  [/^(.wd Segment Size) Avg$/, "Avg $1"],
  [/Packet\/Bulk/, "Packets/Bulk"],
  [/^(.wd) (.*Bulk.*) Avg$/, "$1 Avg $2"],
  [/^FWD Init Win Bytes$/, "Init_Win_bytes_forward"],
  [/^Bwd Init Win Bytes$/, "Init_Win_bytes_backward"],
  [/^Fwd Act Data Pkts$/, "act_data_pkt_fwd"],
  [/^Fwd Seg Size Min$/, "min_seg_size_forward"],
];

export function spell(profile: FlowProfileName, name: string): string {
  return profile === "cic-2017" ? SPELLINGS_2017.reduce((text, [from, to]) => text.replace(from, to), name) : name;
}

/** The numeric columns that stand among the identifiers: source port, destination port and protocol. */
export function keyColumns(profile: FlowProfileName): FeatureColumn[] {
  return [
    whole(spell(profile, "Src Port"), Feature.sourcePort),
    whole(spell(profile, "Dst Port"), Feature.destinationPort),
    whole("Protocol", Feature.protocol),
  ];
}

/** The columns from `Flow Duration` on, in the profile's order and spelling. */
export function featureColumns(profile: FlowProfileName): FeatureColumn[] {
  const extended = profile === "weir" || profile === "cic-corrected";
  const spread: Statistic[] = ["Mean", "Std", "Max", "Min"];
  const { forward, backward } = Feature;
  const columns = [
    whole("Flow Duration", Feature.duration),
    whole("Total Fwd Packet", forward + SideFeature.packets),
    whole("Total Bwd packets", backward + SideFeature.packets),
    ...bySide((side, first) => whole(`Total Length of ${side} Packet`, first + SideFeature.lengths + Summary.total)),
    ...bySide((side, first) =>
      statistics(`${side} Packet Length`, first + SideFeature.lengths, ["Max", "Min", "Mean", "Std"]),
    ),
    real("Flow Bytes/s", Feature.byteRate),
    real("Flow Packets/s", Feature.packetRate),
    ...statistics("Flow IAT", Feature.gaps, spread),
    ...bySide((side, first) => statistics(`${side} IAT`, first + SideFeature.gaps, ["Total", ...spread])),
    ...bySide((side, first) => whole(`${side} PSH Flags`, first + SideFeature.psh)),
    ...bySide((side, first) => whole(`${side} URG Flags`, first + SideFeature.urg)),
    ...only(extended, ...bySide((side, first) => whole(`${side} RST Flags`, first + SideFeature.rst))),
    ...bySide((side, first) => whole(`${side} Header Length`, first + SideFeature.headerBytes)),
    ...bySide((side, first) => real(`${side} Packets/s`, first + SideFeature.packetRate)),
    ...statistics("Packet Length", Feature.lengths, ["Min", "Max", "Mean", "Std", "Variance"]),
    ...["FIN", "SYN", "RST", "PSH", "ACK", "URG", "CWR", "ECE"].map((flag, at) =>
      whole(`${flag} Flag Count`, Feature.flags + at),
    ),
    real("Down/Up Ratio", Feature.downUpRatio),
    real("Average Packet Size", Feature.packetSize),
    ...bySide((side, first) => real(`${side} Segment Size Avg`, first + SideFeature.lengths + Summary.mean)),
    ...only(profile === "cic-2017", whole("Fwd Header Length", forward + SideFeature.headerBytes)),
    ...bySide((side, first) => [
      real(`${side} Bytes/Bulk Avg`, first + SideFeature.bulkBytes),
      real(`${side} Packet/Bulk Avg`, first + SideFeature.bulkPackets),
      real(`${side} Bulk Rate Avg`, first + SideFeature.bulkRate),
    ]),
    ...bySide((side, first) => [
      real(`Subflow ${side} Packets`, first + SideFeature.subflowPackets),
      real(`Subflow ${side} Bytes`, first + SideFeature.subflowBytes),
    ]),
    whole("FWD Init Win Bytes", forward + SideFeature.window),
    whole("Bwd Init Win Bytes", backward + SideFeature.window),
    whole("Fwd Act Data Pkts", forward + SideFeature.dataPackets),
    ...only(extended, whole("Bwd Act Data Pkts", backward + SideFeature.dataPackets)),
    whole("Fwd Seg Size Min", forward + SideFeature.smallestHeader),
    ...only(extended, whole("Bwd Seg Size Min", backward + SideFeature.smallestHeader)),
    ...statistics("Active", Feature.active, spread),
    ...statistics("Idle", Feature.idle, spread),
    ...only(
      extended,
      whole("ICMP Code", Feature.icmpCode),
      whole("ICMP Type", Feature.icmpType),
      ...bySide((side, first) => whole(`${side} TCP Retrans. Count`, first + SideFeature.retransmissions)),
      whole("Total TCP Retrans. Count", Feature.retransmissions),
      whole("Total Connection Flow Time", Feature.connectionTime),
    ),
    ...only(profile === "weir", ...bySide((side, first) => whole(`${side} IP Bytes`, first + SideFeature.ipBytes))),
  ];
  return columns.map((column) => ({ ...column, name: spell(profile, column.name) }));
}
