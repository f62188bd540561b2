import type { Observation } from "weir-ids";
import { shared } from "../../bench/support/inputs.ts";
import { fileFeed, runDetector } from "../detector/incidents.ts";
import { unlisted } from "./names.ts";

export const KINDS = ["dns-tunnel", "generated-domains", "beacon"] as const;
export type Kind = (typeof KINDS)[number];

export interface Recording {
  readonly path: string;
  /** The unit that is left out of training. */
  readonly publisher: string;
  /** Of ordinary traffic. A recording with none is wholly its malware's, so what its label leaves out is unknown. */
  readonly hostDays: number;
  readonly attack?: { readonly kind: Kind; readonly hosts: readonly string[]; readonly servers?: readonly string[] };
}

const ordinary = (name: string, publisher: string, hostDays: number): Recording => ({
  path: `ordinary/${name}`,
  publisher,
  hostDays,
});
const implant = (name: string, publisher: string, hostDays: number, host: string, ...servers: string[]): Recording => ({
  ...{ path: `compromised/${name}`, publisher, hostDays },
  attack: { kind: "beacon", hosts: [host], servers },
});
const tunnel = (name: string, publisher: string, host: string): Recording => ({
  ...{ path: `tunnels/${name}.pcap.gz`, publisher, hostDays: 0 },
  attack: { kind: "dns-tunnel", hosts: [host] },
});

export const RECORDINGS: readonly Recording[] = [
  ordinary("acm-office-24h", "ACM", 11),
  ordinary("acm-proxy-1h", "ACM", 0.08),
  ordinary("cset21-blink-cam-01.pcap.gz", "CSET", 7),
  ordinary("cset21-schlage-lock-01.pcap.gz", "CSET", 7.3),
  ordinary("cset21-ultraloq-hub-01.pcap.gz", "CSET", 7.3),
  ordinary("ctu-normal-2013-10-21_dns.pcap.gz", "CTU", 0.18),
  ordinary("ctu-normal-2015-03-24_dns.pcap.gz", "CTU", 0.08),
  ordinary("ctu-normal-40", "CTU", 1),
  ordinary("ctu-normal-42", "CTU", 1),
  ordinary("ctu-ubuntu-2023-02-20", "CTU", 1),
  ordinary("iot23-hue", "CTU", 0.9),
  { path: "tunnels/ggy-normal.pcap.gz", publisher: "ggy", hostDays: 0.12 },
  implant("acm-proxy-beacon", "ACM", 0, "10.136.0.18", "10.136.0.16"),
  implant("acm-taidoor", "ACM", 1, "192.168.99.51", "104.248.234.238"),
  implant("acm-zetaswitch", "ACM", 1, "192.168.2.115", "172.208.51.75"),
  implant("ctu-botnet-4", "CTU", 0, "10.0.2.19", "217.220.223.98", "90.156.118.144"),
  implant("ctu230-njrat", "CTU", 0, "192.168.1.115", "41.108.179.197"),
  implant("iot23-34-mirai", "CTU", 0, "192.168.1.195", "185.244.25.235"),
  {
    ...{ path: "compromised/ctu355-simda-dga", publisher: "CTU", hostDays: 0 },
    attack: { kind: "generated-domains", hosts: ["192.168.1.116", "fd77:48a1:c0bb:0:b96c:506d:6c7f:e8be"] },
  },
  tunnel("cicbell-exfil-image", "CIC", "192.168.20.38"),
  tunnel("elastic-iodine", "Elastic", "10.0.2.30"),
  tunnel("ggy-andiodine-mx", "ggy", "172.16.1.15"),
  tunnel("ggy-dns2tcp-key", "ggy", "192.168.68.114"),
  tunnel("ggy-dnscat2-txt", "ggy", "192.168.68.62"),
  tunnel("ggy-iodine-cname", "ggy", "192.168.117.128"),
];

export const pathOf = ({ path }: Recording): string => shared("data/traffic", path);

export function isAttack({ attack }: Recording, kind: string, host: string, server: string): boolean {
  return attack?.kind === kind && attack.hosts.includes(host) && (attack.servers?.includes(server) ?? true);
}

/** The recording as it is, as flow records alone, and as if none of its domains were popular. */
export async function viewsOf(recording: Recording): Promise<Record<"whole" | "flows" | "unlisted", Observation[]>> {
  const whole: Observation[] = [];
  const onObservation = (observation: Observation): void => {
    if (observation.type === "conversation") whole.push({ ...observation, addresses: observation.addresses.slice() });
    else if (observation.type !== "windows") whole.push(observation);
  };
  await runDetector(fileFeed([pathOf(recording)]), { onObservation, onRow() {} });
  const renamed = (observation: Observation): Observation => {
    if (observation.type === "dns") return { ...observation, query: unlisted(observation.query) };
    if (observation.type === "tls") return { ...observation, serverName: unlisted(observation.serverName) };
    return observation.type === "http" ? { ...observation, host: unlisted(observation.host) } : observation;
  };
  return { whole, flows: whole.filter(({ type }) => type === "conversation"), unlisted: whole.map(renamed) };
}
