import * as v from "valibot";
import { Incident } from "../../incidents/schema.ts";

// SQLite has no checksums, so a damaged record may still be JSON. These check what its readers rely on.

const Text = v.string();
/** JSON spells a missing amount as null. */
const Amount = v.nullable(v.number());

const Report = v.object({
  incident: Incident,
  block: v.array(Text),
  spared: v.array(v.object({ address: Text, reason: Text })),
});

const Status = v.object({
  input: Text,
  updated: v.number(),
  role: v.optional(v.picklist(["sensor", "detector", "enforcer"])),
  firewall: v.optional(v.object({ fault: v.optional(v.object({ message: Text, since: v.number() })) })),
  counters: v.record(Text, Amount),
});

export const isIntactReport = (row: unknown): boolean => v.is(Report, row);
export const isIntactStatus = (row: unknown): boolean => v.is(Status, row);
