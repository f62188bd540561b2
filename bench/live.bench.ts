import { setTimeout as sleep } from "node:timers/promises";
import { Lab, peakMegabytes } from "./support/lab.ts";

const RATES = [100_000, 200_000, 300_000, 500_000];
const SECONDS = 5;
const PAYLOAD_BYTES = 64;
const METRICS = "127.0.0.1:9137";
/** The capture program is asked for its drops every 2 s. */
const SETTLE_MS = 3000;

const lab = new Lab();
const { server } = lab;
const client = lab.addClient(2);

function metric(name: string): number {
  const page = server.sh(`curl -s --noproxy '*' http://${METRICS}/metrics`);
  const value = new RegExp(`^weir_${name}\\w* (\\S+)`, "m").exec(page)?.[1];
  if (value === undefined) throw new Error(`the metrics have no ${name}`);
  return Number(value);
}

const delivered = (): number => Number(server.sh("cat /sys/class/net/lab/statistics/rx_packets"));

/** Sender, capture program and detector share the machine's cores, so the sender may fall short of the rate. */
async function capture(rate: number) {
  const detector = await server.watch("-i", "lab", "--metrics", METRICS);
  const receiver = await server.start("sh", "-c", "exec iperf3 --server --one-off --forceflush >&2").says(/listening/);
  const before = delivered();
  client.sh(`iperf3 -c ${server.address} --udp -l ${PAYLOAD_BYTES} -b ${8 * PAYLOAD_BYTES * rate} -t ${SECONDS}`);
  await sleep(SETTLE_MS);
  const row = {
    "asked a second": rate,
    "delivered a second": Math.round((delivered() - before) / SECONDS),
    "read a second": Math.round(metric("packets") / SECONDS),
    dropped: metric("kernel_drops"),
    MB: peakMegabytes(detector.child.pid),
  };
  await Promise.all([detector.stop(), receiver.stop()]);
  return row;
}

try {
  // Dropped after the capture has seen them, so that the receiver takes no core.
  server.sh(`nft "add table ip sink; add chain ip sink in { type filter hook input priority -300; };
    add rule ip sink in udp length ${PAYLOAD_BYTES + 8} drop"`);
  const rows = [];
  for (const rate of RATES) rows.push(await capture(rate));
  console.table(rows);
} finally {
  lab.close();
}
