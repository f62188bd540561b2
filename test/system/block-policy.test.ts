import { expect, test } from "vitest";
import { jsonLines, shared, weir } from "../support/weir.ts";

const detect = (name) => jsonLines(weir(["detect", shared("data/captures/attack", name), "--json"]).stdout);

test.each([
  "stopddos_pkt.TCP.synflood.spoofed.pcap.gz",
  "evgenii-moriakhin_syn_flood.pcap.gz",
  "lucid_dataset-chunk-syn.pcap.gz",
  "dissector_ssdp-reflection.pcap.gz",
  "stopddos_amp.TCP.reflection.SYNACK.pcap.gz",
  "stopddos_amp.UDP.isakmp.pcap.gz",
  "stopddos_amp.UDP.snmp.src161.pcapng.gz",
  "stopddos_amp.dns.RRSIG.fragmented.pcap.gz",
])("%s gets a filter, and no address would be blocked", (name) => {
  const metadata = detect(name).map(({ alert }) => alert.metadata);
  expect(metadata.some(({ filter }) => filter.length >= 2)).toBe(true);
  expect(metadata.flatMap(({ block }) => block)).toEqual([]);
});

test("the FTP guesser would be blocked", () => {
  const blocked = detect("ppa_ftp-crack.pcap.gz").flatMap(({ alert }) => alert.metadata.block);
  expect(new Set(blocked)).toEqual(new Set(["10.234.125.254"]));
});
