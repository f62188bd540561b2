import assert from "node:assert/strict";
import { join } from "node:path";
import { CAPTURE_FILE } from "../recordings.ts";
import type { Daemon, Host } from "./host.ts";
import { matches, OUTPUT } from "./sandbox.ts";

export const MOST_PACKETS = 300_000;
export const CAPTURE = "/run/traffic.pcap";

/** What tcpdump sees on the server's link. */
export class Capture {
  private tcpdump?: Daemon;

  constructor(private readonly server: Host) {}

  /** tcpdump ends at the limit, and so fails the run. */
  async start(snapLength = 0): Promise<void> {
    this.tcpdump = await this.server.serve(
      `tcpdump -i eth0 -n -Z root -B 32768 -c ${MOST_PACKETS} -s ${snapLength} -w ${CAPTURE}`,
      { ready: `test -e ${CAPTURE}`, punctual: true },
    );
  }

  /** Gives the number of packets. */
  async stop(): Promise<number> {
    const report = (await this.tcpdump?.stop()) ?? "";
    assert.match(report, /^0 packets dropped by kernel/m);
    return Number(/(\d+) packets? captured/.exec(report)?.[1]);
  }

  /** The packets that pass a BPF filter. `to` is an address, and after a dot the port if there is one. */
  async packets(filter: string): Promise<{ time: number; to: string }[]> {
    await this.server.sh(`tcpdump -r ${CAPTURE} -nqtt '${filter}' > /run/packets`);
    return matches("/run/packets", /^(?<time>\S+) IP6? \S+ > (?<to>\S+):/gm).map(({ time, to }) => ({
      time: Number(time),
      to,
    }));
  }

  async save(): Promise<void> {
    await this.server.sh(`gzip -4 < ${CAPTURE} > ${join(OUTPUT, CAPTURE_FILE)}`);
  }
}
