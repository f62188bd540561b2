import type { Sender } from "../analyzer.ts";
import { find, LINE_FEED, RETURN, textOf } from "../bytes.ts";
import { LoginAnalyzer } from "./login-analyzer.ts";

export interface Command {
  /** In upper case. */
  readonly verb: string;
  readonly argument: string;
}

export function commandIn(line: string): Command {
  const space = line.indexOf(" ");
  if (space < 0) return { verb: line.toUpperCase(), argument: "" };
  return { verb: line.slice(0, space).toUpperCase(), argument: line.slice(space + 1) };
}

/** For protocols of text lines. Where the server answers each in turn, a try's key is its line's number. */
export abstract class LineAnalyzer extends LoginAnalyzer {
  /** How many of the client's lines have been read, and answered. */
  protected asked = 0;
  protected answered = 0;
  /** The number of the line that asked for TLS. */
  protected tlsRequest = -1;

  /** May return how many bytes after the line are to be passed over. */
  protected abstract takeCommand(line: string, time: number): number;
  protected abstract takeReply(line: string, time: number): void;

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    const lineEnd = find(bytes, at, end, LINE_FEED);
    if (lineEnd === end && !from.isCut) {
      // Payloads that were blanked to make a capture anonymous hold no lines.
      if (bytes[end - 1] === 0 && bytes[end - 2] === 0) this.connection.reject();
      return at;
    }
    const line = textOf(bytes, at, bytes[lineEnd - 1] === RETURN ? lineEnd - 1 : lineEnd);
    const next = Math.min(lineEnd + 1, end);
    if (!from.isClient) {
      this.takeReply(line, from.time);
      return next;
    }
    this.asked++;
    return next + this.takeCommand(line, from.time);
  }

  override lose(_length: number, from: Sender): void {
    if (!from.isClient) this.answered = this.asked;
  }

  /** The number of the line that a final reply answers, or 0 if none is waiting. */
  protected nextAnswered(): number {
    return this.answered < this.asked ? ++this.answered : 0;
  }
}

/** The code of an FTP or SMTP reply's last line, or 0 for any other line. */
export function replyCode(line: string): number {
  return /^[1-5]\d\d(?: |$)/.test(line) ? Number(line.slice(0, 3)) : 0;
}
