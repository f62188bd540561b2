import { flowLog } from "./support/flow-logs.ts";
import { gzipped } from "./support/inputs.ts";
import { CONVERSATIONS, pandasJson, pandasTsv, raceRecords, tshark } from "./support/record-race.ts";

// The small and the other forms of what the benchmark `records` reads.
console.log("The peer is tshark for NetFlow, and pandas for logs.");
console.table([
  raceRecords("NetFlow v5, small", await flowLog("netflow-5.pcap", CONVERSATIONS / 10), tshark),
  raceRecords("Zeek TSV, small", await flowLog("conn.log", CONVERSATIONS / 10), pandasTsv),
  raceRecords("Zeek TSV, gzip", await gzipped(await flowLog("conn.log", CONVERSATIONS)), pandasTsv),
  raceRecords("Zeek TSV, IPv6", await flowLog("conn-ipv6.log", CONVERSATIONS), pandasTsv),
  raceRecords("Zeek JSON", await flowLog("conn.json", CONVERSATIONS), pandasJson),
  raceRecords("Suricata EVE", await flowLog("eve.json", CONVERSATIONS), pandasJson),
]);
