import { execFile } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { datagramCapture } from "./datagram-capture.ts";

const run = promisify(execFile);
const LIMITS = { timeout: 60_000, maxBuffer: 1 << 30 };
const RECEIVE_BUFFER_BYTES = 1 << 23;
const ARGUS_FIELDS = "stime dur proto saddr sport daddr dport state pkts spkts bytes sbytes".split(" ");

/** Has softflowd read a capture file and send its exports to a port on loopback. */
export async function runSoftflowd(capture: string, port: number, args: readonly string[]): Promise<void> {
  const files = ["-p", `${capture}.pid`, "-c", "none"];
  // -a takes the exporter's clock from the capture.
  const reading = ["-d", "-a", "-6", "-m", "1000000", "-r", capture, "-n", `127.0.0.1:${port}`];
  await run("softflowd", [...reading, ...files, ...args], LIMITS);
}

/** Writes, as a capture, the datagrams that softflowd exports for a capture file. */
export async function writeSoftflowdExports(capture: string, output: string, args: readonly string[]): Promise<void> {
  const datagrams: Buffer[] = [];
  const socket = createSocket({ type: "udp4", recvBufferSize: RECEIVE_BUFFER_BYTES });
  socket.on("message", (datagram) => datagrams.push(datagram));
  try {
    await once(socket.bind(0, "127.0.0.1"), "listening");
    await runSoftflowd(capture, socket.address().port, args);
    for (let seen = -1; seen < datagrams.length; await setTimeout(5)) seen = datagrams.length;
  } finally {
    socket.close();
  }
  await writeFile(output, datagramCapture(datagrams));
}

/** Writes the log that Argus, with its default settings, gives for a capture file. */
export async function writeArgusLog(capture: string, output: string): Promise<void> {
  const binary = `${output}.argus`;
  await writeFile(binary, "");
  await run("argus", ["-F", "/dev/null", "-r", capture, "-w", binary], LIMITS);
  const printing = ["-F", "/dev/null", "-r", binary, "-n", "-u", "-L0", "-c", ",", "-Z", "b", "-s", ...ARGUS_FIELDS];
  await writeFile(output, (await run("ra", printing, LIMITS)).stdout);
}
