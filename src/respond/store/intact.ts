import { isIP } from "node:net";
import * as v from "valibot";

// SQLite has no checksums, so a damaged record may still be JSON. These check what its readers rely on.

const Text = v.string();
const Texts = v.array(Text);
/** JSON spells a missing amount as null. */
const Amount = v.nullable(v.number());
const Address = v.pipe(
  Text,
  v.check((range) => isIP(range.replace(/\/\d+$/, "")) > 0),
);

const Report = v.object({
  incident: v.object({
    id: Text,
    kind: Text,
    service: v.optional(Text),
    target: Text,
    reasons: Texts,
    start: v.number(),
    end: v.number(),
    score: v.number(),
    protocol: v.number(),
    packets: Amount,
    bytes: Amount,
    conversations: Amount,
    sourceCount: Amount,
    packetsPerSecond: Amount,
    sources: v.array(v.object({ address: Address, share: Amount })),
  }),
  block: Texts,
  spared: v.array(v.object({ address: Text, reason: Text })),
});

const Status = v.object({
  input: Text,
  updated: v.number(),
  role: v.optional(v.picklist(["sensor", "detector", "enforcer"])),
  counters: v.record(Text, Amount),
});

export const isIntactReport = (row: unknown): boolean => v.is(Report, row);
export const isIntactStatus = (row: unknown): boolean => v.is(Status, row);
