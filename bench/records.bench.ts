import { flowLog } from "./support/flow-logs.ts";
import { CONVERSATIONS, pandas, pandasTsv, raceRecords, tshark } from "./support/record-race.ts";

console.log("The peer is tshark for NetFlow, and pandas for logs.");
console.table([
  raceRecords("NetFlow v5", await flowLog("netflow-5.pcap", CONVERSATIONS), tshark),
  raceRecords("NetFlow v9", await flowLog("netflow-9.pcap", CONVERSATIONS), tshark),
  raceRecords("Zeek TSV", await flowLog("conn.log", CONVERSATIONS), pandasTsv),
  raceRecords("Argus CSV", await flowLog("argus.csv", CONVERSATIONS), pandas("read_csv(path)")),
]);
