import { flowLog } from "./support/flow-logs.ts";
import { gzipped } from "./support/inputs.ts";
import { measure, PEER_PYTHON, threeDigits, weirCommand } from "./support/measure.ts";

const CONVERSATIONS = 1_500_000;
const SIZES = [CONVERSATIONS / 10, CONVERSATIONS];
const TSHARK_DATAGRAMS = 3000;

/** Gives records a second. The peers only decode; Weir also pairs, orders, windows and scores. */
type Peer = (path: string) => number;

const tshark: Peer = (path) => {
  const command = ["tshark", "-r", path, "-c", `${TSHARK_DATAGRAMS}`, "-T", "fields", "-e", "cflow.srcaddr"];
  const { seconds, stdout } = measure(command, 1);
  return stdout.trim().split(/[,\n]/).length / seconds;
};

const pandas =
  (read: string): Peer =>
  (path) => {
    const script = `import sys, pandas; path = sys.argv[1]; print(len(pandas.${read}))`;
    const { seconds, stdout } = measure([PEER_PYTHON, "-c", script, path], 1);
    return Number(stdout) / seconds;
  };
const pandasTsv = pandas("read_csv(path, sep='\\t', comment='#', header=None)");
const pandasJson = pandas("read_json(path, lines=True, nrows=300000)");

function race(input: string, path: string, peer: Peer) {
  // The count comes from Weir's own summary, on standard error.
  const onOneCore = ["sh", "-c", 'taskset -c 0 "$@" 2>&1', "sh", ...weirCommand("detect", path)];
  const { seconds, megabytes, stdout } = measure(onOneCore);
  const records = Number(/([\d,]+) flow records and/.exec(stdout)?.[1].replaceAll(",", ""));
  const [ours, theirs] = [records / seconds, peer(path)];
  return {
    input,
    records,
    s: threeDigits(seconds),
    MB: threeDigits(megabytes),
    "records/s": threeDigits(ours),
    "peer's records/s": threeDigits(theirs),
    "times as fast": threeDigits(ours / theirs),
  };
}

const rows = [];
for (const size of SIZES) {
  rows.push(race("NetFlow v5", await flowLog("netflow-5.pcap", size), tshark));
  rows.push(race("Zeek TSV", await flowLog("conn.log", size), pandasTsv));
}
rows.push(
  race("NetFlow v9", await flowLog("netflow-9.pcap", CONVERSATIONS), tshark),
  race("Zeek TSV, gzip", await gzipped(await flowLog("conn.log", CONVERSATIONS)), pandasTsv),
  race("Zeek TSV, IPv6", await flowLog("conn-ipv6.log", CONVERSATIONS), pandasTsv),
  race("Zeek JSON", await flowLog("conn.json", CONVERSATIONS), pandasJson),
  race("Suricata EVE", await flowLog("eve.json", CONVERSATIONS), pandasJson),
  race("Argus CSV", await flowLog("argus.csv", CONVERSATIONS), pandas("read_csv(path)")),
);
console.log("The peer is tshark for NetFlow, and pandas for logs.");
console.table(rows);
