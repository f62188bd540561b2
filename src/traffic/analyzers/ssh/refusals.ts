import type { Login, LoginOutcome } from "../../../input/messages/message.ts";
import type { Cipher } from "./cipher.ts";
import { SIZE } from "./sizes.ts";

export type Report = (outcome: LoginOutcome, method: Login["method"], time: number, typed?: boolean) => void;

/** A request, and what is known of its answer. */
export interface Turn {
  /** Before encryption. */
  readonly request: number;
  readonly requestTime: number;
  /** The client waited as long as a person takes to answer a prompt. */
  readonly followsWait: boolean;
  answerTime: number;
  /** The server paused as it does to slow a guesser. It refuses a key or a probe at once. */
  isSlow: boolean;
}

/** These open with a "none" request, to learn which methods the server takes. */
const PROBERS = /^SSH-[\d.]+-(?:OpenSSH|dropbear|PuTTY|WinSCP|FileZilla|Go|JSCH|AsyncSSH)/i;
const NON_PROBERS = /^SSH-[\d.]+-paramiko/;
const MOST_DOUBTS = 32;
/** How often OpenSSH asks its user for a password. */
const MOST_PROMPTS = 3;

/** Tells what a refused request was: a probe, a key or a password. What is not sure waits for the connection's end. */
export class Refusals {
  /** Whether any request has been refused. */
  any = false;
  /** The server takes keyboard-interactive logins, as far as the size of its refusals tells. */
  mayPrompt = true;
  /** The server has paused after a wrong password, so it does after each. */
  pauses = false;
  private readonly probes: boolean;
  readonly mayProbe: boolean;
  /** The size of the largest request that may be a padded password. */
  private readonly padded: number;
  private probe = 0;
  /** When requests were refused that may each have been a password. */
  private doubts: number[] = [];
  /** The first request, where it may have been either a probe or a password. */
  private opening?: Turn;
  /** Refusals that together are one failure. */
  private keys?: { method: Login["method"]; time: number };
  private quickRefusals = 0;
  private hasAskedForPrompt = false;

  constructor(
    clientBanner: string,
    private readonly cipher: Cipher | undefined,
    private readonly report: Report,
  ) {
    this.probes = PROBERS.test(clientBanner);
    this.mayProbe = !NON_PROBERS.test(clientBanner);
    const isPutty = /PuTTY|WinSCP|FileZilla/.test(clientBanner);
    const { underChacha, otherwise } = SIZE.paddedByOpenssh;
    const byOpenssh = !cipher || (cipher.block === 8 && cipher.padsWithoutLength) ? underChacha : otherwise;
    this.padded = isPutty ? SIZE.paddedByPutty : clientBanner.includes("OpenSSH") ? byOpenssh : 0;
  }

  /** How a request that succeeded had logged in. */
  methodOf({ request }: Turn, followsAcceptedKey: boolean): Login["method"] {
    if (this.cipher?.compresses) return "unknown";
    if (request >= SIZE.leastSignature && (followsAcceptedKey || request > this.padded)) return "key";
    return !this.any && this.probes ? "unknown" : "password";
  }

  /** Whether a request can be one that the server might accept. */
  isTry({ request }: Turn): boolean {
    return this.any || (!this.probes && request > SIZE.probeOnly);
  }

  /** Whether a request is no larger than this client makes a password's. */
  isPadded({ request }: Turn): boolean {
    return request <= this.padded;
  }

  add(turn: Turn): void {
    const { request, isSlow, answerTime } = turn;
    const isFirst = !this.any;
    this.any = true;
    if (request >= SIZE.leastKey) this.addLarge(turn);
    else if (isFirst && this.mayBeProbe(turn)) {
      this.probe = request;
      if (request > (isSlow ? SIZE.probeOnly : SIZE.longestProbe)) this.opening = turn;
    } else if (isSlow) this.addPassword(turn);
    else if (this.cipher?.compresses) this.keys ??= { method: "unknown", time: answerTime };
    else if ((this.pauses && this.mayPrompt) || request === this.probe || request <= SIZE.probeOnly) return;
    else if (this.mayAskForPrompt(turn)) {
      // A server may list keyboard-interactive and then refuse to begin it.
      this.hasAskedForPrompt = true;
      this.keys ??= { method: "unknown", time: answerTime };
    } else this.addPassword(turn);
  }

  /** The connection has ended without a success. */
  close(): void {
    const { keys, doubts, opening } = this;
    if (opening && !keys) doubts.unshift(opening.answerTime);
    for (const time of doubts.splice(0)) this.report("failed", "unknown", time);
    if (keys && (keys.method === "key" || !this.pauses)) this.report("failed", keys.method, keys.time);
    this.keys = this.opening = undefined;
  }

  private mayBeProbe({ request, isSlow }: Turn): boolean {
    return this.probes || request <= SIZE.probeOnly || (this.mayProbe && !isSlow);
  }

  private mayAskForPrompt({ request }: Turn): boolean {
    const fits = this.probe === 0 || Math.abs(request - this.probe - SIZE.promptRequest) < (this.cipher?.block ?? 16);
    return fits && this.mayPrompt && this.mayProbe && !this.hasAskedForPrompt;
  }

  private addLarge(turn: Turn): void {
    const { request, answerTime: time } = turn;
    if (!turn.isSlow) {
      // Blocks of 8 bytes tell the offer of a key from OpenSSH's padded password, unless the user's name is long.
      const isLikePassword =
        this.cipher?.block === 8 && request < SIZE.leastSignature ? request === this.padded : this.isPadded(turn);
      const isKey = !isLikePassword || this.keys?.method === "key" || ++this.quickRefusals > MOST_PROMPTS;
      this.keys = { method: isKey ? "key" : "unknown", time };
    } else if (this.isPadded(turn)) this.addPassword(turn);
    else if (this.doubts.length < MOST_DOUBTS) this.doubts.push(time);
  }

  private addPassword({ request, isSlow, followsWait, answerTime }: Turn): void {
    const { opening } = this;
    // A probe is at least nine bytes smaller than a password's request.
    if (opening && request <= opening.request) this.report("failed", "password", opening.answerTime);
    this.opening = undefined;
    if (isSlow && !this.pauses && this.keys?.method === "unknown" && !this.hasAskedForPrompt) this.keys.method = "key";
    this.pauses ||= isSlow;
    // The clients that pad a password are those that prompt for it.
    this.report("failed", "password", answerTime, followsWait && this.padded > 0);
  }
}
