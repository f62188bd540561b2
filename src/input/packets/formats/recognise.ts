import { adviceOnPacked } from "../../../core/packed-formats.ts";
import { viewOf } from "../view-of.ts";
import type { Container } from "./container.ts";
import { Pcap } from "./pcap.ts";
import { Pcapng } from "./pcapng.ts";

/** How many of a file's first bytes tell whether it is a capture. */
export const CAPTURE_MAGIC_BYTES = 12;

export function containerFor(head: Uint8Array): Container | undefined {
  if (head.length < CAPTURE_MAGIC_BYTES) return undefined;
  return Pcap.recognise(viewOf(head)) ?? Pcapng.recognise(viewOf(head));
}

/** Whether content that starts with `head` is pcap or pcapng. */
export function isCapture(head: Uint8Array): boolean {
  return containerFor(head) !== undefined;
}

export function explainNotCapture(name: string, head: Uint8Array): string {
  if (head.length === 0) return `${name} is empty`;
  const advice = adviceOnPacked(head);
  return `${name} is not a pcap or pcapng capture; ${advice ?? "write one with tcpdump -w, or convert it with editcap"}`;
}
