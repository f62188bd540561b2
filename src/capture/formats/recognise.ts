import type { Container } from "./container.ts";
import { Pcap } from "./pcap.ts";
import { Pcapng } from "./pcapng.ts";

/** How many of a file's first bytes tell whether it is a capture. */
export const CAPTURE_MAGIC_BYTES = 12;

const OTHER_FORMATS = [
  { magic: "PK\x03\x04", advice: "it is a zip archive, so unpack it first" },
  { magic: "BZh", advice: "it is compressed with bzip2, so pipe it in: bzcat FILE | weir ... -" },
  { magic: "\xfd7zXZ", advice: "it is compressed with xz, so pipe it in: xzcat FILE | weir ... -" },
  { magic: "\x28\xb5\x2f\xfd", advice: "it is compressed with zstd, so pipe it in: zstdcat FILE | weir ... -" },
  { magic: "\x04\x22\x4d\x18", advice: "it is compressed with lz4, so pipe it in: lz4cat FILE | weir ... -" },
  { magic: "version http", advice: "it is a Git LFS pointer, so fetch the real file with git lfs pull" },
];

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function containerFor(head: Uint8Array): Container | undefined {
  if (head.length < CAPTURE_MAGIC_BYTES) return undefined;
  return Pcap.recognise(viewOf(head)) ?? Pcapng.recognise(viewOf(head));
}

/** Whether content that starts with `head` is pcap or pcapng. */
export function isCapture(head: Uint8Array): boolean {
  return containerFor(head) !== undefined;
}

export function explainNotCapture(name: string, head: Uint8Array): string {
  if (head.length === 0) return `${name} is empty, not a capture`;
  const text = String.fromCharCode(...head.subarray(0, CAPTURE_MAGIC_BYTES));
  const advice = OTHER_FORMATS.find(({ magic }) => text.startsWith(magic))?.advice;
  return `${name} is not a pcap or pcapng capture; ${advice ?? "write one with tcpdump -w, or convert it with editcap"}`;
}
