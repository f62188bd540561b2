import type { Sender } from "../analyzer.ts";
import { Cursor } from "../cursor.ts";
import { LoginAnalyzer } from "./login-analyzer.ts";

/** For protocols whose messages begin by saying how long they are. */
export abstract class FramedAnalyzer extends LoginAnalyzer {
  /** The length of the message, header included, or 0 if no message begins so. Reading past the end waits for more. */
  protected abstract measure(header: Cursor, from: Sender): number;
  /** Takes the whole message, or as much as there will be of it. */
  protected abstract takeMessage(message: Cursor, from: Sender): void;

  read(bytes: Uint8Array, at: number, end: number, from: Sender): number {
    const header = new Cursor(bytes, at, end);
    const length = this.measure(header, from);
    if (header.left < 0) return at;
    if (length < header.at - at || length === 0) {
      this.connection.reject();
      return end;
    }
    if (at + length > end && !from.isCut) return at;
    this.takeMessage(new Cursor(bytes, at, Math.min(at + length, end)), from);
    return at + length;
  }
}
