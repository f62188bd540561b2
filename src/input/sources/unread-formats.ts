export const ARGUS_ADVICE =
  "write it with ra -n -u -c , -Z b -s stime dur proto saddr sport daddr dport state pkts spkts bytes sbytes";
const HEAD_BYTES = 512;

/** Flow data in forms that sites have and Weir does not read. `start` matches the first bytes, taken as Latin-1. */
const UNREAD_FORMATS = [
  { start: /^\x83[\s\S]{7}\xe5q-\xcb/, advice: `is Argus's binary format; ${ARGUS_ADVICE}` },
  { start: /^ *StartTime +\w.* SrcAddr /, advice: `is Argus text without a separator; ${ARGUS_ADVICE}` },
  { start: /^\f\xa5[^\n]\0/, advice: "is nfdump's binary format; send it with nfreplay to weir detect --listen" },
  { start: /^\d+\.\d{6}\tC\w+\t/, advice: "is a Zeek log without its header; keep the #fields line" },
  { start: /^LPKSHHRH/, advice: "is a binary journal; pipe it in with journalctl --file FILE -o json" },
  { start: /^(\xef\xbb\xbf)?\s*\[\s*\{/, advice: "is one JSON array; write a line for each entry with jq -c '.[]'" },
];

/** What the file that starts with `head` is and how to make it readable, if it is one of those. */
export function adviceOnUnread(head: Buffer): string | undefined {
  const text = head.toString("latin1", 0, HEAD_BYTES);
  return UNREAD_FORMATS.find(({ start }) => start.test(text))?.advice;
}
