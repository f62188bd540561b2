import { type Observation, Protocol, parseAddress } from "weir-ids";
import { Dice } from "../../../generator/dice.ts";

export const TYPES = { A: 1, CNAME: 5, NULL: 10, MX: 15, TXT: 16, AAAA: 28, SRV: 33 };
export const RESULTS = { found: 0, failure: 2, missing: 3, none: -1 };
export const ALPHABETS = {
  hex: "0123456789abcdef",
  base32: "abcdefghijklmnopqrstuvwxyz234567",
  base36: "abcdefghijklmnopqrstuvwxyz0123456789",
  /** As it reads once a name is in lower case. */
  base64: "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz0123456789-_",
  letters: "abcdefghijklmnopqrstuvwxyz",
};
export type Reply = { readonly result?: number; readonly answers?: readonly string[] };

const RESOLVER = "10.255.255.53";

/** One made-up host, and the observations that it gives. Times are in seconds. */
export class MadeUpHost extends Dice {
  readonly observations: Observation[] = [];
  readonly address: string;
  time = 0;

  constructor(
    seed: number,
    private readonly start = 1.7e9,
  ) {
    super(seed);
    this.address = `10.${this.random.below(255)}.${this.random.below(256)}.${1 + this.random.below(254)}`;
  }

  text(alphabet: string, length: number): string {
    return Array.from({ length }, () => this.random.pick(alphabet)).join("");
  }

  server(): string {
    return [11 + this.random.below(80), ...[0, 0, 0].map(() => this.random.below(256))].join(".");
  }

  domain(): string {
    return `${this.text(ALPHABETS.letters, 11)}.${this.pick(["com", "net", "org", "info"])}`;
  }

  lookUp(query: string, queryType: number, { result = RESULTS.found, answers = [] }: Reply): void {
    const ends = this.ends(RESOLVER, 53, Protocol.udp);
    this.observations.push({ type: "dns", time: this.now, ends, query, queryType, result, answers });
  }

  hello(serverName: string, server: string, port = 443): void {
    this.observations.push({ type: "tls", time: this.now, ends: this.ends(server, port, Protocol.tcp), serverName });
  }

  /** No `replyBytes` means no answer. */
  connect(server: string, port: number, protocol: number, sentBytes: number, replyBytes?: number): void {
    const answered = replyBytes !== undefined;
    this.observations.push({
      type: "conversation",
      addresses: Int32Array.from([this.address, server].flatMap((address) => [...(parseAddress(address) ?? [])])),
      ...{ protocol, sourcePort: 50_000, destinationPort: port, start: this.now, end: this.now, service: "" },
      ...{
        sentBytes,
        replyBytes: replyBytes ?? 0,
        sentIpBytes: sentBytes + 200,
        sentPackets: 5,
        replyPackets: 5 * +answered,
      },
      ...{
        opens: true,
        answered,
        refused: false,
        established: answered,
        proved: false,
        closed: answered,
        fromRecords: true,
      },
    });
  }

  private get now(): number {
    return Math.round((this.start + this.time) * 1e6);
  }

  private ends(server: string, serverPort: number, protocol: number) {
    return { client: this.address, clientPort: 50_000, server, serverPort, protocol, proved: false };
  }
}

/** Makes a host do one sort of thing. */
export type Story = (host: MadeUpHost) => void;
