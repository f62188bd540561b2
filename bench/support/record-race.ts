import { measure, PEER_PYTHON, threeDigits, weirCommand } from "./measure.ts";

export const CONVERSATIONS = Number(process.env.WEIR_BENCH_ROWS ?? 1_500_000);
const TSHARK_DATAGRAMS = 3000;

/** Gives records a second. The peers only decode; Weir also pairs, orders, windows and scores. */
type Peer = (path: string) => number;

export const tshark: Peer = (path) => {
  const command = ["tshark", "-r", path, "-c", `${TSHARK_DATAGRAMS}`, "-T", "fields", "-e", "cflow.srcaddr"];
  const { seconds, stdout } = measure(command, 1);
  return stdout.trim().split(/[,\n]/).length / seconds;
};

export const pandas =
  (read: string): Peer =>
  (path) => {
    const script = `import sys, pandas; path = sys.argv[1]; print(len(pandas.${read}))`;
    const { seconds, stdout } = measure([PEER_PYTHON, "-c", script, path], 1);
    return Number(stdout) / seconds;
  };
export const pandasTsv = pandas("read_csv(path, sep='\\t', comment='#', header=None)");
export const pandasJson = pandas("read_json(path, lines=True, nrows=300000)");

export function raceRecords(input: string, path: string, peer: Peer) {
  // The count comes from Weir's own summary, on standard error.
  const command = ["sh", "-c", '"$@" 2>&1', "sh", ...weirCommand("detect", path)];
  const { seconds, megabytes, stdout } = measure(command);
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
