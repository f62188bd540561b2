import { type Credentials, credentials } from "./login-analyzer.ts";
import { ntlmUser } from "./ntlm.ts";

/** How many messages a client sends up to the one that the server judges. */
const STEPS: Readonly<Record<string, number | undefined>> = { LOGIN: 2, NTLM: 2, SCRAM: 2 };
const NAMED_USER = /(?:^|,)(?:user(?:name)?|n)="?([^",\cA]*)/;

/** A client's side of a SASL exchange, as mail protocols carry it in base64. */
export class SaslExchange {
  /** Set once the client has sent all that the server needs. */
  credentials?: Credentials;
  isOver = false;
  private readonly mechanism: string;
  private steps = 0;
  private user = "";

  /** Takes the argument of AUTH: the mechanism, and perhaps the first message. */
  constructor(argument: string) {
    const [mechanism, first] = argument.trim().split(/ +/, 2);
    this.mechanism = mechanism.toUpperCase().replace(/^SCRAM.*/, "SCRAM");
    this.isOver = mechanism === "";
    if (first !== undefined) this.add(first);
  }

  add(line: string): void {
    const isCancelled = line === "*";
    this.isOver = isCancelled || ++this.steps >= (STEPS[this.mechanism] ?? 1);
    if (isCancelled) return;
    const message = Buffer.from(line, "base64");
    const found = this.credentialsIn(message, message.toString("latin1"));
    this.user = found.user;
    if (this.isOver) this.credentials = found;
  }

  private credentialsIn(message: Uint8Array, text: string): Credentials {
    switch (this.mechanism) {
      case "PLAIN": {
        const parts = text.split("\0");
        return parts.length < 3 ? credentials("") : credentials(parts[1], parts[2]);
      }
      case "LOGIN":
        return this.steps === 1 ? credentials(text) : credentials(this.user, text);
      case "CRAM-MD5":
        return credentials(text.slice(0, Math.max(0, text.lastIndexOf(" "))));
      case "NTLM":
        return credentials(ntlmUser(message, 0, message.length) ?? "");
      case "SCRAM":
      case "DIGEST-MD5":
        return credentials(NAMED_USER.exec(text)?.[1] ?? this.user);
      default:
        return credentials(/^user=([^\cA]*)/.exec(text)?.[1] ?? "", undefined, "unknown");
    }
  }
}
