import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const START = 1_767_225_600;
const COMMON = "ts uid id.orig_h id.orig_p id.resp_h id.resp_p";
const FIELDS = {
  conn: "proto service duration orig_bytes resp_bytes conn_state history orig_pkts orig_ip_bytes resp_pkts resp_ip_bytes",
  dns: "proto trans_id rtt query qclass qtype qtype_name rcode rcode_name AA TC RD RA Z answers TTLs rejected",
  ssl: "version cipher curve server_name resumed established",
  http: "trans_depth method host uri referrer version user_agent request_body_len response_body_len status_code",
};
type Log = keyof typeof FIELDS;
const ROWS_AT_ONCE = 20_000;
const [A, NXDOMAIN] = [1, 3];

/** When, in seconds of the day, and between whom. */
export interface Exchange {
  readonly at: number;
  readonly client: string;
  readonly server: string;
  readonly port?: number;
}

/** Writes a folder of Zeek logs. Give it rows in the order of time. */
export class ZeekLogs {
  rows = 0;
  private readonly waiting = new Map<Log, string[]>();

  constructor(readonly folder: string) {
    mkdirSync(folder, { recursive: true });
  }

  /** With no `replyBytes`, nothing answers. */
  connection(exchange: Exchange, sentBytes: number, replyBytes?: number): void {
    const { port = 443 } = exchange;
    const [packets, replies] = [sentBytes, replyBytes ?? 0].map((bytes) => 5 + Math.floor(bytes / 1400));
    const cells =
      replyBytes === undefined
        ? ["tcp", "-", 3, 0, 0, "S0", "S", 3, 180, 0, 0]
        : port === 53
          ? ["udp", "dns", 0.02, sentBytes, replyBytes, "SF", "Dd", 1, sentBytes + 28, 1, replyBytes + 28]
          : [
              "tcp",
              "-",
              0.3,
              sentBytes,
              replyBytes,
              "SF",
              "ShADadFf",
              packets,
              sentBytes + 40 * packets,
              replies,
              replyBytes + 40 * replies,
            ];
    this.add("conn", exchange, port, cells);
  }

  /** With no answer, the name does not exist. */
  lookup(exchange: Exchange, query: string, answer?: string, type = A): void {
    const [code, name] = answer === undefined ? [NXDOMAIN, "NXDOMAIN"] : [0, "NOERROR"];
    this.add("dns", exchange, 53, [
      "udp",
      1,
      0.02,
      query,
      1,
      type,
      "-",
      code,
      name,
      "F",
      "F",
      "T",
      "T",
      0,
      answer ?? "-",
      60,
      "F",
    ]);
  }

  hello(exchange: Exchange, name: string): void {
    this.add("ssl", exchange, 443, ["TLSv13", "TLS_AES_128_GCM_SHA256", "x25519", name, "F", "T"]);
  }

  request(exchange: Exchange, host: string, uri = "/", method = "GET"): void {
    this.add("http", exchange, 80, [1, method, host, uri, "-", "1.1", "Mozilla/5.0", 0, 1200, 200]);
  }

  /** Gives the folder. */
  close(): string {
    for (const [log, lines] of this.waiting) appendFileSync(this.pathOf(log), lines.splice(0).join(""));
    return this.folder;
  }

  private pathOf(log: Log): string {
    return join(this.folder, `${log}.log`);
  }

  private add(log: Log, exchange: Exchange, usualPort: number, cells: readonly unknown[]): void {
    const { at, client, server, port = usualPort } = exchange;
    if (!this.waiting.has(log)) {
      const fields = `#fields ${COMMON} ${FIELDS[log]}`.replaceAll(" ", "\t");
      writeFileSync(this.pathOf(log), `#separator \\x09\n#path\t${log}\n${fields}\n`);
      this.waiting.set(log, []);
    }
    const common = [(START + at).toFixed(6), `C${this.rows}`, client, 32_768 + (this.rows % 28_000), server, port];
    this.waiting.get(log)?.push(`${[...common, ...cells].join("\t")}\n`);
    if (++this.rows % ROWS_AT_ONCE === 0) this.close();
  }
}
