import type { RequestDigest } from "./request-digest.ts";

/**
 * What clients ask of servers, the same whether it was read from packets, Zeek, EVE or a server's log. Times are
 * microseconds since 1970. Text holds one character for each byte on the wire, and is empty where it is unknown.
 */
export type Message = DnsLookup | TlsHello | HttpRequest | Login;
export type MessageType = Message["type"];
export const MESSAGE_TYPES: readonly MessageType[] = ["dns", "tls", "http", "login"];

/** Stands for the server in its own log, which seldom gives its address. */
export const THIS_SERVER = "0.0.0.0";

/** The two ends of a message's conversation. A port of 0 is unknown. */
export interface Ends {
  readonly client: string;
  readonly clientPort: number;
  readonly server: string;
  readonly serverPort: number;
  readonly protocol: number;
  /** The client completed a TCP handshake, so its address is not forged. */
  readonly proved: boolean;
  /** The server itself wrote it down. */
  readonly logged?: boolean;
  /** The trusted proxy that named the client. The port is then the proxy's. */
  readonly proxy?: string;
}

export const NO_ANSWER = -1;

/** A question, with its answer if that was seen. */
export interface DnsLookup {
  readonly type: "dns";
  readonly time: number;
  readonly ends: Ends;
  /** In lower case, with no final dot. */
  readonly query: string;
  /** 0 if unknown. */
  readonly queryType: number;
  /** The response code, or `NO_ANSWER`. */
  readonly result: number;
  /** The answer section: addresses, names, the joined strings of a TXT record, and the bytes of any other. */
  readonly answers: readonly string[];
  /** The packets held the answer and not its question, as those of a reflection do. */
  readonly unasked?: boolean;
}

export const LONGEST_NAME = 255;
export const JUDGED_ANSWERS = { count: 16, length: 255 };

/** As much of a look-up's answers as any detector reads, and so as much as a fleet's sensors send. */
export function judgedAnswers({ answers }: DnsLookup): readonly string[] {
  const { count, length } = JUDGED_ANSWERS;
  const fits = answers.length <= count && answers.every((answer) => answer.length <= length);
  return fits ? answers : answers.slice(0, count).map((answer) => answer.slice(0, length));
}

export interface TlsHello {
  readonly type: "tls";
  readonly time: number;
  readonly ends: Ends;
  /** In lower case. */
  readonly serverName: string;
}

/** An HTTP/1 request, with its response's status if that was seen. Readers leave the secrets in for `maskRequest`. */
export class HttpRequest {
  readonly type = "http";
  method = "";
  /** As the client named it, in lower case, with any port. */
  host = "";
  /** The request's target as it was sent, which for a proxy is a whole URL or, with CONNECT, a host and port. */
  uri = "";
  agent = "";
  referrer = "";
  forwardedFor = "";
  /** The header lines that no field above holds, each like "Accept: text/html" and ended by a line feed. */
  headers = "";
  /** The start of the body. */
  body = "";
  /** The bodies' whole lengths, or NaN. */
  requestBytes = Number.NaN;
  responseBytes = Number.NaN;
  /** 0 if no response was seen. */
  status = 0;
  /** Where a redirection points. */
  location = "";
  /** The start of the page that answered a password. It is emptied once the login's outcome has been read from it. */
  page = "";
  /** The name given to HTTP authentication. */
  user = "";
  /** The values that were masked. An attack can hide in them, so a detector may score them, but nothing keeps them. */
  concealed: readonly string[] = [];
  /** In a fleet, it stands for the text, which stays at the sensor. */
  digest?: RequestDigest;

  constructor(
    readonly time: number,
    public ends: Ends,
  ) {}
}

export type LoginOutcome = "succeeded" | "failed" | "not-visible";

/** One try at logging in. A connection that tries none, such as a banner check, gives none. */
export interface Login {
  readonly type: "login";
  readonly time: number;
  readonly ends: Ends;
  /** Such as `ssh`, `ftp`, `postgresql` or `http`. */
  readonly service: string;
  readonly user: string;
  readonly outcome: LoginOutcome;
  /** A client offers its keys one after another, so all that one connection had refused are one failure. */
  readonly method: "password" | "key" | "unknown";
  /** The `fingerprint` of a password that was sent in the clear, or `NO_FINGERPRINT`. */
  readonly fingerprint: number;
  /** The server has no such account. */
  readonly noSuchUser?: boolean;
  /** The password came from a program that prompts for it, after as long as a person takes. */
  readonly typed?: boolean;
}

export const NO_FINGERPRINT = -1;

/** Ten bits, which tell a client that repeats one password from one that tries many, and identify no password. */
export function fingerprint(password: string): number {
  let hash = 0;
  for (let at = 0; at < password.length; at++) hash = Math.imul(hash ^ password.charCodeAt(at), 0x9e3779b1) + 1;
  return Math.imul(hash ^ (hash >>> 15), 0x735a2d97) >>> 22;
}

/** The host name that a message asks for, with no port or final dot; empty if it has none. */
export function nameIn(message: Message): string {
  if (message.type === "dns") return message.query;
  const name = message.type === "tls" ? message.serverName : message.type === "http" ? message.host : "";
  return name.includes(":") || name.endsWith(".") ? name.replace(/\.?(:\d*)?$/, "") : name;
}

/** Only ASCII letters, since any other character stands for a byte. */
export function lowerCased(name: string): string {
  return /[\x80-\xff]/.test(name) ? name.replace(/[A-Z]+/g, (letters) => letters.toLowerCase()) : name.toLowerCase();
}
